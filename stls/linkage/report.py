"""From the estimators' answer to a `Regression` in the caller's units and rows."""

import numpy as np
from scipy.special import stdtrit

from ..checks import Floats
from .estimate import Estimate, Fitted, outer
from .inputs import Linked
from .result import Regression

_RELIABLE = "the intervals allow for the wrong links, and no check failed"
_RELIABLE_AS_GIVEN = "the intervals hold if the share of wrong links is as given"
# The gap to another estimate that the data leave open counts as this many standard errors.
_GAP_Z = 2


def report(data: Linked, fitted: Fitted, level: float) -> Regression:
    """Return the result. Its intervals span those of every estimate that the data leave open."""
    design = data.design
    # This takes white coefficients to the caller's, with the intercept first.
    p = data.X.shape[1]
    transform = np.zeros((p + 1, p + 1))
    transform[0, :p] = -data.x.centre @ data.x.forward
    transform[0, p] = 1
    transform[1:, :p] = data.x.forward

    lows = []
    highs = []
    for each in (fitted.best, *fitted.others):
        coef = transform @ each.coef
        errors = _errors(transform @ each.covariance @ transform.T)
        margin = stdtrit(each.degrees, (1 + level) / 2) * errors
        lows.append(coef - margin)
        highs.append(coef + margin)
    covariance = transform @ _covariance(fitted.best, fitted.others) @ transform.T
    coef = transform @ fitted.best.coef
    stderr = _errors(covariance)
    low = np.min(lows, axis=0)
    high = np.max(highs, axis=0)

    pairing = np.arange(design.n_given)
    pairing[design.rows] = design.rows[fitted.links.pairing]
    confidence = np.full(design.n_given, np.nan)
    confidence[design.rows] = fitted.links.confidence
    reason = _RELIABLE if design.wrong is None else _RELIABLE_AS_GIVEN
    return Regression(
        coef=coef[1:],
        stderr=stderr[1:],
        low=low[1:],
        high=high[1:],
        intercept=coef[0],
        intercept_stderr=stderr[0],
        intercept_low=low[0],
        intercept_high=high[0],
        level=level,
        pairing=pairing,
        confidence=confidence,
        wrong=fitted.links.wrong if data.wrong is None else float(np.mean(data.wrong)),
        reliable=fitted.doubt is None,
        reason=fitted.doubt.value if fitted.doubt else reason,
        predictors=design.predictors,
        responses=design.responses,
        family=data.family.name,
        covariances=covariance,
        design=design,
    )


def _covariance(best: Estimate, others: list[Estimate]) -> Floats:
    """Return the mean covariance of the other estimates, plus the gap to the farthest of them."""
    if not others:
        return best.covariance
    gaps = [each.coef - best.coef for each in others]
    farthest = max(gaps, key=lambda gap: float(np.abs(gap).max()))
    return np.mean([each.covariance for each in others], axis=0) + outer(farthest / _GAP_Z)


def _errors(covariances: Floats) -> Floats:
    """Return the standard errors, with a column for each response."""
    return np.sqrt(np.maximum(covariances.diagonal(axis1=1, axis2=2).T, 0))
