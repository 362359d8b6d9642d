"""Subsamples that both sets agree on without knowing the map, for when the whole is crowded."""

from collections.abc import Iterator

import numpy as np

from ...checks import Floats, Pairing
from ...numerics.neighbours import farthest_points
from .sets import PointSets

# These bound the time of looking for clusters.
_MAX_CLUSTER_ROWS = 8000
_MAX_CLUSTER_WORK = 20_000_000
# A set has clusters if halving the radius of a cover takes at most this many times the balls.
_PLATEAU = 1.2
_MAX_ZOOM = 1000


def subsamples(sets: PointSets, rng: np.random.Generator) -> Iterator[PointSets]:
    """Yield the subsamples that suit these sets. Small sets without clusters have none."""
    yield from _one_row_of_each_cluster(sets, rng)
    if sets.large:
        for shell in _shells(sets, rng):
            yield from _one_row_of_each_cluster(shell, rng)
            yield shell


def _shells(sets: PointSets, rng: np.random.Generator) -> Iterator[PointSets]:
    """Yield the outermost rows, the innermost rows, and a random draw.

    The outermost stand apart from each other, and among the innermost outliers are rare.
    """
    part_rows = sets.config.part_rows
    core_x = np.flatnonzero(sets.core_x)
    core_y = np.flatnonzero(sets.core_y)
    radii_x = np.linalg.norm(sets.X[core_x], axis=1)
    radii_y = np.linalg.norm(sets.Y[core_y], axis=1)
    share = min(part_rows / max(len(core_x), len(core_y)), 1)
    inner, outer = np.quantile(np.concatenate([radii_x, radii_y]), [share, 1 - share])

    def drawn(rows: Pairing) -> Pairing:
        return np.sort(rng.permutation(rows)[: 3 * part_rows // 2])

    for least, most in ((outer, np.inf), (0, inner)):
        rows_x = drawn(core_x[(least <= radii_x) & (radii_x <= most)])
        rows_y = drawn(core_y[(least <= radii_y) & (radii_y <= most)])
        if min(len(rows_x), len(rows_y)) > sets.rank + 1:
            yield _at_unit_size(sets, rows_x, rows_y)
    yield _at_unit_size(sets, drawn(core_x), drawn(core_y))


def _at_unit_size(sets: PointSets, rows_x: Pairing, rows_y: Pairing) -> PointSets:
    """Return a part, enlarged if it is smaller than a white set, which the sources expect."""
    size = np.sqrt(np.mean(sets.Y[rows_y] ** 2))
    return sets.part(rows_x, rows_y).enlarged(1 / np.clip(size, 1 / _MAX_ZOOM, 1))


def _one_row_of_each_cluster(sets: PointSets, rng: np.random.Generator) -> Iterator[PointSets]:
    """If points were each measured many times, only the clusters can be told apart."""
    least = 2 * sets.rank + 4
    rows_x = _representatives(sets.X, rng)
    if len(rows_x) >= least:
        rows_y = _representatives(sets.Y, rng)
        if len(rows_y) >= least:
            yield sets.part(rows_x, rows_y)


def _representatives(points: Floats, rng: np.random.Generator) -> Pairing:
    """Return the finest cover of the set that has hardly more rows than one of twice its radius."""
    p = points.shape[1]
    rows = np.sort(rng.permutation(len(points))[:_MAX_CLUSTER_ROWS])
    count = min(len(rows) // 2, _MAX_CLUSTER_WORK // (len(rows) * p))
    chosen, squared_radii = farthest_points(points[rows], max(count, 1))
    # Along a line, halving only doubles the count, which chance can hide. There it is quartered.
    shrinkage = 16 if p == 1 else 4
    counts = np.arange(1, len(squared_radii) + 1)
    finer_counts = np.searchsorted(-squared_radii, -squared_radii / shrinkage)
    plateau = (finer_counts <= _PLATEAU * counts) & (finer_counts < len(squared_radii))
    return np.sort(rows[chosen[: finer_counts[plateau].max(initial=0)]])
