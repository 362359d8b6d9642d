"""Starts for contours: bring each row onto the other curve, and let it slide along that.

Closest points would hold an evenly sampled curve at whichever whole step it began near. Distances
to the tangent do not (Chen and Medioni 1992).
"""

from collections.abc import Iterator

import numpy as np

from .. import contours, neighbours
from ..hypothesis import Start
from ..sets import Sets
from .rotations import spread_rotations

_ROTATIONS, _PROBES, _STEPS, _KEPT = {2: 32, 3: 200}, 60, 14, 2


def curves(sets: Sets, rng: np.random.Generator, effort: int) -> Iterator[Start]:
    if effort or not sets.contour:
        return
    p, Y, probe = sets.rank, sets.Y, sets.design[rng.permutation(len(sets.X))[:_PROBES]]
    tangents = contours.tangents(Y, neighbours.nearest(Y, Y, 5)[0])
    maps = np.pad(spread_rotations(sets, _ROTATIONS[p], rng), ((0, 0), (0, 1), (0, 0)))
    for step in range(_STEPS):
        moved = probe @ maps
        rows = neighbours.nearest(moved.reshape(-1, p), Y, 1)[0].reshape(moved.shape[:2])
        # A slight pull along the tangent keeps the curve from shrinking onto a part of the other.
        across = (
            np.eye(p) - (1 - 0.3 / 2**step) * tangents[rows][..., None] * tangents[rows][:, :, None]
        )
        pulls = (across @ (Y[rows] - moved)[..., None])[..., 0]
        squares = np.sum(pulls**2, axis=2)
        typical = squares.mean(axis=1) + 1e-12
        weights = 1 / (1 + squares / (4 * typical[:, None]))
        outer = (probe[:, :, None] * probe[:, None]).reshape(len(probe), -1)
        gram = outer.T @ (weights[..., None] * across.reshape(*rows.shape, -1))
        gram = (
            gram.reshape(-1, p + 1, p + 1, p, p)
            .transpose(0, 1, 3, 2, 4)
            .reshape(len(maps), p * p + p, -1)
        )
        sums = (probe.T @ (weights[..., None] * pulls)).reshape(len(maps), -1, 1)
        maps = maps + np.linalg.solve(gram + 1e-6 * np.eye(p * p + p), sums).reshape(maps.shape)
        shrunk = np.linalg.svd(maps[:, :p], compute_uv=False)[:, -1] < 0.5
        best = np.argsort(typical + shrunk)[: max(3 * len(maps) // 4, 4 * _KEPT)]
        maps, typical = maps[best], typical[best]
    for _ in range(_KEPT):
        if len(maps):
            yield Start(maps[0, :p], maps[0, p], np.sqrt(typical[0]) + np.median(sets.spacing) / 10)
            far = np.sum((maps - maps[0]) ** 2, axis=(1, 2)) > 0.01
            maps, typical = maps[far], typical[far]
