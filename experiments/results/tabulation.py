"""From a table of results to a table for print."""

import io
import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from stls.errors import require
from stls.files.write import print_table

from . import estimates
from .markup import Latex, Markdown, Markup
from .study import Study

_MARKUPS: dict[str, Markup] = {"markdown": Markdown(), "latex": Latex()}


def tabulate(
    table: pd.DataFrame,
    metrics: str | Sequence[str] | None = None,
    *,
    format: str = "markdown",
    against: str | None = None,
    slopes: bool = False,
    x: str | None = None,
    by: str | Sequence[str] | None = None,
) -> str:
    """Means ± standard errors by point and solver, as "markdown", "latex" or "csv".

    `against` gives paired differences from that solver instead, and `slopes` gives the log-log
    slopes of the means against `x`, with 95% intervals. `by` adds columns that tell points apart.
    """
    require(str(format), [*_MARKUPS, "csv"], "format")
    study = Study(table, x, by)
    if format == "csv":
        return _csv(estimates.tidy(study, metrics, against, slopes))
    markup, tables = _MARKUPS[format], []
    for metric, found in estimates.by_metric(study, metrics, against, slopes).items():
        label = study.panel(metric).label
        if slopes:
            tables.append(_slopes(study, found, label, markup))
        else:
            less = (
                "" if against is None else f" minus that of {study.labels()[str(against)]}, paired"
            )
            tables.append(_means(study, found, label + less, markup))
    return "\n".join(tables)


def _csv(found: pd.DataFrame) -> str:
    mixed = found.select_dtypes(["object", "category"], exclude="string")
    found = found.astype(dict.fromkeys(mixed, "string"))
    print_table(pa.Table.from_pandas(found, preserve_index=False), file := io.StringIO())
    return file.getvalue()


def _means(study: Study, found: pd.DataFrame, label: str, markup: Markup) -> str:
    """A row for each point, and a column for each solver."""
    usual = study.rows["replicate"].nunique()
    numbers = ["mean", "standard_error", "replicates", "failed", "missing"]
    cells = [
        _estimate(mean, error, markup)
        + _remarks(failed=failed, missing=missing, used=count * (count + failed + missing < usual))
        for mean, error, count, failed, missing in found[numbers].itertuples(index=False)
    ]
    down = found.groupby(study.keys, dropna=False, observed=True).ngroup()
    solvers = [name for name in study.solvers if name in found["solver"].unique()]
    grid = np.full((down.max() + 1, len(solvers)), "-", object)
    grid[down, pd.Index(solvers).get_indexer(found["solver"])] = cells
    points = found.take(down.drop_duplicates().sort_values().index)
    settings = [_settings(study, points[key], markup) for key in study.keys]
    labels = study.labels()
    return markup.table(
        f"Mean ± standard error over {usual:,} replicate{'s' * (usual > 1)}: {label}",
        [*map(markup.axis, study.keys), *(markup.text(labels[name]) for name in solvers)],
        zip(*settings, *grid.T, strict=True),
        "l" * len(settings) + "r" * len(solvers),
    )


def _slopes(study: Study, found: pd.DataFrame, label: str, markup: Markup) -> str:
    labels, rows = study.labels(), []
    shown = ["solver", "slope", "low", "high", "points", "failed", "missing", "note"]
    for solver, slope, low, high, points, failed, missing, note in found[shown].to_numpy():
        decimals = 2 if not high - low > 1e-5 else max(2, 1 - _power(high - low))
        slope, low, high = (
            "-" if math.isnan(value) else markup.number(f"{value:z.{decimals}f}")
            for value in (slope, low, high)
        )
        interval = "-" if low == "-" else f"{low} to {high}"
        note = markup.text(note + _remarks(failed=failed, missing=missing))
        rows.append([markup.text(labels[solver]), slope, interval, str(points), note])
    settings = [_settings(study, found[key], markup) for key in study.facets]
    header = map(markup.text, ["Solver", "Slope", "95% interval", "Points", "Note"])
    keep = 5 if any(row[-1] for row in rows) else 4
    return markup.table(
        f"Log-log slope of the mean against {study.x}: {label}",
        [*map(markup.axis, study.facets), *list(header)[:keep]],
        ([*held, *row[:keep]] for *held, row in zip(*settings, rows, strict=True)),
        "l" * len(settings) + "lrrrl"[:keep],
    )


def _settings(study: Study, column: pd.Series, markup: Markup) -> np.ndarray:
    codes, values = pd.factorize(column, use_na_sentinel=False)
    shown = [study.setting(str(column.name), value) for value in values]
    if len(set(shown)) < len(shown):  # rounding must not make two points look like one
        shown = [str(value) for value in values]
    return np.array([markup.text(each) for each in shown], object)[codes]


def _estimate(mean: float, error: float, markup: Markup) -> str:
    """The error to two digits, and the mean to the same place."""
    if math.isnan(mean):
        return "-"
    if math.isinf(mean) or not (mean or error > 0):
        return markup.number(f"{mean:zg}", "0" if error == 0 else "")
    size = _power(max(abs(mean), error if error > 0 else 0))
    last = max(_power(error) - 1, size - 5) if error > 0 else size - 2
    power = 0 if -4 <= size < 6 else max(size, -300)
    decimals, scale = max(power - last, 0), 10.0**power
    shown = "" if math.isnan(error) else f"{error / scale:.{decimals}f}"
    return markup.number(f"{mean / scale:z.{decimals}f}", shown, power)


def _power(value: float) -> int:
    """Its power of ten, once rounded to two digits."""
    return math.floor(math.log10(min(value, 1e308)) - math.log10(0.995))


def _remarks(**counts: int) -> str:
    said = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    return said and f" ({said})"
