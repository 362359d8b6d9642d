"""The sandwich covariance of estimating equations, robust to uneven noise and to clusters."""

import numpy as np

from ..checks import Floats, Pairing
from ..numerics.linalg import row_products
from .blocks import group_sums

# A unit with a leverage of 1 has no residual, and its rounding error must not be blown up.
_MAX_LEVERAGE = 1 - 1e-6


def sandwich(
    jacobian: Floats, scores: Floats, rows: Floats, weights: Floats, units: Pairing | None
) -> Floats:
    """Return the jackknife form of the covariance, HC3 (MacKinnon and White 1985).

    It is the sum over independent units of `u u'`, where `u = jacobian^-1 score / (1 - leverage)`.
    The leverage of a cluster is taken along its own score, which is exact for a single row.

    The residual of a row that decides its own fit says nothing, as with a category of one row. So
    each row also adds the influence of a typical residual, times its leverage.

    Args:
        jacobian: minus the derivative of the sum of the scores.
        scores: each row's term in the estimating equations.
        rows: the design whose leverages are used.
        weights: the weight of each row, whose root is already in `rows`.
        units: the unit of each row, or None if the rows are independent.
    """
    precision = np.linalg.pinv(rows.T @ rows, hermitian=True)
    leverages = row_products(rows @ precision, rows)
    inverse = np.linalg.pinv(jacobian).T
    dispersion = np.sum(row_products(scores @ precision, scores) / (leverages + 1e-300))
    dispersion /= weights.sum()
    typical = rows @ inverse * (leverages * np.sqrt(dispersion * weights))[:, None]
    if units is not None:
        scores = group_sums(units, scores)
        directions = scores @ precision
        removed = np.bincount(units, row_products(rows, directions[units]) ** 2)
        leverages = removed / (row_products(scores, directions) + 1e-300)
    influences = scores @ inverse
    influences /= 1 - np.minimum(leverages, _MAX_LEVERAGE)[:, None]
    return influences.T @ influences + typical.T @ typical
