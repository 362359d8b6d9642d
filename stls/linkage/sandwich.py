"""The sandwich covariance of estimating equations, robust to uneven noise and to clusters."""

import numpy as np

from ..checks import Floats, Pairing
from ..numerics.linalg import row_products
from .blocks import group_sums

# No unit may have more leverage than this, or its influence would have no bound.
_MAX_LEVERAGE = 0.9


def sandwich(jacobian: Floats, scores: Floats, rows: Floats, units: Pairing | None) -> Floats:
    """Return the jackknife form of the covariance, HC3 (MacKinnon and White 1985).

    It is the sum over independent units of `u u'`, where `u = jacobian^-1 score / (1 - leverage)`.
    The leverage of a cluster is taken along its own score, which is exact for a single row.

    Args:
        jacobian: minus the derivative of the sum of the scores.
        scores: each row's term in the estimating equations.
        rows: the design whose leverages are used.
        units: the unit of each row, or None if the rows are independent.
    """
    precision = np.linalg.pinv(rows.T @ rows, hermitian=True)
    if units is None:
        leverages = row_products(rows @ precision, rows)
    else:
        scores = group_sums(units, scores)
        directions = scores @ precision
        removed = np.bincount(units, row_products(rows, directions[units]) ** 2)
        leverages = removed / (row_products(scores, directions) + 1e-300)
    influences = scores @ np.linalg.pinv(jacobian).T
    influences /= 1 - np.minimum(leverages, _MAX_LEVERAGE)[:, None]
    return influences.T @ influences
