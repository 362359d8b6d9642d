"""Regression on a file whose rows are wrongly linked. docs/regress.md explains the method.

inputs                 check the table, and whiten it
cases                  fit it, by how its links went wrong, and say what is in doubt
scales                 the responses as given, or their normal scores
mixture, reweighting   each link on its own: right, or a random response
chain, links           draws of the whole pairing, and the best one
moments, misfit        checks on the model of the noise
"""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from ..checks import check_seed
from ..errors import InputError
from . import cases, inputs
from .doubt import Doubt
from .estimate import check_x_noise
from .result import Regression

__all__ = ["Regression", "regress"]

_HOLD = "the intervals allow for the wrong links, and no check failed"
_HOLD_AS_GIVEN = "the intervals hold if the share of wrong links is as given"


def regress(
    X: ArrayLike,
    Y: ArrayLike,
    blocks: ArrayLike | None = None,
    x_noise: ArrayLike | None = None,
    wrong: float | None = None,
    level: float = 0.95,
    seed: int = 0,
) -> Regression:
    """Fit `Y ~ X @ coef + intercept` when some rows of Y belong with other rows of X.

    It estimates what least squares would on the true links, with intervals that include the doubt
    about them. Read `reliable` and `reason` before you use the answer.

    Args:
        X, Y: n x p predictors and n x q responses, as linked. DataFrames keep their names.
        blocks: a label for each row, if links go wrong only within groups. One label for all rows
            means that their order says nothing, as in the paper's problem.
        x_noise: the standard deviation of the errors in X: one number, one for each predictor, or
            a dict by name; or their p x p covariance.
        wrong: the share of links that are wrong, if you know it.
        level: of the intervals.
        seed: the same input and seed give the same answer.

    >>> rng = np.random.default_rng(0)
    >>> x = rng.standard_normal(5000)
    >>> y = 2 * x + rng.normal(0, 0.5, 5000)
    >>> y[:1500] = rng.permutation(y[:1500])
    >>> result = regress(x, y)
    >>> result.coef.round(1), round(result.wrong, 1), result.reliable
    (array([[2.]]), 0.3, True)
    """
    if not (isinstance(level, Real) and 0 < level < 1):
        raise InputError(f"level must be between 0 and 1, such as 0.95, not {level!r}")
    check_seed(seed)
    data = inputs.linked(X, Y, blocks, x_noise, wrong)
    found = cases.fit(data, seed)
    if not found.doubt:
        check_x_noise(data, found.estimate)

    (white, covariance), x, (n, p) = found.estimate, data.x, data.X.shape
    rows = np.vstack([x.forward, -x.centre @ x.forward])  # the intercept follows from the means
    coef, variances = rows @ white, np.einsum("ij,qjk,ik->iq", rows, covariance, rows)
    spread = np.sum(data.y.back**2, axis=0)
    unexplained = spread - np.sum(white * ((np.eye(p) - 2 * data.x_noise) @ white), axis=0)
    coef[-1] += data.y.centre
    variances[-1] += np.maximum(unexplained, n * covariance.trace(axis1=1, axis2=2) / p / 10) / n
    stderr = np.sqrt(np.maximum(variances, 0))
    margin = stdtrit(n - p - 1, (1 + level) / 2) * stderr
    table = np.array([coef, stderr, coef - margin, coef + margin])
    return Regression(
        *table[:, :-1],
        *table[:, -1],
        level=level,
        pairing=found.pairing,
        confidence=found.confidence,
        wrong=float(found.wrong) if data.wrong is None else data.wrong,
        reliable=not found.doubt,
        reason=_reason(found.doubt, data, share_given=wrong is not None),
        predictors=x.names,
        responses=data.y.names,
    )


def _reason(doubt: Doubt | None, data: inputs.Linked, share_given: bool) -> str:
    """Say why the intervals can or cannot be trusted."""
    if doubt:
        return doubt.value.format(response=next(iter(data.discrete), None))
    return _HOLD_AS_GIVEN if share_given else _HOLD
