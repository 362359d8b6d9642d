"""Move two sets to where their assignment is easiest, without changing it.

Only the sum of inner products `A[i] . B[pairing[i]]` depends on the pairing. So each set may be
shifted and scaled, and A may be mapped by M if B is mapped by its inverse transpose.
"""

import numpy as np

from ..checks import Floats, Pairing
from ..jit import kernel

# Past this many columns, equalising the covariances costs more than it saves.
MAX_COLUMNS = 12
# Keeps M well conditioned when a set is flat.
_RIDGE = 1e-6


@kernel
def align(A: Floats, B: Floats) -> tuple[Floats, Floats, float]:
    """Both sets centred, with one diagonal covariance, and the length that is now 1.

    That length is 0 if either set is a single repeated point.
    """
    A, unit_a = _standardise(A)
    B, unit_b = _standardise(B)
    n, p = A.shape
    unit = np.sqrt(unit_a) * np.sqrt(unit_b)
    if unit == 0 or p > MAX_COLUMNS:
        return A, B, unit
    ridge = _RIDGE * n * np.eye(p)
    La, Lb = np.linalg.cholesky(A.T @ A + ridge), np.linalg.cholesky(B.T @ B + ridge)
    U, s, Vt = np.linalg.svd(La.T @ Lb)
    return A @ (Lb @ Vt.T / np.sqrt(s)), B @ (La @ U / np.sqrt(s)), unit


@kernel
def mean_cost(A: Floats, B: Floats, pairing: Pairing, unit: float) -> float:
    """The mean squared distance between partners, with `unit` as the unit of length."""
    total = 0.0
    for i in range(len(A)):
        for d in range(A.shape[1]):
            total += ((A[i, d] - B[pairing[i], d]) / unit) ** 2
    return total / len(A)


@kernel
def _standardise(points: Floats) -> tuple[Floats, float]:
    n, p = points.shape
    flat = points.ravel()
    largest = 1e-300
    for value in flat:
        largest = max(largest, float(abs(value)))
    shrink = 2.0 ** -np.floor(np.log2(largest))  # exact, and keeps squares in range
    out, mean = np.empty((n, p)), np.zeros(p)
    for i in range(n):
        for d in range(p):
            out[i, d] = points[i, d] * shrink - points[0, d] * shrink
            mean[d] += out[i, d]
    mean /= n
    for i in range(n):
        for d in range(p):
            out[i, d] -= mean[d]
    length = np.sqrt(out.ravel() @ out.ravel() / n)
    if length > 0:
        out *= 1 / length
    return out, length / shrink
