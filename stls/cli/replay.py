"""`stls replay`."""

import faulthandler
import sys
from argparse import Namespace

import numpy as np
import pandas as pd

from stls.errors import InputError, require
from stls.experiments.config import grid
from stls.experiments.results import folder, table
from stls.experiments.runner import design, solvers, trial


def main(args: Namespace) -> int:
    path = folder.find(args.out, args.name)
    config, chosen = table.provenance(path)["config"], _select(table.read(path), args.which)
    if len(chosen) != 1:
        keys = ["solver", "replicate", *grid.swept(config)]
        open_keys = [key for key in keys if chosen[key].nunique() > 1]
        hint = f": also give {', '.join(open_keys)}" if open_keys else ""
        raise InputError(f"{len(chosen)} rows of {path} match{hint}")
    (row,) = chosen.astype(object).where(chosen.notna(), None).to_dict("records")
    shown = {key: row[key] for key in ["solver", "replicate", *table.POINT] if row[key] is not None}
    print(f"row {chosen.index[0]}:", grid.describe(shown), flush=True)
    solver = solvers.load(row["solver"], config["solvers"][row["solver"]])
    point = grid.Point(**{name: row[name] for name in table.POINT})
    faulthandler.enable(2)  # a crash shows where it happened too
    try:
        score = trial.score(solver, design.draw(point, config["seed"], row["replicate"]))
    except Exception:  # the traceback is what the user came for
        sys.excepthook(*sys.exc_info())
        return 1
    both = {"stored": {name: row.get(name) for name in score._fields}, "now": score._asdict()}
    print(pd.DataFrame(both).dropna(how="all").fillna("-").to_string())
    return 0


def _select(rows: pd.DataFrame, which: list[str]) -> pd.DataFrame:
    for condition in which:
        key, _, value = condition.rpartition("=")
        key = grid.column(key or "row")
        require(key, ["row", "solver", "replicate", *table.POINT], "key")
        if key == "solver":
            require(value, rows["solver"].unique().tolist(), "solver")
            rows = rows[rows["solver"] == value]
            continue
        try:
            wanted = float(value)
        except ValueError:
            raise InputError(f"{key} must be a number, not {value!r}") from None
        rows = rows[np.isclose(rows.index if key == "row" else rows[key], wanted, 1e-9, 0)]
    return rows
