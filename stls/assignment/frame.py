"""Move two sets to where their assignment is easiest, without changing it.

Only the sum of inner products `A[i] . B[pairing[i]]` depends on the pairing. So each set may be
shifted and scaled, and A may be mapped by M if B is mapped by its inverse transpose.
"""

import numpy as np

from ..checks import Floats, Pairing
from ..jit import kernel, reordering_kernel

# Past this many columns, equalising the covariances costs more than it saves.
MAX_COLUMNS = 8
# Keeps M well conditioned when a set is flat.
_RIDGE = 1e-6


@kernel
def align(A: Floats, B: Floats) -> tuple[Floats, Floats, float]:
    """Both sets centred, with one diagonal covariance, and the length that is now 1.

    That length is 0 if either set is a single repeated point.
    """
    A, unit_a = _standardise(A)
    B, unit_b = _standardise(B)
    unit = np.sqrt(unit_a) * np.sqrt(unit_b)
    if unit == 0 or A.shape[1] > MAX_COLUMNS:
        return A, B, unit
    La, Lb = np.linalg.cholesky(_scatter(A)), np.linalg.cholesky(_scatter(B))
    U, s, Vt = np.linalg.svd(La.T @ Lb)
    return _mapped(A, Lb @ Vt.T, s), _mapped(B, La @ U, s), unit


@reordering_kernel
def mean_cost(A: Floats, B: Floats, pairing: Pairing, unit: float) -> float:
    """The mean squared distance between partners, with `unit` as the unit of length."""
    total, scale = 0.0, 1 / unit
    for i in range(len(A)):
        for d in range(A.shape[1]):
            total += ((A[i, d] - B[pairing[i], d]) * scale) ** 2
    return total / len(A)


# These loops stand in for matrix products, which in a kernel would wake scipy's BLAS threads.
# Those then spin against numpy's, and a small problem takes thirty times as long.


@reordering_kernel
def _scatter(points: Floats) -> Floats:
    n, p = points.shape
    scatter = np.empty((p, p))
    for d in range(p):
        for e in range(d + 1):
            total = _RIDGE * n * (d == e)
            for i in range(n):
                total += points[i, d] * points[i, e]
            scatter[d, e] = scatter[e, d] = total
    return scatter


@kernel
def _mapped(points: Floats, M: Floats, squares: Floats) -> Floats:
    out = np.zeros(points.shape)
    for d in range(len(M)):
        for e in range(len(M)):
            weight = M[e, d] / np.sqrt(squares[d])
            for i in range(len(points)):
                out[i, d] += points[i, e] * weight
    return out


@kernel
def _standardise(points: Floats) -> tuple[Floats, float]:
    n, p = points.shape
    flat, exponent = points.ravel().view(np.int64), 1
    for k in range(len(flat)):
        exponent = max(exponent, flat[k] >> 52 & 0x7FF)
    shrink = 2.0 ** (1023 - exponent)  # exact, and keeps squares in range
    out, mean, squares = np.empty((n, p)), np.zeros(p), np.zeros(p)
    for i in range(n):
        for d in range(p):
            out[i, d] = points[i, d] * shrink - points[0, d] * shrink
            mean[d] += out[i, d]
    mean /= n
    for i in range(n):
        for d in range(p):
            out[i, d] -= mean[d]
            squares[d] += out[i, d] ** 2
    length = np.sqrt(squares.sum() / n)
    if length > 0:
        out *= 1 / length
    return out, length / shrink
