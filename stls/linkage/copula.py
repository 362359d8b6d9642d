"""Least squares, weighted by the probability that each link is right, from ranks alone.

Right links are taken to follow a Gaussian copula c on the square of ranks, and wrong ones are
uniform, so

    P(right | u, v) = (1 - share) c(u, v) / ((1 - share) c(u, v) + share).

Ranks are blind to zeros, ceilings, skew and monotone curves, which mislead a model of the noise.
These probabilities only sharpen the estimate. The intervals do not rest on them.
"""

import numpy as np
from scipy.special import ndtri

from ..checks import Floats
from .corners import Share
from .diagnostics import nearest_between
from .estimate import Estimate, Links
from .inputs import Linked
from .ranks import RankSquare, predicted_ranks
from .weighted import weighted_least_squares

# The predictions are fitted this many times, with these steps of EM after each.
_ROUNDS = 4
_EM_STEPS = 8
_FIRST_MAX_CORRELATION = 0.95
_MAX_CORRELATION = 0.999


def copula_estimate(
    data: Linked,
    square: RankSquare,
    share: Share,
    anchors: list[Estimate],
    rng: np.random.Generator,
) -> tuple[Estimate, Links]:
    """Average plain and weighted least squares by the probability that any link is wrong.

    The weights are biased if the copula is wrong. So the weighted fit first moves towards the
    anchors by `1 - 1 / F`, where F is its gap to them (Green and Strawderman 1991).
    """
    right = right_probabilities(data, square, share.best, rng)
    weighted = weighted_least_squares(data, right)
    nearest, gap = nearest_between(weighted, anchors)
    shrunk = nearest + (weighted.coef - nearest) / max(gap, 1)
    plain = weighted_least_squares(data, np.ones(len(right)))
    coef = plain.coef + share.of_any * (shrunk - plain.coef)
    covariance = plain.covariance + share.of_any * (weighted.covariance - plain.covariance)
    estimate = Estimate(coef, covariance, anchors[0].degrees, anchors[0].doubt)
    return estimate, Links.as_given(1 - share.of_any * (1 - right))


def right_probabilities(
    data: Linked, square: RankSquare, wrong: float, rng: np.random.Generator
) -> Floats:
    """Fit the copula by EM, given the share of wrong links."""
    if wrong == 0:
        return np.ones(len(square.v))
    x = ndtri(square.u)
    y = ndtri(square.v)
    correlation = np.clip(np.mean(x * y) / max(1 - wrong, 1e-9), 0, _FIRST_MAX_CORRELATION)
    for rounds_left in reversed(range(_ROUNDS)):
        products = x * y
        squares = x**2 + y**2
        for _ in range(_EM_STEPS):
            rest = 1 - correlation**2
            exponent = (2 * correlation * products - correlation**2 * squares) / (2 * rest)
            density = (1 - wrong) * np.exp(exponent) / np.sqrt(rest)
            right = density / (density + wrong + 1e-300)
            correlation = 2 * (right @ products) / (right @ squares + 1e-300)
            correlation = np.clip(correlation, 0, _MAX_CORRELATION)
        if rounds_left:
            x = ndtri(predicted_ranks(data, square.v, right + 1e-9, rng))
    return right
