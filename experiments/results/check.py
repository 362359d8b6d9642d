"""Compare fresh results with the reference. Each comparison returns what moved, as lines."""

from typing import Any

import numpy as np
import pandas as pd

from stls.errors import InputError

from ..config import grid
from .table import BOUNDS, METRICS, POINT

# A changed pairing moves a metric by far more than this; another BLAS moves it by far less.
RELATIVE, ABSOLUTE = 1e-6, 1e-10
FALSE_ALARMS = 0.01
# Fresh replicates for each one in the reference.
FRESH = 3

_PERMUTATIONS = 19_999


def by_row(reference: pd.DataFrame, fresh: pd.DataFrame, swept: list[str]) -> list[str]:
    """Every row against its twin."""
    cell, metrics = _columns(reference, fresh, swept)
    both = reference.merge(
        fresh, "outer", [*cell, "replicate"], suffixes=("_was", ""), indicator="found"
    )
    both["problem"] = ""
    # Not iterations: on nearly noiseless data, rounding decides the step at which pycpd stops.
    for name in reversed([*metrics, *BOUNDS, "status"]):
        was, now = both[f"{name}_was"], both[name]
        if name == "status":
            moved = was != now
        else:
            moved = ~np.isclose(now, was, RELATIVE, ABSOLUTE, equal_nan=True)
        both.loc[moved, "problem"] = [
            f"{name} {_show(old)} -> {_show(new)}"
            for old, new in zip(was[moved], now[moved], strict=True)
        ]
    both.loc[both["found"] == "left_only", "problem"] = "no longer computed"
    both.loc[both["found"] == "right_only", "problem"] = "not in the reference"
    return [
        f"{_where(key, swept)}: {len(rows)} rows moved;"
        f" replicate {rows['replicate'].iloc[0]}: {rows['problem'].iloc[0]}"
        for key, rows in both[both["problem"] != ""].groupby(cell, dropna=False)
    ]


def by_mean(
    reference: pd.DataFrame, fresh: pd.DataFrame, swept: list[str], level: float
) -> list[str]:
    """Every mean against its twin, with probability at most `level` of any false alarm.

    Losses are skewed and often zero, so a t test would not keep its level. This permutes whole
    replicates between the two runs, and refers each difference to the largest one (max-T).
    """
    was, now = (_wide(rows, *_columns(reference, fresh, swept)) for rows in (reference, fresh))
    if odd := sorted({cell[1:] for cell in set(was.columns) ^ set(now.columns)}):
        return [f"{_where(cell, swept)}: not in both runs" for cell in odd]
    now = now[was.columns]
    values = np.vstack([was, now])
    if not (usable := np.isfinite(values).all(axis=0)).all():
        cells = sorted({cell[1:] for cell in was.columns[~usable]})
        return [f"{_where(cell, swept)}: a solve failed" for cell in cells]
    values = (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), ABSOLUTE)
    weights = np.repeat([-1 / len(was), 1 / len(now)], [len(was), len(now)])
    shuffled = np.random.default_rng(0).permuted(np.tile(weights, (_PERMUTATIONS, 1)), axis=1)
    largest = [np.abs(some @ values).max(axis=1) for some in np.array_split(shuffled, 20)]
    critical = np.sort(np.concatenate(largest))[-int(level * (_PERMUTATIONS + 1))]
    moved: dict[tuple[Any, ...], str] = {}
    for column in was.columns[np.abs(weights @ values) > critical + ABSOLUTE]:
        change = f"mean {column[0]} {_show(was[column].mean())} -> {_show(now[column].mean())}"
        moved.setdefault(column[1:], change)
    return [f"{_where(cell, swept)}: {change}" for cell, change in moved.items()]


def _cell(swept: list[str]) -> list[str]:
    return list(dict.fromkeys([*POINT, *swept, "solver"]))


def _columns(
    reference: pd.DataFrame, fresh: pd.DataFrame, swept: list[str]
) -> tuple[list[str], list[str]]:
    """Those that name a cell, and those to compare."""
    own = list(fresh.attrs.get("stls", {}).get("config", {}).get("metrics", {}))
    if lacking := [name for name in [*swept, *own] if name not in reference]:
        raise InputError(f"the reference has no column {lacking[0]}: `stls check --update` adds it")
    return _cell(swept), [*METRICS, *own]


def _wide(rows: pd.DataFrame, cell: list[str], metrics: list[str]) -> pd.DataFrame:
    """A row per replicate, and a column per metric, point and solver."""
    return rows.fillna({"map_degrees": 0}).pivot(index="replicate", columns=cell, values=metrics)


def _where(cell: tuple[Any, ...], swept: list[str]) -> str:
    settings = dict(zip(_cell(swept), cell, strict=True))
    return grid.describe({name: settings[name] for name in [*swept, "solver"]})


def _show(value: Any) -> str:
    return f"{value:.7g}" if isinstance(value, float) else str(value)
