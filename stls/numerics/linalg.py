"""Small tools of linear algebra."""

from math import log
from typing import Any

import numpy as np
from scipy.linalg import lapack

from ..checks import Floats

# Up to this size, scipy's LAPACK takes a third of numpy's time. Past it, its threads fight numpy's.
_SMALL = 80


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


def determinant_sign(M: Floats) -> Any:
    """Return -1 for a matrix that mirrors, 0 for a singular one, or 1. M may be a stack."""
    return np.linalg.slogdet(M).sign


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


def weighted_gram(rows: Floats, weights: Floats) -> Floats:
    """Return `rows' diag(weights) rows`, as a symmetric product, which takes half of the time."""
    scaled = rows * np.sqrt(weights).astype(rows.dtype)[:, None]
    return scaled.T @ scaled


def cholesky_whitener(S: Floats) -> tuple[Floats, float]:
    """Return the upper triangular W with `W' S W = I`, and the log determinant of S."""
    if len(S) > _SMALL:
        root = np.linalg.cholesky(S, upper=True)
        whitener = np.linalg.inv(root)
    else:
        root, failed = lapack.dpotrf(S)
        if failed:
            raise np.linalg.LinAlgError("Matrix is not positive definite")
        whitener = np.ascontiguousarray(lapack.dtrtri(root)[0])
    return whitener, 2 * sum(map(log, root.diagonal().tolist()))
