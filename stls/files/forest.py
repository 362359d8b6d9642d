"""A regression's intervals beside plain least squares, and which links it doubts."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from ..drawing import style
from ..linkage import Regression, regress
from .linked import LinkedFile

_MAX_POINTS, _MAX_RESPONSES, _MAX_PREDICTORS = 5000, 4, 20


def save(result: Regression, file: LinkedFile, path: Path) -> None:
    plain = regress(file.X, file.Y, wrong=0, level=result.level)
    q, p = min(len(result.responses), _MAX_RESPONSES), min(len(result.predictors), _MAX_PREDICTORS)
    with style():
        figure = Figure(figsize=(8, 0.8 + q * max(2.8, 0.25 * p)), layout="constrained")
        for k, (left, right) in enumerate(figure.subplots(q, 2, squeeze=False)):
            _intervals(left, result, plain, file, k, p)
            _links(right, result, file, k)
        figure.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=2)
        title = f"{'Reliable' if result.reliable else 'NOT reliable'}: {result.reason}"
        cut = f"\nthe first {p} predictors and {q} responses are shown"
        figure.suptitle(title + cut * (result.coef.shape != (p, q)), size=9)
        figure.savefig(path, dpi=200)


def _intervals(
    ax: Axes, result: Regression, plain: Regression, file: LinkedFile, k: int, p: int
) -> None:
    spreads = file.X.to_numpy().std(axis=0)[:p]
    for own, nudge, colour, label in (
        (
            result,
            -0.12,
            "#0072B2",
            f"allowing for wrong links, with {100 * result.level:g}% intervals",
        ),
        (plain, 0.12, "0.6", "least squares on the links as given"),
    ):
        coef, margin = own.coef[:p, k] * spreads, (own.high - own.coef)[:p, k] * spreads
        ax.errorbar(
            coef, np.arange(p) + nudge, xerr=margin, fmt="o", ms=3, color=colour, label=label
        )
    ax.axvline(0, color="0.8", linewidth=0.8, zorder=0)
    ax.set_yticks(range(p), result.predictors[:p])
    ax.set(xlabel=f"Change in {result.responses[k]} for one s.d.", ylim=(p - 0.5, -0.5))


def _links(ax: Axes, result: Regression, file: LinkedFile, k: int) -> None:
    rows = np.arange(0, len(file.X), len(file.X) // _MAX_POINTS + 1)
    fitted = file.X.to_numpy()[rows] @ result.coef[:, k] + result.intercept[k]
    kept = np.where(result.pairing[rows] == rows, result.confidence[rows], 0)
    size = np.clip(4000 / len(rows), 2, 20)
    dots = ax.scatter(
        fitted,
        file.Y.to_numpy()[rows, k],
        size,
        kept,
        cmap="viridis_r",
        norm=Normalize(0, 1),
        linewidths=0,
    )
    ax.set(xlabel="Fitted", ylabel=f"{result.responses[k]}, as linked")
    ax.figure.colorbar(dots, ax=ax, label="Confidence in the link; 0 if changed")
