"""Whether two aligned sets hold the same points, or are only two samples of one shape.

The nearest-neighbour test of Schilling (1986) counts the rows that lie nearer to the other set than
to their own. Evenly spread rows do so by chance too, and then go on doing so when displaced.
"""

from typing import NamedTuple

import numpy as np

from ..assignment.sparse import distinct
from ..checks import Floats
from .neighbours import nearest

_ROWS, _DISPLACEMENTS = 2000, 3


class Closeness(NamedTuple):
    share: float
    z: float
    significant: bool


def closeness(X: Floats, Y: Floats) -> Closeness:
    A, B = sorted((distinct(points).points for points in (Y, X)), key=len)
    if len(A) < 2:
        return Closeness(0, 0, False)
    share, z = _nearer(A, B)
    n, p = min(len(A), _ROWS), A.shape[1]
    if p > 3:  # a fit shrinks X, and in many axes the inner set is nearest to the rows of both
        z += min(_nearer(B, A)[1], 0)
    # The more entries a map has, the closer it can bring unrelated rows.
    needed = max(2, min(1 + p / 2, 0.45 * np.sqrt(n)))
    # Among a few rows, or against many, z cannot reach that even if all rows meet.
    return Closeness(share, z, bool(z > needed or share == 1))


def _nearer(A: Floats, B: Floats) -> tuple[float, float]:
    """The share of A's rows that are nearer to B than to the rest of A, and its z-score."""
    rows = A[:: len(A) // _ROWS + 1]
    (n, p), own = rows.shape, nearest(rows, A, 2)[1][:, 1]
    steps = np.random.default_rng(0).standard_normal((_DISPLACEMENTS if p <= 3 else 0, n, p))
    steps *= np.sqrt(2 * own / np.sum(steps**2, axis=2))[:, :, None]
    others = nearest(np.vstack([rows, *(rows + steps)]), B, 1)[1].reshape(-1, n)
    share, *displaced = np.mean(others < own, axis=1)
    chance = max(len(B) / (len(A) + len(B) - 1), np.mean(displaced or 0) - 0.5 / np.sqrt(n))
    z = (share - chance) / np.sqrt(chance * (1 - chance) / n)
    # If few rows have partners, count only those ten times nearer. Chance is highest on a curve.
    rare = len(B) / (10 * len(A) + len(B))
    strict = (np.mean(100 * others[0] < own) - rare) / np.sqrt(rare * (1 - rare) / n)
    return share, max(z, strict - 1)
