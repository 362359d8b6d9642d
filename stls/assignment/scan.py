"""Each row's best columns in many dimensions, from matrix products in blocks.

The products are in single precision and only rule columns out, with a margin for their rounding.
Every value returned is computed again from differences in double precision.
"""

import numpy as np
from numpy.typing import NDArray

from ..checks import Floats, Pairing
from ..jit import kernel, reordering_kernel

# Squares must fit in single precision.
MAX_VALUE = 1e17
_BLOCK = 2**21
_LANES = 64


def best_columns(
    A: Floats, B: Floats, duals: Floats, k: int, limits: Floats
) -> tuple[Pairing, Floats]:
    """As `tree.best_columns`, for any order of B. k is at most 64."""
    n, p = B.shape
    columns, values = np.full((len(A), k), -1), np.repeat(limits[:, None], k, axis=1)
    if len(A) == 0:
        return columns, values
    squares_a, squares_b = np.einsum("ij,ij->i", A, A), np.einsum("ij,ij->i", B, B)
    rounding = (p + 4) * 2.0**-23
    # One product gives a lower bound on value - |A[i]|^2; padding columns are out of reach.
    left = np.ones((len(A), p + 1), np.float32)
    left[:, :p] = A
    right = np.zeros((-(-n // _LANES) * _LANES, p + 1), np.float32)
    right[:n, :p] = -2 * B
    right[:n, p] = squares_b - duals - rounding * (2 * squares_b + np.abs(duals))
    right[n:, p] = 1e38
    offsets = squares_a * (1 - rounding) - 1e-30
    height = max(_BLOCK // n, 128)
    block = np.empty((min(height, len(A)), len(right)), np.float32)
    for start in range(0, len(A), height):
        rows = slice(start, start + height)
        bounds = np.matmul(left[rows], right.T, out=block[: len(left[rows])])
        _select(bounds, offsets[rows], A[rows], B, duals, columns[rows], values[rows])
    return columns, values


@kernel
def _select(
    bounds: NDArray[np.float32],
    offsets: Floats,
    A: Floats,
    B: Floats,
    duals: Floats,
    columns: Pairing,
    values: Floats,
) -> None:
    """Find the two least bounds down each of 64 lanes, which vectorises.

    The lanes' best columns set a tight limit, so few lanes have to be read again.
    """
    last = columns.shape[1] - 1
    first, second = np.empty(_LANES, np.float32), np.empty(_LANES, np.float32)
    where, ranks = np.zeros(_LANES, np.int32), np.empty(_LANES, np.int32)
    queue = np.empty(bounds.shape[1], np.int64)
    for i in range(len(A)):
        row = bounds[i].reshape(-1, _LANES)
        first[:], second[:], ranks[:] = np.inf, np.inf, 0
        for step in range(len(row)):
            for lane in range(_LANES):
                bound, least, other = row[step, lane], first[lane], second[lane]
                larger = least if bound < least else bound
                second[lane] = larger if larger < other else other
                where[lane] = np.int32(step) if bound < least else where[lane]
                first[lane] = bound if bound < least else least
        for other in first:
            for lane in range(_LANES):
                ranks[lane] += other < first[lane]
        found = 0
        for sweep in range(2):
            size, limit = 0, values[i, last] - offsets[i]
            for lane in range(_LANES):
                if (ranks[lane] > last) == sweep and first[lane] < limit:
                    queue[size], size = where[lane] * _LANES + lane, size + 1
                if sweep and second[lane] < limit:
                    for step in range(len(row)):
                        if row[step, lane] < limit and step != where[lane]:
                            queue[size], size = step * _LANES + lane, size + 1
            for j in queue[:size]:
                if j < len(B):
                    value = squared_distance(A, i, B, j) - duals[j]
                    if value < values[i, last]:
                        t = min(found, last)
                        while t and values[i, t - 1] > value:
                            values[i, t], columns[i, t] = values[i, t - 1], columns[i, t - 1]
                            t -= 1
                        values[i, t], columns[i, t], found = value, j, found + 1


@reordering_kernel
def squared_distance(A: Floats, i: int, B: Floats, j: int) -> float:
    total = 0.0
    for d in range(A.shape[1]):
        total += (A[i, d] - B[j, d]) ** 2
    return total
