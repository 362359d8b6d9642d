"""Test whether a map fits all of the overlap that it claims, and find where it does not.

Wherever both sets have rows, some are each other's nearest. Under a true map, such a pair has
positive evidence about as often in one place as in another. So each outer third of those pairs,
along each of a few directions, is compared with the other two thirds by Fisher's exact test.
"""

from math import exp

import numpy as np
from scipy.special import expit, logit, logsumexp

from ...checks import Floats, Mask, Pairing
from ...numerics.neighbours import mutual_nearest
from ..candidate import CONVINCING
from .background import directions_in
from .counting import log_choices

_FIRST_SHARE = 0.9
_EM_STEPS = 10


def fits_throughout(moved: Floats, Y: Floats, X: Floats, explained: Mask) -> bool:
    """Return False if some third is explained under half as often as the rest, and not by chance.

    Args:
        moved, Y: the image of X, and Y, in units where the noise is round.
        X: the white rows, along whose directions the thirds are cut.
        explained: the rows of X that have positive evidence.
    """
    directions = directions_in(X.shape[1])
    if len(directions) == 0:
        return True
    rows, _ = mutual_nearest(moved, Y)
    n = len(rows)
    third = n // 3
    total = int(np.count_nonzero(explained[rows]))
    outer = np.argpartition(directions @ X[rows].T, third, axis=1)[:, :third]
    fewest = np.count_nonzero(explained[rows[outer]], axis=1).min()
    if 2 * fewest * (n - third) >= (total - fewest) * third:
        return True
    counts = np.arange(max(total + third - n, 0), fewest + 1)
    ways = log_choices(total, counts) + log_choices(n - total, third - counts)
    p_value = exp(logsumexp(ways) - log_choices(n, third))
    return len(directions) * p_value > exp(-CONVINCING)


def local_probabilities(row_evidence: Floats, patches: Pairing, overlap: Mask) -> Floats:
    """Return the probability that the map holds near each row, going by that row's neighbours.

    Either the map holds in a patch, or its rows are unrelated. The share of patches in which it
    holds is found by EM, so it is near 1 for a map that is right everywhere, however noisy.
    """
    log_ratios = row_evidence[patches[:, 1:]].sum(axis=1)
    share = _FIRST_SHARE
    for _ in range(_EM_STEPS):
        probabilities = expit(log_ratios + logit(share))
        share = np.clip(probabilities[overlap].mean(), 1e-6, 1 - 1e-6)
    return probabilities
