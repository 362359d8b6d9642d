"""The tails of the noise: choosing their degrees of freedom, and the levels that they give."""

from collections.abc import Callable

import numpy as np
from scipy.special import fdtri, ndtr, stdtr

from ..checks import Floats
from ..numerics.noise import Noise

_DEGREES = (np.inf, 20, 10, 6, 4, 3)
# Heavy tails must gain this many nats over the normal, since they blur the share of wrong links.
TAIL_GAIN = 2
# When the tails change, the scale changes too, so that this quantile of the residuals stays put.
_FIXED_QUANTILE = 0.7


def with_best_tails(noise: Noise, squares: Floats, merit: Callable[[Floats], float]) -> Noise:
    """Return the noise whose log densities have the most merit.

    Args:
        noise: the noise so far.
        squares: the squared Mahalanobis distance of each residual under it.
        merit: turns the residuals' log densities into a log likelihood.
    """
    q = len(noise.covariance)

    def quantile(degrees: float) -> float:
        return fdtri(q, min(degrees, 1e6), _FIXED_QUANTILE)

    options = []
    for degrees in _DEGREES:
        factor = quantile(noise.degrees) / quantile(degrees)
        option = noise.scaled(factor)._replace(degrees=degrees)
        penalty = TAIL_GAIN if degrees < np.inf else 0
        options.append((merit(option.log_density_at(squares / factor)) - penalty, option))
    return max(options, key=lambda each: each[0])[1]


def levels(noise: Noise, residuals: Floats) -> Floats:
    """Return the probability of a lower residual than each, column by column."""
    z = residuals / np.sqrt(noise.covariance.diagonal())
    return ndtr(z) if noise.degrees == np.inf else stdtr(noise.degrees, z)
