"""Scores of an answer against the truth."""

import numpy as np
from numpy.typing import ArrayLike

from .checks import Floats, as_alike, as_pairing, as_points, as_sets
from .errors import InputError
from .least_squares import objective
from .model import polar


def procrustes_loss(X: ArrayLike, truth: ArrayLike, pairing: ArrayLike) -> float:
    """The paper's loss, `min over orthogonal Q of |X[truth] - X[pairing] Q|^2 / |X|^2`, in [0, 2].

    >>> procrustes_loss([[1, 0], [0, 1], [1, 1]], [0, 1, 2], [0, 1, 2])
    0.0
    """
    right, found = _reordered(X, truth, pairing)
    if not right.any():
        raise InputError("X is all zero, so the loss is undefined")
    if np.array_equal(right, found):
        return 0.0
    # The residual, not the trace formula, which cancels to noise when the loss is small.
    return float(np.sum((right - found @ polar(found.T @ right)) ** 2) / np.sum(right**2))


def quadratic_loss(X: ArrayLike, truth: ArrayLike, pairing: ArrayLike) -> float:
    """`|X[truth] - X[pairing]|^2 / (n p)`, which forgives no rotation."""
    right, found = _reordered(X, truth, pairing)
    return float(np.mean((right - found) ** 2))


def hamming_error(truth: ArrayLike, pairing: ArrayLike) -> float:
    """The share of rows paired wrongly."""
    truth, pairing = as_alike(truth, pairing, ("truth", "pairing"))
    return float(np.mean(truth != pairing))


def r_error(R: ArrayLike, estimate: ArrayLike) -> float:
    """`|estimate - R| / |R|`, in the Frobenius norm."""
    R, estimate = as_alike(R, estimate, ("R", "estimate"))
    return float(np.linalg.norm(estimate - R) / np.linalg.norm(R))


def objective_ratio(Y1: ArrayLike, Y2: ArrayLike, truth: ArrayLike, pairing: ArrayLike) -> float:
    """T / T*. Below 1, the pairing fits the data better than the truth does.

    Without noise T* is zero: the ratio is then 1 if T is zero too, and infinite if not.
    """
    Y1, Y2 = as_sets(Y1, Y2)
    T, T_true = objective(Y1, Y2, pairing), objective(Y1, Y2, truth)
    rounding = 1e-28 * (np.sum(Y1**2) + np.sum(Y2**2))
    if T_true <= rounding:
        return 1.0 if rounding >= T else np.inf
    return T / T_true


def _reordered(X: ArrayLike, truth: ArrayLike, pairing: ArrayLike) -> tuple[Floats, Floats]:
    X = as_points(X, "X")
    return X[as_pairing(truth, len(X), "truth")], X[as_pairing(pairing, len(X), "pairing")]
