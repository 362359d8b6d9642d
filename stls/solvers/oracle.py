"""The known-R reference line for simulations."""

import numpy as np
from numpy.typing import ArrayLike

from ..assignment import assign
from ..checks import as_sets, as_square
from ..fit import Fit, Status
from ..least_squares import objective
from ..numerics.linalg import matrix_power


def oracle(Y1: ArrayLike, Y2: ArrayLike, R: ArrayLike) -> Fit:
    """One C4 assignment with the true p x p map `R`: what knowing the map is worth.

    >>> oracle([1, 2, 4], [-4, -1, -2], [[-1]]).pairing
    array([2, 0, 1])
    """
    Y1, Y2 = as_sets(Y1, Y2)
    p = Y1.shape[1]
    R = as_square(R, "R", p)
    W = matrix_power(np.eye(p) + R.T @ R, -0.5)
    pairing = assign(Y2 @ W, Y1 @ R @ W)
    return Fit(pairing, R, np.zeros(p), objective(Y1, Y2, pairing), 1, Status.CONVERGED)
