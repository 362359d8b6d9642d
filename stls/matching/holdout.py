"""The rows that are held out of a fit, so that they can judge it."""

import numpy as np

from ..checks import Mask, Pairing

# With fewer rows in a set, too few can be held out to tell a map from chance.
LEAST_ROWS = 24
# One row in three to one in eight is held out: the smallest share that gives this many.
_WANTED_ROWS = 30
_LEAST_STEP = 3
_MOST_STEP = 8


def held_out_rows(n: int, known: Pairing) -> Mask:
    """Choose evenly spaced rows of the first set.

    Rows with a known partner are spared for the fit, unless too few others would remain.

    Args:
        n: the number of rows of the first set.
        known: the known pairing.
    """
    step = int(np.clip(n // _WANTED_ROWS, _LEAST_STEP, _MOST_STEP))
    held_out = np.arange(n) % step == 1
    not_known = held_out & ~np.isin(np.arange(n), known)
    if np.count_nonzero(not_known) >= LEAST_ROWS // _LEAST_STEP:
        return not_known
    return held_out
