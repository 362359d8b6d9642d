"""Coefficients with their covariance, and what can be done with them whatever the links."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..checks import Floats
from .inputs import Linked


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
    """With the HC3 covariance (MacKinnon and White 1985), given each row of X's squared residual."""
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
