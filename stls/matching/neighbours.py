"""Nearest neighbours, and the density that they imply."""

from math import lgamma

import numpy as np
from scipy.spatial import KDTree
from scipy.special import digamma

from ..assignment import scan
from ..assignment.sparse import distinct
from ..checks import Floats, Pairing

# Closer than this, in white units, two points are the same.
RESOLUTION = 1e-5

_MAX_TREE_COLUMNS = 6
_NEIGHBOURS = 5
# The local estimate flatters itself by about this many nats a row, give or take as much.
_FLATTERY = 0.07


def nearest(A: Floats, B: Floats, k: int) -> tuple[Pairing, Floats]:
    """For each row of A, its k nearest rows of B (all, if fewer) and their squared distances."""
    k = min(k, len(B))
    if A.shape[1] <= _MAX_TREE_COLUMNS or max(np.abs(A).max(), np.abs(B).max()) > scan.MAX_VALUE:
        distances, rows = KDTree(B, balanced_tree=False).query(A, list(range(1, k + 1)))
        return rows, distances**2
    A, B = np.ascontiguousarray(A), np.ascontiguousarray(B)
    return scan.best_columns(A, B, np.zeros(len(B)), k, np.full(len(A), np.inf))


def spacing(points: Floats, k: int = 1, among: Floats | None = None) -> Floats:
    """The squared distance from each point to its k-th nearest other, repeats counted once."""
    others = distinct(points if among is None else among).points
    return np.maximum(nearest(points, others, k + 1)[1][:, -1], RESOLUTION**2)


def local_log_density(points: Floats) -> Floats:
    """The Kozachenko-Leonenko estimate at each point, from the others."""
    n, p = points.shape
    k = min(_NEIGHBOURS, n - 1)
    log_ball = p / 2 * np.log(np.pi * spacing(points, k)) - lgamma(p / 2 + 1)
    return digamma(k) - digamma(n) - log_ball


def log_density(points: Floats) -> Floats:
    """The local estimate or the standard normal, whichever explains white points better."""
    normal = -(np.sum(points**2, axis=1) + points.shape[1] * np.log(2 * np.pi)) / 2
    local = local_log_density(points) - _FLATTERY
    return local if local.mean() > normal.mean() + _FLATTERY else normal
