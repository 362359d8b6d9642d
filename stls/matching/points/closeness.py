"""Test whether two aligned sets hold the same points, or are only two samples of one shape.

This is the nearest-neighbour test of Schilling (1986). Let `share` be the share of the smaller
set's n rows that lie nearer to the other set than to their own, and `chance` its value for two
samples of one shape. Then

    z = (share - chance) / sqrt(chance * (1 - chance) / n).
"""

import numpy as np

from ...assignment.sparse import distinct
from ...checks import Floats
from ...numerics.neighbours import nearest
from ..candidate import Closeness

_MAX_ROWS = 2000
_DISPLACEMENTS = 3
_LEAST_Z = 2
# No set of n rows is asked for a z above this times sqrt(n), which is about half of the most.
_ATTAINABLE = 0.45
# The strict test counts only rows that are this many times nearer to the other set.
_STRICT = 10


def closeness(X: Floats, Y: Floats) -> Closeness:
    """Test two sets that are in one space, in units where the noise is round."""
    smaller, larger = sorted([distinct(Y).points, distinct(X).points], key=len)
    if len(smaller) < 2:
        return Closeness(0, 0, False)
    share, z = _one_way(smaller, larger)
    n = min(len(smaller), _MAX_ROWS)
    p = smaller.shape[1]
    if p > 3:
        # A fit shrinks X, and in many axes the inner set is nearest to the rows of both.
        z += min(_one_way(larger, smaller)[1], 0)
    # The more entries a map has, the closer it can bring unrelated rows.
    needed = max(_LEAST_Z, min(1 + p / 2, _ATTAINABLE * np.sqrt(n)))
    return Closeness(share, z, bool(z > needed))


def _one_way(A: Floats, B: Floats) -> tuple[float, float]:
    """Return the share of A's rows that are nearer to B than to the rest of A, and its z."""
    rows = A[:: len(A) // _MAX_ROWS + 1]
    n, p = rows.shape
    to_own_set = nearest(rows, A, 2)[1][:, 1]

    # Evenly spread rows are near the other set by chance too, and stay so when they are displaced.
    steps = np.random.default_rng(0).standard_normal((_DISPLACEMENTS if p <= 3 else 0, n, p))
    steps *= np.sqrt(2 * to_own_set / np.sum(steps**2, axis=2))[:, :, None]
    to_other_set = nearest(np.vstack([rows, *(rows + steps)]), B, 1)[1].reshape(-1, n)
    share, *displaced_shares = np.mean(to_other_set < to_own_set, axis=1)
    chance = len(B) / (len(A) + len(B) - 1)
    if displaced_shares:
        chance = max(chance, np.mean(displaced_shares) - 0.5 / np.sqrt(n))

    # If few rows have partners, only a strict count shows them. Its chance is highest on a curve.
    strict_share = np.mean(_STRICT**2 * to_other_set[0] < to_own_set)
    strict_chance = len(B) / (_STRICT * len(A) + len(B))
    return share, max(_z(share, chance, n), _z(strict_share, strict_chance, n))


def _z(share: float, chance: float, n: int) -> float:
    """Return the z-score of a binomial share."""
    return (share - chance) / np.sqrt(chance * (1 - chance) / n)
