"""Coefficients with their covariance, and what can be done with them whatever the links."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..checks import Floats
from ..errors import InputError
from .inputs import Linked

# Standard errors past which a sample cannot account for the impossible.
_ERRORS = 4


class Estimate(NamedTuple):
    """Of white X on the caller's Y, less its mean: p x q, and p x p for each response."""

    coef: Floats
    covariance: Floats


def sandwich(rows: Floats, squares: Floats) -> Floats:
    """For each response, the sum of its squared residuals times the rows' outer products."""
    return np.array([rows.T * each @ rows for each in squares.T])


def outer(gaps: Floats) -> Floats:
    """A p x q gap as a covariance for each response."""
    return gaps.T[:, :, None] * gaps.T[:, None, :]


def averaged(estimates: Sequence[Estimate], weights: Floats) -> Estimate:
    """The mean and covariance of a mixture of them."""
    pairs = list(zip(weights, estimates, strict=True))
    coef = np.sum([weight * each.coef for weight, each in pairs], axis=0)
    spreads = [weight * (each.covariance + outer(each.coef - coef)) for weight, each in pairs]
    return Estimate(coef, np.sum(spreads, axis=0))


def least_squares(data: Linked, coef: Floats, squares: Floats) -> Estimate:
    """With the HC3 covariance (MacKinnon and White 1985), given the squared residuals."""
    X, n = data.X, len(data.X)
    leverages = np.minimum((1 + np.einsum("ij,ij->i", X, X)) / n, 0.9)
    return Estimate(coef, sandwich(X / (n * (1 - leverages[:, None])), squares))


def unattenuated(data: Linked, estimate: Estimate) -> Estimate:
    """From the observed X to the true one, by Fuller's (1987) method of moments."""
    if not data.x_noise.any():
        return estimate
    X, n = data.X, len(data.X)
    gain = np.linalg.inv(np.eye(X.shape[1]) - data.x_noise)
    coef = gain @ estimate.coef
    # The sample's own errors in X are larger or smaller than x_noise says.
    shift = coef - estimate.coef
    own = (sandwich(X, (X @ shift) ** 2) / n - outer(shift)) / n
    return Estimate(coef, gain @ (estimate.covariance + own) @ gain)


def check_x_noise(data: Linked, estimate: Estimate) -> None:
    """The true X cannot explain more than all of a response."""
    coef, variances = estimate.coef, np.sum(data.y.back**2, axis=0)
    slopes = coef - data.x_noise @ coef
    errors = 2 * np.sqrt(np.abs(np.einsum("ik,kij,jk->k", slopes, estimate.covariance, slopes)))
    excess = (np.sum(coef * slopes, axis=0) - _ERRORS * errors) / variances
    if data.x_noise.any() and excess.max() > 1 + 1e-6:
        name = data.y.names[excess.argmax()]
        raise InputError(f"x_noise is impossible: {name!r} follows X more closely than it allows")
