"""Starts that the caller gives: by known pairs, or by leaving the axes much as they were."""

from collections.abc import Iterator

import numpy as np

from ...model import polar
from ..hypothesis import Start
from ..sets import Sets


def identity(sets: Sets, rng: np.random.Generator, effort: int) -> Iterator[Start]:
    if effort == 0 and sets.square:
        R = sets.first.back @ sets.second.forward
        yield Start(R / (np.abs(R).max() or 1) if sets.wide else polar(R))


def known(sets: Sets, rng: np.random.Generator, effort: int) -> Iterator[Start]:
    """With enough pairs: the rotation about the centres, the similarities, and the affine map."""
    x, y, p = sets.known_x, sets.known_y, sets.rank
    if effort or len(x) < p or sets.wide:  # annealing uses them, however few
        return
    yield Start(polar(x.T @ y))
    dx, dy, maps = x - x.mean(axis=0), y - y.mean(axis=0), []
    lengths_x, lengths_y = sets.first.lengths, sets.second.lengths
    if sets.spatial and dx.any():
        U, _, Vt = np.linalg.svd((dx * lengths_x).T @ (dy * lengths_y))
        scale = np.linalg.norm(dy * lengths_y) / np.linalg.norm(dx * lengths_x)
        for sign in (1, -1):
            maps.append(scale * lengths_x[:, None] * (U * [*[1] * (p - 1), sign] @ Vt) / lengths_y)
    if len(x) > p:
        maps.append(np.linalg.lstsq(dx, dy)[0])
    for R in maps:
        offset = y.mean(axis=0) - x.mean(axis=0) @ R
        if sets.spatial:  # as a seed too, since a few pairs say little about far rows
            near = np.argsort(np.sum((sets.X - x[0]) ** 2, axis=1))[:20]
            spread = 0.1 * np.median(sets.spacing[near]) * np.linalg.norm(R) / np.sqrt(p)
            yield Start(R, y[0] - x[0] @ R, spread, near)
        yield from (Start(R, offset, spread) for spread in (0.03, 0.15))
