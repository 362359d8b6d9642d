"""Means over replicates, each with its Monte Carlo standard error."""

import pandas as pd

from ..config.grid import Config, swept

_SHOWN = ["loss", "hamming", "r_error", "objective_ratio"]
COLUMNS = ["solver", "replicate", "status", *_SHOWN]


def missed(table: pd.DataFrame, keys: list[str]) -> pd.Series:
    """1 where another solver found a lower T on the same data, and otherwise 0."""
    ratios = table["objective_ratio"]
    trials = table.groupby([*keys, "replicate"], dropna=False, observed=True)
    lowest = trials["objective_ratio"].transform("min")
    return (ratios > lowest * (1 + 1e-6)).astype(float).where(ratios.notna())


def by_solver(table: pd.DataFrame, config: Config) -> str:
    """A few lines for the terminal: each solver's means over the whole sweep, and its troubles."""
    metrics = [*_SHOWN, *(config.get("metrics") or ())]
    # Points share their replicates' data, so only whole replicates are independent.
    groups = table.groupby(["solver", "replicate"])[metrics].mean().groupby("solver")
    shown = groups.mean().map("{:.3g}".format) + groups.sem().map(" ± {:.1g}".format)
    shown = shown.replace(" ± nan", "", regex=True).replace("nan", "-")
    for status in ("step_limit", "failed"):
        shown[status] = (table["status"] == status).groupby(table["solver"]).sum()
    over = " and ".join([*swept(config), "replicates"])
    lines = shown.loc[list(config["solvers"])].rename_axis(None).to_string()
    return f"means over {over}, ± standard error\n{lines}"
