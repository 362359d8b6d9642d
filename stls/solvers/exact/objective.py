"""T as a concave function of p^2 numbers, the cross-moment M = Q2' Q1[pairing].

With each set written as `mean + Q S`, the Gram matrix of `[Y2 | Y1[pairing]]` is

    F' (I + J) F,    F = [[sqrt(n) mean2, sqrt(n) mean1], [S2, 0], [0, S1]],

where J holds M and M' alone. In the axes of F's singular vectors that matrix is graded, and
Jacobi's method finds its small eigenvalues however large the others are (Demmel and Veselic 1992).
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag, lapack

from ...checks import Floats
from ...jit import kernel

# What rounding may add to I + J, or to a cut. It is 32 times the precision of a float.
ROUNDING = 2.0**-47


class Tangents(NamedTuple):
    """At each M, the plane `constant - 2 <direction, M>`, which touches T there from above."""

    values: Floats
    constants: Floats
    directions: Floats


class Objective:
    def __init__(self, Y1: Floats, Y2: Floats) -> None:
        (mean2, self.Q2, S2), (mean1, self.Q1, S1) = _factors(Y2), _factors(Y1)
        F = np.vstack([np.sqrt(len(Y1)) * np.append(mean2, mean1), block_diag(S2, S1)])
        lengths, U, _, scales = lapack.dgejsv(F, joba=0, jobr=0)[:4]
        lengths *= scales[0] / scales[1]
        self._E, self._diagonal = np.ascontiguousarray(U[1:] * lengths), lengths**2 * (1 - ROUNDING)

    def __call__(self, moments: Floats) -> Tangents:
        """For flattened Ms. Rounding is taken off, so no value is above the true T."""
        return Tangents(*_tangents(moments, self._E, self._diagonal))


def _factors(Y: Floats) -> tuple[Floats, Floats, Floats]:
    centred = Y - (mean := Y.mean(axis=0))
    rest = centred.mean(axis=0)  # what rounding left of a large offset
    return mean + rest, *np.linalg.qr(centred - rest)


@kernel
def _tangents(moments: Floats, E: Floats, diagonal: Floats) -> tuple[Floats, Floats, Floats]:
    count, size, p = len(moments), len(E), len(E) // 2
    values, constants, directions = np.zeros(count), np.zeros(count), np.zeros((count, p * p))
    H, V, image = np.empty((size, size)), np.empty((size, size)), np.empty(size)
    for t in range(count):
        for a in range(size):
            for b in range(a + 1):
                total = diagonal[a] * (a == b)
                for d in range(p):
                    for e in range(p):
                        total += moments[t, d * p + e] * (
                            E[d, a] * E[p + e, b] + E[d, b] * E[p + e, a]
                        )
                H[a, b], H[b, a], V[a, b], V[b, a] = total, total, a == b, a == b
        _diagonalise(H, V)
        for _ in range(p):
            k = 0
            for a in range(size):
                k = a if H[a, a] < H[k, k] else k
            values[t], H[k, k] = values[t] + H[k, k], np.inf
            for d in range(size):
                constants[t], image[d] = constants[t] + diagonal[d] * V[d, k] * V[d, k], 0
                for a in range(size):
                    image[d] += E[d, a] * V[a, k]
            for d in range(p):
                for e in range(p):
                    directions[t, d * p + e] -= image[d] * image[p + e]
    return values, constants, directions


@kernel
def _diagonalise(H: Floats, V: Floats) -> None:
    """Cyclic Jacobi rotations, in place. V gathers them."""
    for _ in range(30):
        done = True
        for a in range(len(H)):
            for b in range(a):
                off = H[a, b]
                if abs(off) <= 2.0**-53 * np.sqrt(abs(H[a, a])) * np.sqrt(abs(H[b, b])):
                    continue
                half, done = (H[b, b] - H[a, a]) / 2, False
                tan = off / (half + np.copysign(np.hypot(half, off), half))
                cos = 1 / np.sqrt(1 + tan**2)
                sin, first, second = tan * cos, H[a, a] - tan * off, H[b, b] + tan * off
                for k in range(len(H)):
                    H[k, a], H[k, b] = cos * H[k, a] - sin * H[k, b], sin * H[k, a] + cos * H[k, b]
                    V[k, a], V[k, b] = cos * V[k, a] - sin * V[k, b], sin * V[k, a] + cos * V[k, b]
                for k in range(len(H)):
                    H[a, k], H[b, k] = H[k, a], H[k, b]
                H[a, a], H[b, b], H[a, b], H[b, a] = first, second, 0, 0
        if done:
            return
