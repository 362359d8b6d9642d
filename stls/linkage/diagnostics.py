"""Checks on the table, and on whether the data agree with a model of the noise."""

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.special import chdtrc, fdtrc

from ..checks import Floats, Pairing
from ..errors import InputError
from ..numerics.linalg import matrix_power
from .doubt import Doubt
from .estimate import Estimate
from .inputs import Linked
from .ranks import row_labels

# A model is used only if its test of fit passes at this level.
_FIT_LEVEL = 0.05
# That test looks at these degrees of the residual, and at trends in them up to this degree.
_RESIDUAL_DEGREES = 4
_TREND_DEGREES = 2
# A model's estimate is dropped at this level. The anchors can be a hundred times less precise, so
# a false alarm is dear, and the intervals span them anyway.
DISAGREEMENT_LEVEL = 1e-5
_POINTS_BETWEEN = 101
# Links within blocks beat chance at this level.
_LINK_LEVEL = 1e-3
# Identical rows are copies if there are this many times as many as ties would give. They are
# flagged if a row has this many of them on average, or if this share repeat the row above. Rows
# that are drawn with replacement have one on average, and it is seldom adjacent.
_BEYOND_TIES = 5
_MANY_COPIES = 2
_ADJACENT_COPIES = 0.25
# Columns with fewer values may well agree in rank, and so may a fit that leaves this little.
_LEAST_SORTED_VALUES = 10
_EXACT_FIT = 1e-4
# Sampling error cannot account for the impossible past this many standard errors.
_IMPOSSIBLE_Z = 4


def model_fits(fitted: Floats, levels: Floats) -> bool:
    """Whether a model describes the data, by Neyman's (1937) smooth test.

    Under the model, each response's level in its predictive distribution is uniform whatever the
    fitted value. The test sums the squared Legendre moments of the level, and of its products with
    the rank of the fitted value. They show skew, tails, curves and uneven noise.

    Args:
        fitted: the fitted values, with a column for each response.
        levels: the probability of a lower response than the one observed, in the same shape.
    """
    n, q = levels.shape
    statistic = 0.0
    for k in range(q):
        ranks = (np.argsort(np.argsort(fitted[:, k])) + 0.5) / n
        moments = _legendre(ranks, _TREND_DEGREES).T @ _legendre(levels[:, k], _RESIDUAL_DEGREES)
        statistic += np.sum(moments[:, 1:] ** 2) / n
    return bool(chdtrc(q * (_TREND_DEGREES + 1) * _RESIDUAL_DEGREES, statistic) > _FIT_LEVEL)


def _legendre(values: Floats, degree: int) -> Floats:
    """Return the polynomials that are orthonormal for values that are uniform on (0, 1)."""
    return legvander(2 * values - 1, degree) * np.sqrt(2 * np.arange(degree + 1) + 1)


def agrees(estimate: Estimate, anchors: list[Estimate]) -> bool:
    """Whether an estimate is within sampling error of some point between the anchors."""
    _, statistic = nearest_between(estimate, anchors)
    terms, q = estimate.coef.shape
    degrees = min(anchor.degrees for anchor in anchors)
    return bool(q * fdtrc(terms - 1, degrees, statistic) > DISAGREEMENT_LEVEL)


def nearest_between(estimate: Estimate, anchors: list[Estimate]) -> tuple[Floats, float]:
    """Return the coefficients between the anchors that are nearest to an estimate, and their gap.

    The gap is Hausman's (1978) F statistic for the slopes of the worst response. It takes the
    covariance of the last anchor, which is the least precise.
    """
    precisions = np.linalg.pinv(anchors[-1].covariance[:, :-1, :-1], hermitian=True)
    points = np.linspace(anchors[0].coef, anchors[-1].coef, _POINTS_BETWEEN)
    gaps = (estimate.coef - points)[:, :-1].transpose(2, 0, 1)
    statistics = np.sum(gaps @ precisions * gaps, axis=2).max(axis=0) / gaps.shape[2]
    return points[statistics.argmin()], float(statistics.min())


def links_tell(data: Linked) -> bool:
    """Whether, within blocks, the links as given are better than chance, by Pillai's trace."""
    x = data.blocks.centred(data.X)
    y = data.blocks.centred(data.Y)
    whitener_x = matrix_power(x.T @ x + 1e-9 * np.eye(x.shape[1]), -0.5)
    whitener_y = matrix_power(y.T @ y + 1e-9 * np.eye(y.shape[1]), -0.5)
    correlations = whitener_x @ (x.T @ y) @ whitener_y
    statistic = np.sum(correlations**2) * (len(x) - data.blocks.count)
    return bool(chdtrc(correlations.size, statistic) < _LINK_LEVEL)


def table_doubt(data: Linked) -> Doubt | None:
    """Return what is wrong with the table itself, whatever is fitted to it."""
    if _was_sorted(data):
        # If the order is real, it also explains any copies.
        return Doubt.SORTED if data.wrong is None or np.any(data.wrong) else None
    if data.clusters is None and _has_copies(data):
        return Doubt.COPIES
    return None


def _has_copies(data: Linked) -> bool:
    """Whether whole rows repeat far more often than their values do."""
    n = len(data.X)
    labels_y = row_labels(data.design.Y)
    if labels_y.max() == n - 1:
        return False
    labels_x = row_labels(data.design.X)
    labels = np.unique(labels_x * n + labels_y, return_inverse=True)[1]
    copies = _mean_copies(labels)
    by_ties = _mean_copies(labels_x) * _mean_copies(labels_y) / (n - 1)
    adjacent = np.mean(labels[1:] == labels[:-1])
    many = copies > _MANY_COPIES or adjacent > _ADJACENT_COPIES
    return bool(many and copies > _BEYOND_TIES * by_ties)


def _mean_copies(labels: Pairing) -> float:
    """Return how many other rows share a row's label, on average."""
    counts = np.bincount(labels)
    return float(counts @ (counts - 1) / len(labels))


def _was_sorted(data: Linked) -> bool:
    """Whether some response only rises, or only falls, with some predictor, yet is not exact."""
    unexplained = 1 - np.linalg.norm(data.X.T @ data.Y / len(data.X), 2) ** 2
    if unexplained < _EXACT_FIT:
        return False
    for y in data.design.Y.T:
        order = np.argsort(y)
        firsts = np.flatnonzero(np.diff(y[order], prepend=-np.inf))
        if len(firsts) < _LEAST_SORTED_VALUES:
            continue
        X = data.design.X[order]
        lowest = np.minimum.reduceat(X, firsts)
        highest = np.maximum.reduceat(X, firsts)
        rising = (lowest[1:] >= highest[:-1]).all(axis=0)
        falling = (highest[1:] <= lowest[:-1]).all(axis=0)
        if any(len(np.unique(x)) >= _LEAST_SORTED_VALUES for x in X.T[rising | falling]):
            return True
    return False


def check_x_noise(data: Linked, estimate: Estimate) -> None:
    """Refuse errors in X so large that the true X would explain more than all of a response."""
    coef = estimate.coef[:-1]
    covariance = estimate.covariance[:, :-1, :-1]
    slopes = coef - data.x_noise @ coef
    errors = 2 * np.sqrt(np.abs(np.einsum("ik,kij,jk->k", slopes, covariance, slopes)))
    explained = np.sum(coef * slopes, axis=0) - _IMPOSSIBLE_Z * errors
    shares = explained / data.design.Y.var(axis=0)
    if shares.max() > 1 + 1e-6:
        name = data.y.names[shares.argmax()]
        raise InputError(f"x_noise is impossible: {name!r} follows X more closely than it allows")
