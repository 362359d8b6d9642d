"""What a table holds, read from its rows: users filter, join and extend their tables."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_complex_dtype, is_float_dtype, is_numeric_dtype

from stls.errors import InputError, require

from ..config import grid
from ..config.panels import PANELS, Panel
from . import summary
from .table import POINT, SCHEMA

# Below this a value is rounding, which a logarithm must treat as zero.
ZERO = 1e-14
# The metrics that are worked out from another column.
_SOURCES = {"rows_right": "hamming", "missed": "objective_ratio"}
_FORMULAS = ("sigma", "snr", "corruption")  # which, like options, may be formulas in n and p


def listed(names: str | Iterable[str] | None, what: str) -> list[str]:
    """One name or several, as a list."""
    several = isinstance(names, Iterable) and not isinstance(names, str)
    found: list[Any] = [] if names is None else list(names) if several else [names]
    if not all(isinstance(name, str) for name in found):
        raise InputError(f"{what} must be a name or a list of names, not {names!r}")
    return list(dict.fromkeys(found))


def text(value: object) -> str:
    if pd.isna(value):
        return "none"
    return f"{value:.6g}" if isinstance(value, float | np.floating) else str(value)


class Study:
    """A table's solvers, its horizontal axis `x`, and the `facets` that split it further.

    Its provenance, if it has any, gives only looks and preferences.
    """

    def __init__(
        self, table: pd.DataFrame, x: str | None = None, by: str | Sequence[str] | None = None
    ) -> None:
        _check(table)
        self.provenance: dict[str, Any] = table.attrs.get("stls", {})
        self.config: grid.Config = self.provenance.get("config", {})
        self.rows = table.copy(deep=False)
        self.rows.attrs = {}  # pandas copies them in every operation
        self.rows.index = pd.RangeIndex(len(table))
        if "model" in self.rows:  # in the user's order; rows in format 1 are of the paper's model
            codes, models = pd.factorize(self.rows["model"].astype("string").fillna("paper"))
            self.rows["model"] = pd.Categorical.from_codes(codes, models)
        self.solvers = self._code_solvers()
        self.by = [self.column(name) for name in listed(by, "by")]
        self.settings = [name for name in self.rows if self._is_setting(name)]
        self.varying = [name for name in self.settings if _varies(self.rows[name])]
        self._points = self.rows[self.varying].drop_duplicates() if self.varying else None
        self.x = self._preferred_x() if x is None else self.column(x)
        self.facets = self.beside(self.x)

    def column(self, name: str) -> str:
        """The column of an axis, which may be given with dots."""
        if not isinstance(name, str):
            raise InputError(f"an axis is the name of a column, not {name!r}")
        name = name if name in self.rows else grid.column(name)
        require(name, [str(each) for each in self.rows if each != "solver"], "column")
        return name

    def beside(self, x: str) -> list[str]:
        """The columns that tell points apart, once `x` is known."""
        return [name for name in self._independent([x, *self.by]) if name != x]

    @cached_property
    def failed(self) -> pd.Series:
        status = self.rows.get("status", pd.Series("", self.rows.index))
        return status.isin(["failed"])

    @cached_property
    def own_metrics(self) -> list[str]:
        """The user's metrics. With no provenance, those are the floats that we do not know."""
        if self.config:
            return [name for name in self.config.get("metrics") or () if name in self.rows]
        known = {*SCHEMA.names, *self.settings, *self.by, self.x}
        others = (name for name in self.rows if isinstance(name, str) and name not in known)
        return [name for name in others if is_float_dtype(self.rows[name])]

    def panel(self, name: str) -> Panel:
        """One of ours, or any numeric column."""
        if name in PANELS and (name not in self.rows or PANELS[name].metric == name):
            return PANELS[name]
        require(name, [*PANELS, *map(str, self.rows)], "metric")
        spec = (self.config.get("metrics") or {}).get(name, {})
        return Panel(name, str(spec.get("label", name)))

    def values(self, metric: str) -> pd.Series:
        """A metric as floats, with NaN where it is missing."""
        source = metric if metric in self.rows else _SOURCES.get(metric, metric)
        if source not in self.rows:
            raise InputError(f"the table has no column {source!r}")
        column = self.rows[source]
        if column.dtype == object:  # as pandas reads booleans with nulls among them
            column = column.convert_dtypes() if column.notna().any() else column.astype(float)
        if not is_numeric_dtype(column) or is_complex_dtype(column):
            raise InputError(f"column {source!r} does not hold numbers")
        values = pd.Series(column.to_numpy(float, na_value=np.nan))
        if metric == source:
            return values
        return summary.missed(self.rows, self.keys) if metric == "missed" else 1 - values

    @property
    def keys(self) -> list[str]:
        return [*self.facets, self.x]

    def labels(self) -> dict[str, str]:
        """What each solver is called. Those that share a label add their names."""
        labels = {name: str(spec.get("label", name)) for name, spec in self.solvers.items()}
        taken = list(labels.values())
        return {
            name: f"{label} ({name})" if taken.count(label) > 1 else label
            for name, label in labels.items()
        }

    def setting(self, column: str, value: object) -> str:
        """A setting as it is shown. A model goes by its label."""
        spec = self.config.get("models", {}).get(value, {}) if column == "model" else {}
        return text(spec.get("label", value))

    def _code_solvers(self) -> dict[str, dict[str, Any]]:
        """Those in the rows, in the config's order. As categories, they group much faster."""
        codes, found = pd.factorize(self.rows["solver"])
        names, specs = [str(name) for name in found], self.config.get("solvers", {})
        order = [name for name in dict.fromkeys([*specs, *names]) if name in names]
        places = np.array([order.index(name) for name in names])
        self.rows["solver"] = pd.Categorical.from_codes(places[codes], order)
        return {name: specs.get(name, {}) for name in order}

    def _is_setting(self, name: object) -> bool:
        if not isinstance(name, str) or name in (self.config.get("metrics") or ()):
            return False
        if name.startswith("solver_"):  # an option, unless it only restates the solver
            return bool(self.rows.groupby("solver", observed=True)[name].nunique().max() > 1)
        return name in POINT or name == "model" or name.startswith("model_")

    def _independent(self, first: list[str]) -> list[str]:
        """`first`, and each setting that does not just restate those before it, as σ = 2/n does."""
        noise = ["snr"] if self.config.get("snr") else []
        order = sorted(self.varying, key=lambda name: _rank(name, noise))
        kept = list(dict.fromkeys(first))
        if self._points is None:
            return kept
        points = self._points
        if own := [name for name in kept if name not in self.settings]:
            points = self.rows[[*own, *order]].drop_duplicates()

        def count(names: list[str]) -> int:
            names = [name for name in names if name in points]
            return len(points[names].drop_duplicates()) if names else 1

        for name in (name for name in order if name not in first):
            # The user's own column may sum up any settings. Otherwise only formulas tie them.
            tied = own or name in _FORMULAS or name.startswith(("model_", "solver_"))
            tied = tied or (name in ("n", "p") and count([*kept[1:], name]) == count(kept))
            if not tied or count([*kept, name]) > count(kept):
                kept.append(name)
        return kept

    def _preferred_x(self) -> str:
        swept = [name for name in self._independent([]) if name not in self.by]
        wanted = grid.column(self.config.get("x") or "sigma")
        if wanted in ("sigma", "snr"):  # they follow whichever key sets the noise
            wanted = next((name for name in swept if name in ("sigma", "snr")), wanted)
        if wanted in (self.varying if self.config.get("x") else swept):
            return wanted
        choices = [*swept, wanted, *self.settings]
        if found := next((name for name in choices if name in self.rows), None):
            return found
        raise InputError("the table has no column of settings, such as n: choose one with x")


def _rank(name: str, noise: list[str]) -> int:
    """A setting comes before those that may be formulas in it, or follow from it."""
    order = ["n", "p", "model", *noise, *POINT]
    return order.index(name) if name in order else len(order)


def _varies(column: pd.Series) -> bool:
    first = column.iloc[0]
    same = column.isna() if pd.isna(first) else (column == first).fillna(False)
    return not same.all()


def _check(table: pd.DataFrame) -> None:
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"the table must be a DataFrame of results, not {type(table).__name__}")
    if table.columns.has_duplicates:
        raise InputError(
            f"the table has two columns {table.columns[table.columns.duplicated()][0]}"
        )
    for name in ("solver", "replicate"):
        if name not in table or table[name].isna().any():
            raise InputError(f"the table needs a column {name!r}, with a value in every row")
    if table.empty:
        raise InputError("the table has no rows")
