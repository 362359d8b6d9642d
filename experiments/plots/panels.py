"""Draw one panel."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator
from matplotlib.transforms import ScaledTranslation

from ..config.grid import Config
from ..config.panels import PANELS, Panel
from ..results import summary
from . import styles

# A map counts as recovered within this relative error.
RECOVERED = 0.2
# Below this a value is rounding, and a log scale shows it as zero.
_ZERO = 1e-14
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def draw(ax: Axes, table: pd.DataFrame, x: str, name: str, config: Config) -> dict[str, Line2D]:
    """Draw a panel of lines, and return those that belong in the legend."""
    panel = PANELS[name]
    _x_axis(ax, x, np.unique(table[x]))
    if name == "worst_loss":
        lines, shown = _worst(ax, table, x, config["started"])
    else:
        lines, shown = _means(ax, table, x, panel, config["solvers"])
    if name in ("bounds", "worst_loss"):
        bounds = _bounds(ax, table, x)
        lines |= bounds
        shown = np.concatenate([shown, *(np.ravel(line.get_ydata()) for line in bounds.values())])
    if name == "objective_ratio":
        ax.axhline(1, color="0.75", linewidth=0.8, zorder=0)
    ax.set_ylabel(panel.label)
    shown = shown[np.isfinite(shown)]
    if panel.log and (shown > _ZERO).any():
        _log_axis(ax, shown)
    elif name in ("hamming", "rows_right", "misses"):
        ax.set_ylim(-0.03, 1.03)
    return lines


def _means(
    ax: Axes, table: pd.DataFrame, x: str, panel: Panel, solvers: dict[str, Any]
) -> tuple[dict[str, Line2D], np.ndarray]:
    """Each solver's means joined by a line, with bars between the quartiles."""
    points = summary.by_point(table, [x], panel.metric).replace(np.inf, np.nan)
    if panel.log:  # a bar down to zero would cross the whole panel
        points.loc[points["low"] <= _ZERO, ["low", "high"]] = np.nan
    if panel.metric == "missed":  # the quartiles of a yes or no say nothing
        points[["low", "high"]] = np.nan
    lines = {}
    for place, (solver, spec) in enumerate(solvers.items()):
        own, style = points[points["solver"] == solver], styles.solver_style(solver, spec)
        (lines[solver],) = ax.plot(own[x], own["mean"], **style)
        bars = ax.vlines(own[x], own["low"], own["high"], color=style["color"], linewidth=0.8)
        # A nudge sideways, or solvers that agree would hide each other.
        inches = (place - (len(solvers) - 1) / 2) * 0.012
        nudged = ax.transData + ScaledTranslation(inches, 0, ax.figure.dpi_scale_trans)
        lines[solver].set_transform(nudged)
        bars.set_transform(nudged)
    return lines, points[["mean", "low", "high"]].to_numpy(float).ravel()


def _worst(
    ax: Axes, table: pd.DataFrame, x: str, started: list[str]
) -> tuple[dict[str, Line2D], np.ndarray]:
    """The largest loss of any solve that was given a start: a bound is about single runs."""
    worst = table[table["solver"].isin(started)].groupby(x)["loss"].max()
    (line,) = ax.plot(worst, "o-", color="black", markersize=3, label="Worst solve with a start")
    return {"worst loss": line}, worst.to_numpy(float)


def recovery(ax: Axes, table: pd.DataFrame, x: str, y: str) -> AxesImage:
    """The share of one solver's replicates that recover R, over two axes."""
    recovered = table["r_error"] < RECOVERED
    shares = recovered.groupby([table[y].rename("y"), table[x].rename("x")]).mean().unstack()
    image = ax.imshow(shares, vmin=0, vmax=1, cmap="cividis", origin="lower", aspect="auto")
    if shares.size <= 100:
        for (row, place), share in np.ndenumerate(shares.to_numpy()):
            colour = "black" if share > 0.5 else "white"
            ax.text(place, row, f"{share:.1f}", ha="center", va="center", color=colour, size=7)
    for axis, name, values in ((ax.xaxis, x, shares.columns), (ax.yaxis, y, shares.index)):
        places = range(0, len(values), len(values) // 10 + 1)
        axis.set_ticks(places, [f"{values[place]:.3g}" for place in places])
        axis.set_label_text(styles.AXES[name][0])
    return image


def _x_axis(ax: Axes, x: str, values: np.ndarray) -> None:
    ax.set_xlabel(styles.AXES[x][0])
    values = values[np.isfinite(values)]
    if (
        len(values)
        and x not in ("sigma", "corruption", "map_degrees")
        and 0 < 20 * values[0] <= values[-1]
    ):
        ax.set_xscale("log")
        _log_ticks(ax.xaxis, values[0], values[-1])
    elif len(values) <= 4:
        ax.set_xticks(values)


def _bounds(ax: Axes, table: pd.DataFrame, x: str) -> dict[str, Line2D]:
    bounds, lines = table.groupby(x)[list(styles.BOUNDS)].first().dropna(), {}
    marker = "_" if len(bounds) == 1 else None
    for name, (label, dashes) in styles.BOUNDS.items() if len(bounds) else ():
        look: dict[str, Any] = {"color": "0.25", "marker": marker, "markersize": 14}
        (lines[name],) = ax.plot(bounds[name], dashes, label=label, **look)
    ceiling = ax.axhline(2, color="0.7", linewidth=1.6, zorder=0, label="Largest possible loss, 2")
    return lines | {"largest loss": ceiling}


def _log_axis(ax: Axes, shown: np.ndarray) -> None:
    """A log scale. Zeros, which it cannot show, get a shaded strip of their own at the foot."""
    low, high = shown[shown > _ZERO].min(), shown.max()
    margin = max(high / low, 10) ** 0.04
    if shown.min() > _ZERO:
        ax.set_yscale("log")
        _log_ticks(ax.yaxis, low / margin, high * margin)
        ax.set_ylim(low / margin, high * margin)
        return
    floor = 10 ** np.floor(np.log10(low))
    ax.set_yscale("symlog", linthresh=floor, linscale=np.log10(10 * high / floor) / 12)
    ax.axhspan(-floor / 2, floor / 2, color="0.93", zorder=-1, linewidth=0)
    _log_ticks(ax.yaxis, floor, high * margin, zero=True)
    ax.set_ylim(-floor / 2, high * margin)


def _log_ticks(axis: Axis, low: float, high: float, zero: bool = False) -> None:
    """Few ticks, in plain text: minor ticks and mathtext take most of the time to draw."""
    powers = np.arange(np.floor(np.log10(low)), np.log10(high) + 1e-9)
    if high / low < 200 and low > 1e-4:
        steps = [1, 3] if high / low > 30 else [1, 2, 5] if high / low > 5 else np.arange(1, 10)
        ticks = {tick: f"{tick:g}" for tick in np.outer(10**powers, steps).ravel()}
    else:
        powers = powers[:: len(powers) // 9 + 1]
        ticks = {10**power: "10" + f"{int(power)}".translate(_RAISED) for power in powers}
    ticks = {t: text for t, text in ticks.items() if low <= t * 1.001 and t <= high}
    ticks |= {0: "0"} if zero else {}
    axis.set_minor_locator(NullLocator())
    axis.set_ticks(list(ticks), list(ticks.values()))
