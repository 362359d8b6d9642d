"""Lay out an experiment's figures, from its parquet file alone."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec
from matplotlib.lines import Line2D

from stls import drawing
from stls.atomic import replacing

from ..config import grid
from ..config.panels import PANELS, split
from ..results import summary, table
from . import panels, styles, titles

MAX_FACETS = 16


def draw(results: Path, plot: str, folder: Path) -> Path:
    """Write one of an experiment's plots as PDF and PNG, and return the PNG's path."""
    config = _config(results)
    with drawing.style():
        figure = compose(results, config["plots"][plot])
        path = folder / f"{grid.stem(config, plot)}.png"
        with replacing(path) as draft:
            figure.savefig(draft, dpi=200, metadata={"Software": None})
        with replacing(path.with_suffix(".pdf")) as draft:
            figure.savefig(draft, metadata={"CreationDate": None})
    return path


def compose(results: Path, names: list[str]) -> Figure:
    """A figure with these panels."""
    config = _config(results)
    x, facets = layout(config)
    metrics = {PANELS[split(name)[0]].metric for name in names if name != "recovery"}
    own = [grid.column(axis) for name in names if (axis := split(name)[1])]
    keys = list(dict.fromkeys([x, *facets, *own]))
    columns = {"solver", "replicate", "hamming", "r_error", "objective_ratio", *keys, *metrics}
    rows = table.read(results, [*columns - {"rows_right", "missed"}, *styles.BOUNDS])
    rows["rows_right"] = 1 - rows["hamming"]
    if "missed" in metrics:
        rows["missed"] = summary.missed(rows, keys)
    if names == ["recovery"]:
        (figure, hidden), shown = _maps(rows, config, x, facets), "shares"
    elif own:
        figure, hidden, shown = _slices(rows, config, x, names), 0, "means and quartiles"
    else:
        (figure, hidden), shown = _lines(rows, config, x, facets, names), "means and quartiles"
    notes = [titles.fixed(config), f"{shown} of {config['replicates']} replicates"]
    if hidden:
        notes.append(f"{hidden} more facets are not shown")
    if failed := rows["hamming"].isna().sum():
        notes.append(f"{failed} failed solves left out")
    heading = str(config["title"] or config["name"])
    lines = [heading, "; ".join(filter(None, notes)), titles.starts(config, config["started"])]
    top = None if figure.get_layout_engine() else 1 - 0.08 / figure.get_figheight()
    drawing.typeset(figure.suptitle("\n".join(lines), fontsize=9, y=top))
    return figure


def _config(results: Path) -> grid.Config:
    provenance = table.provenance(results)
    return provenance["config"] | {"name": results.stem, "started": provenance["started"]}


def layout(config: grid.Config) -> tuple[str, list[str]]:
    """The horizontal axis, and the other swept columns, which get a facet for each value."""
    swept = grid.swept(config)
    wanted = grid.column(config["x"] or "sigma")
    noise = "snr" if config["snr"] else "n" if isinstance(config["sigma"], str) else "sigma"
    # sigma and snr follow whichever key sets the noise.
    driver = noise if wanted in ("sigma", "snr") else wanted
    if driver not in swept and swept:
        wanted = driver = swept[0]
    elif driver in ("sigma", "snr"):
        wanted = driver
    return wanted, [name for name in swept if name != driver]


def _lines(
    rows: pd.DataFrame, config: grid.Config, x: str, facets: list[str], names: list[str]
) -> tuple[Figure, int]:
    parts, hidden = _facets(rows, facets)
    # One facet runs across the page. Several stand side by side, in bands of up to five.
    across = len(names) if len(parts) == 1 else len(parts) if len(parts) <= 5 else 4
    down = 1 if len(parts) == 1 else -(-len(parts) // across) * len(names)
    legend_rows = _legend_rows(config, names)
    figure, cells = _page(down, across, legend_rows, titled=bool(facets))
    legend: dict[str, Line2D] = {}
    for f, (title, part) in enumerate(parts):
        for k, name in enumerate(names):
            place = k if len(parts) == 1 else (f // across * len(names) + k) * across + f % across
            ax = figure.add_subplot(cells[place])
            legend |= panels.draw(ax, part, x, name, config)
            ax.set_title(title if k == 0 else "", y=1)
    _add_legend(figure, legend, legend_rows)
    return figure, hidden


def _slices(rows: pd.DataFrame, config: grid.Config, x: str, names: list[str]) -> Figure:
    """Each panel runs over its own axis, and holds the others at the values nearest to `hold`."""
    legend_rows, legend = _legend_rows(config, [split(name)[0] for name in names]), {}
    figure, cells = _page(-(-len(names) // 2), min(len(names), 2), legend_rows, titled=True)
    hold = {grid.column(key): value for key, value in config.get("hold", {}).items()}
    for place, (name, axis) in enumerate(map(split, names)):
        along, part, held = grid.column(axis or x), rows, {}
        for key in (key for key in grid.swept(config) if key != along):
            listed = grid.axes(config)[key]
            held[key] = listed[np.abs(np.subtract(listed, hold.get(key, listed[0]))).argmin()]
            part = part[part[key] == held[key]]
        ax = figure.add_subplot(cells[place])
        legend |= panels.draw(ax, part, along, name, config)
        ax.set_title(titles.settings(held), y=1)
    _add_legend(figure, legend, legend_rows)
    return figure


def _add_legend(figure: Figure, legend: dict[str, Line2D], legend_rows: int) -> None:
    columns = -(-len(legend) // legend_rows)
    keys = figure.legend(
        legend.values(), [""] * len(legend), loc="lower center", ncols=columns, columnspacing=1.4
    )
    for text, line in zip(keys.get_texts(), legend.values(), strict=True):
        text.set_text(
            str(line.get_label())
        )  # afterwards, or one that begins with _ would be hidden
        drawing.typeset(text)


def _legend_rows(config: grid.Config, names: list[str]) -> int:
    if {"bounds", "worst_loss"} & set(names):  # whose labels are long
        return 2 + max(len(config["solvers"]) - 3, 0) // 3
    return 1 + (len(config["solvers"]) - 1) // 5


def _page(down: int, across: int, legend_rows: int, titled: bool) -> tuple[Figure, GridSpec]:
    """Margins fixed in inches, because a layout engine draws every figure several times over."""
    cell_width, cell_height = max(7.2 / across, 2.6), 2.3 if down == 1 else 1.7
    above, below, gap = 0.7 + 0.15 * titled, 0.6 + 0.2 * legend_rows, 0.7
    width, height = across * cell_width, above + below + down * (cell_height + gap) - gap
    figure = Figure(figsize=(width, height))
    sides = {"left": 0.68 / width, "right": 1 - 0.13 / width, "wspace": 0.8 / (cell_width - 0.8)}
    ends = {"bottom": below / height, "top": 1 - above / height, "hspace": gap / cell_height}
    return figure, figure.add_gridspec(down, across, **sides, **ends)


def _maps(rows: pd.DataFrame, config: grid.Config, x: str, facets: list[str]) -> tuple[Figure, int]:
    y = facets[0] if facets else "p"
    if y not in rows:
        rows[y] = config[y][0]
    parts, hidden = _facets(rows, facets[1:])
    # The oracle is given R, so it has nothing to recover.
    solvers = {name: spec for name, spec in config["solvers"].items() if not spec.get("true_map")}
    solvers = solvers or config["solvers"]
    figure = Figure(figsize=(1 + 3 * len(solvers), 0.95 + 2.3 * len(parts)), layout="constrained")
    axes = figure.subplots(len(parts), len(solvers), squeeze=False)
    for (title, part), band in zip(parts, axes, strict=True):
        for (solver, spec), ax in zip(solvers.items(), band, strict=True):
            image = panels.recovery(ax, part[part["solver"] == solver], x, y)
            label = styles.solver_style(solver, spec)["label"]
            drawing.typeset(ax.set_title(f"{label}  {title}".strip()))
    figure.colorbar(image, ax=axes, label=f"Share with R within {panels.RECOVERED:.0%}")
    return figure, hidden


def _facets(rows: pd.DataFrame, facets: list[str]) -> tuple[list[tuple[str, pd.DataFrame]], int]:
    if not facets:
        return [("", rows)], 0
    groups = rows.groupby(facets)
    shown = zip(groups, range(MAX_FACETS), strict=False)
    parts = [
        (titles.settings(dict(zip(facets, key, strict=True))), part) for (key, part), _ in shown
    ]
    return parts, groups.ngroups - len(parts)
