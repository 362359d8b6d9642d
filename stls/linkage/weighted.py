"""Least squares in which each link counts by its probability of being right."""

import numpy as np

from ..checks import Floats
from .estimate import Estimate
from .inputs import Linked
from .sandwich import sandwich


def weighted_least_squares(data: Linked, weights: Floats, Y: Floats | None = None) -> Estimate:
    """Regress the responses on the predictors, with the covariance that fixed weights would give.

    Errors in the predictors are allowed for by Fuller's (1987) method of moments.

    Args:
        data: the table.
        weights: the weight of each row.
        Y: other responses than the table's, in the same units.
    """
    Y = data.design.Y if Y is None else Y
    D = data.regressors
    # Every row keeps a trace of weight, so that a rare category cannot lose all of its rows.
    weights = weights + 1e-9
    noise = np.pad(data.x_noise, (0, 1))
    jacobian = D.T * weights @ D - weights.sum() * noise
    coef = np.linalg.solve(jacobian, D.T * weights @ Y)
    rows = D * np.sqrt(weights)[:, None]
    covariances = []
    for y, own in zip(Y.T, coef.T, strict=True):
        scores = weights[:, None] * (D * (y - D @ own)[:, None] + noise @ own)
        covariances.append(sandwich(jacobian, scores, rows, weights, data.clusters))
    # Wrong links leave the responses' mean as it is, and the white predictors have a mean of 0.
    coef[-1] = Y.mean(axis=0)
    return Estimate(coef, np.array(covariances), len(D) - len(coef))
