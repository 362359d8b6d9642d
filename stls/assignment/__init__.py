"""Exact assignment on squared distances."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from ..checks import Floats, Pairing, as_alike


def assign(A: ArrayLike, B: ArrayLike) -> Pairing:
    return solve(*as_alike(A, B, ("A", "B")))[0]


def solve(A: Floats, B: Floats, duals: Floats | None = None) -> tuple[Pairing, Floats]:
    return linear_sum_assignment(cdist(A, B, "sqeuclidean"))[1], np.zeros(len(A))
