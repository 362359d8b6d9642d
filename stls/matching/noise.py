"""The one noise model: Student's t for `y - f(x)`, which is Gaussian unless the data say not.

The search, the choice of outliers and the confidence all weigh a pair by its likelihood ratio,

    t(y - f(x); width * covariance, degrees) / density(y),

where the width, 1 + leverage, adds the doubt about the map at x.
"""

from math import exp, lgamma, log, pi, sqrt
from typing import NamedTuple

import numpy as np

from ..checks import Floats
from ..jit import kernel
from .cholesky import whitener
from .settings import SETTINGS

# With more degrees of freedom than this, the t is taken as Gaussian, which is quicker.
_GAUSSIAN = 60
_LEAST_DEGREES = 4


class Noise(NamedTuple):
    """`residual @ whitener` has unit scale. The whitener is triangular, so it keeps rows' order."""

    covariance: Floats
    degrees: float
    whitener: Floats
    variance: float  # the geometric mean over the axes

    @classmethod
    def of(cls, covariance: Floats, degrees: float = np.inf) -> "Noise":
        W, log_determinant = whitener(covariance)
        return cls(covariance, degrees, W, exp(log_determinant / len(W)))

    @property
    def log_peak(self) -> float:
        """The log density of a residual of zero."""
        p, v = len(self.covariance), self.degrees
        tails = lgamma((v + p) / 2) - lgamma(v / 2) - p / 2 * log(v / 2) if v < np.inf else 0
        return tails - p / 2 * log(2 * pi * self.variance)

    def scaled(self, factor: float) -> "Noise":
        """With its covariance times a factor."""
        whitener = self.whitener / factor**0.5
        return Noise(self.covariance * factor, self.degrees, whitener, self.variance * factor)

    def log_density(self, residuals: Floats, widths: Floats) -> Floats:
        p, squares = len(self.covariance), np.sum((residuals @ self.whitener) ** 2, axis=-1)
        return (
            self.log_peak
            - p / 2 * np.log(widths)
            - decay.py_func(squares / widths, self.degrees, p)
        )


@kernel
def decay(square: Floats, degrees: float, p: int) -> Floats:
    """How far the log density has fallen at this squared standardised distance."""
    return square / 2 if degrees == np.inf else (degrees + p) / 2 * np.log(1 + square / degrees)


@kernel
def pull(square: Floats, degrees: float, p: int) -> Floats:
    """A pair's weight in least squares, as in EM for the t (Lange, Little and Taylor 1989)."""
    return 1 + (p - square) / (degrees + square)


def estimate(
    scatter: Floats, freedom: float, kurtosis: float, softness: float, last: Noise
) -> Noise:
    """From the sum of squared residuals, and their fourth moment relative to a Gaussian's."""
    p = len(scatter)
    borrowed = max(3 - freedom, 0)  # a few residuals can vanish by chance
    variances, axes = np.linalg.eigh((scatter + borrowed * last.covariance) / (freedom + borrowed))
    # Real residuals often have heavy tails, so these get the benefit of the doubt. But where
    # pairs are soft their residuals only echo the model, and the Gaussian gets it.
    excess = kurtosis - 1 + (2 - 6 * softness) * sqrt(8 / (p * (p + 2) * (freedom + 1)))
    degrees = max(2 / max(excess, 1e-9), _LEAST_DEGREES)
    covariance = axes * _shrunk(variances, freedom, SETTINGS.resolution**2) @ axes.T
    resolved = variances[0] > SETTINGS.resolution**2  # the tails of rounding errors mean nothing
    return Noise.of(covariance, degrees if degrees < _GAUSSIAN and resolved else np.inf)


@kernel
def _shrunk(variances: Floats, freedom: float, least: float) -> Floats:
    """The eigenvalues of a sample covariance, without the spread that chance alone gives them."""
    p, variances = len(variances), np.maximum(variances, max(least, 1e-13 * variances[-1]))
    if freedom < 2 * p:  # too few rows to tell the noise's shape
        return np.full(p, variances.sum() / p)
    logs, chance = np.log(variances), (p + 1) / freedom
    middle = logs.sum() / p
    kept = np.sqrt(1 - chance / max(((logs - middle) ** 2).sum() / p, chance))
    return np.exp(middle + kept * (logs - middle) + chance / 2)
