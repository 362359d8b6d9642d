"""The two sets before and after the map, with pairs coloured by confidence."""

from pathlib import Path

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from ..checks import Floats
from ..drawing import style
from ..fit import Fit, spare
from .points import PointFile

_MAX_POINTS = 5000


def save(fit: Fit, first: PointFile, second: PointFile, path: Path) -> None:
    with style():
        _figure(fit, first, second).savefig(path, dpi=200)


def _figure(fit: Fit, first: PointFile, second: PointFile) -> Figure:
    assert fit.confidence is not None
    axes, labels = _plane(second)
    Y1, Y2, moved = first.points @ axes, second.points @ axes, fit.transform(first.points) @ axes
    every = max(len(Y1), len(Y2)) // _MAX_POINTS + 1
    rows, left = (
        np.arange(len(Y2))[::every],
        spare(fit.pairing, len(Y1))[::every],
    )
    paired, lone = rows[fit.pairing[rows] >= 0], rows[fit.pairing[rows] < 0]
    partners, size = fit.pairing[paired], np.clip(4000 / len(rows), 2, 24)

    figure = Figure(figsize=(8, 4.4), layout="constrained")
    before, after = figure.subplots(1, 2)
    before.scatter(
        *Y1[::every].T, size, "#E69F00", marker="+", linewidths=0.7, label=f" {first.path.name}"
    )
    before.scatter(*Y2[rows].T, size, "#0072B2", linewidths=0, label=f" {second.path.name}")
    colours = {"cmap": "viridis_r", "norm": Normalize(0, 1)}
    links = np.stack([moved[partners], Y2[paired]], axis=1)
    after.add_collection(LineCollection(list(links), colors="0.6", linewidths=0.5, zorder=0))
    after.scatter(*moved[partners].T, size, "#E69F00", marker="+", linewidths=0.7)
    dots = after.scatter(*Y2[paired].T, size, fit.confidence[paired], linewidths=0, **colours)
    if len(lone) + len(left):
        after.autoscale_view()
        after.set_autoscale_on(False)  # far outliers would squash the pairs
        unpaired = np.vstack([Y2[lone], moved[left]])
        after.scatter(*unpaired.T, size, "0.55", marker="x", linewidths=0.6, label="unpaired")
    for ax, title in (
        (before, "Before"),
        (after, f"After the {fit.family} map of {first.path.name}"),
    ):
        ax.set(title=title, xlabel=labels[0], ylabel=labels[1])
    figure.colorbar(dots, ax=after, label="Confidence in the pair")
    figure.legend(loc="outside lower center", ncols=3)
    trust = "Reliable" if fit.reliable else "NOT reliable"
    figure.suptitle(
        f"{trust}: {fit.reason}" + f"\none row in {every} is shown" * (every > 1), size=9
    )
    return figure


def _plane(file: PointFile) -> tuple[Floats, list[str]]:
    """Two directions to look along: the columns, or the two widest principal axes."""
    p = len(file.names)
    if p <= 2:
        return np.eye(p, 2), [*file.names, ""][:2]
    centred = file.points - np.median(file.points, axis=0)
    return np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1], [
        "Principal axis 1",
        "Principal axis 2",
    ]
