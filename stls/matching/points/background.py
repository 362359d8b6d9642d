"""The null model: where the rows of Y would lie if they had no partners."""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull

from ...checks import Floats
from ...numerics import neighbours

# The nearest-neighbour density overstates its own likelihood by about this many nats a row.
_OPTIMISM = 0.07
# A hull says little about a uniform density with fewer rows than this for each axis.
_HULL_ROWS_AN_AXIS = 4


class Hull(NamedTuple):
    """A polytope around the rows of Y.

    Attributes:
        directions: the unit normal of each face.
        heights: each row's position along each direction, with a row for each direction.
        extents: the position of each face.
    """

    directions: Floats
    heights: Floats
    extents: Floats


def background_log_density(Y: Floats) -> Floats:
    """Return the log density at each white row, under the best of three models.

    These are the standard normal, the uniform density on the convex hull, and the estimate from
    nearest neighbours.
    """
    n, p = Y.shape
    best = standard_normal_log_density(Y)
    if p in (2, 3) and n > _HULL_ROWS_AN_AXIS * p:
        hull = ConvexHull(Y, qhull_options="QJ")
        # A sample's hull lacks about the share that its vertices are of the rows (Efron 1965).
        uniform = -np.log(hull.volume + 1e-100) - len(hull.vertices) / n
        if uniform > best.mean():
            best = np.full(n, uniform)
    local = neighbours.log_density(Y) - _OPTIMISM
    return local if local.mean() > best.mean() + _OPTIMISM else best


def standard_normal_log_density(rows: Floats) -> Floats:
    """Return the log density of the standard normal distribution at each row."""
    return -(np.sum(rows**2, axis=1) + rows.shape[1] * np.log(2 * np.pi)) / 2


def hull_of(Y: Floats) -> Hull:
    """Return the polytope around the rows of Y."""
    directions = directions_in(Y.shape[1])
    heights = directions @ Y.T
    return Hull(directions, heights, heights.max(axis=1))


@cache
def directions_in(p: int) -> Floats:
    """Return 16 directions in the plane, and 26 in space.

    In more axes nearly every row is on the hull, so there are none, and nothing lies outside it.
    """
    if p > 3:
        return np.zeros((0, p))
    entries = range(-2, 3) if p == 2 else range(-1, 2)
    vectors = np.array(list(product(entries, repeat=p)))
    vectors = vectors[np.gcd.reduce(np.abs(vectors), axis=1) == 1]
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
