"""Small tools of linear algebra."""

import numpy as np

from ..checks import Floats
from ..jit import reordering_kernel


def polar(M: Floats) -> Floats:
    """Return the nearest matrix with orthonormal columns, for one matrix or a stack of them."""
    U, _, Vt = np.linalg.svd(M, full_matrices=False)
    return U @ Vt


def procrustes(moment: Floats, sign: int = 0) -> Floats:
    """Return the orthogonal Q that maximises `trace(Q' moment)` (Umeyama 1991).

    Args:
        moment: a square cross-moment, `X' Y`.
        sign: the sign that the determinant of Q must have, or 0 for either.
    """
    U, _, Vt = np.linalg.svd(moment)
    if sign and determinant_sign(U @ Vt) != sign:
        U[:, -1] *= -1
    return U @ Vt


def determinant_sign(M: Floats) -> int:
    """Return -1 if the square matrix mirrors, 0 if it is singular, and otherwise 1."""
    return int(np.linalg.slogdet(M)[0])


def matrix_power(S: Floats, exponent: float) -> Floats:
    """Return a real power of a symmetric, positive semi-definite matrix.

    A negative power of a singular matrix is huge but finite.
    """
    values, vectors = np.linalg.eigh(S)
    floor = 1e-14 * values.max(initial=0) + 1e-100 if exponent < 0 else 0
    return vectors * np.maximum(values, floor) ** exponent @ vectors.T


def squared_norms(rows: Floats) -> Floats:
    """Return the squared length of each row."""
    return np.einsum("ij,ij->i", rows, rows)


def row_products(A: Floats, B: Floats) -> Floats:
    """Return the inner product of each row of A with the same row of B."""
    return np.einsum("ij,ij->i", A, B)


@reordering_kernel
def cholesky_whitener(S: Floats) -> tuple[Floats, float]:
    """Return the upper triangular W with `W' S W = I`, and the log determinant of S."""
    n = len(S)
    root, W, log_determinant = np.zeros((n, n)), np.zeros((n, n)), 0.0
    for i in range(n):
        for j in range(i + 1):
            rest = S[i, j]
            for k in range(j):
                rest -= root[i, k] * root[j, k]
            # Rounding can take the pivot of a nearly singular matrix below zero.
            root[i, j] = rest / root[j, j] if j < i else np.sqrt(max(rest, 1e-15 * S[i, i]))
        log_determinant += 2 * np.log(root[i, i])
        for j in range(i + 1):
            rest = 1.0 if j == i else 0.0
            own, other = root[i, j:i], W[j, j:i]
            for k in range(i - j):
                rest -= own[k] * other[k]
            W[j, i] = rest / root[i, i]
    return W, log_determinant
