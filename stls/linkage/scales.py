"""The scales on which a model judges links: the responses as given, and their normal scores.

A skewed response is seldom linear in X with an even noise, but its normal scores often are. Any
scale will do for telling which row is which. Coefficients always refer to the responses as given.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from ..checks import Floats, Pairing
from ..numerics.linalg import matrix_power, squared_norms
from ..numerics.noise import Noise
from .inputs import Linked

_KERNELS = 128
_BANDWIDTHS = (0.2, 0.35, 0.6)
# Kernels must gain this many nats over the normal, on this many rows that they have not seen.
_KERNEL_GAIN = 5
_PROBES = 1000
# These shares of a t(4) may be mixed into the normal, if that gains this many nats.
_TAIL_SHARES = (0.05, 0.25, 1)
_TAIL_GAIN = 2
# Normal scores are tried if the skew or the shortness of the tails has this many standard errors.
_ABNORMAL_Z = 4
_BLOCK_ROWS = 4096


class Scale(NamedTuple):
    """White responses, and the log density of each row among them all."""

    Y: Floats
    marginal: Floats


def as_given(data: Linked, rng: np.random.Generator) -> Scale:
    """Return the scale of the responses as given."""
    return Scale(data.Y, _marginal(data.Y, rng))


def normal_scores(data: Linked, rng: np.random.Generator) -> Scale | None:
    """Return the scale of the normal scores, or None if the responses are near normal already."""
    n, q = data.Y.shape
    given = data.Y @ data.y.unit_back
    z = (given / given.std(axis=0)).clip(-3, 3)
    skewness = np.mean(z * z * z, axis=0)
    kurtosis = np.mean((z * z) ** 2, axis=0) / z.var(axis=0) ** 2 - 3
    largest = max(np.abs(skewness).max() / np.sqrt(6 / n), -kurtosis.min() / np.sqrt(24 / n))
    if largest <= _ABNORMAL_Z:
        return None
    scores = np.column_stack([_scores(column) for column in data.design.Y.T])
    white = scores @ matrix_power(scores.T @ scores / n + 1e-9 * np.eye(q), -0.5)
    return Scale(white, _marginal(white, rng))


def _scores(values: Floats) -> Floats:
    """Return the centred normal quantile of each value's mid-rank."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    scores = ndtri((np.cumsum(counts) - counts / 2) / len(values))[places]
    return scores - scores.mean()


def _marginal(Y: Floats, rng: np.random.Generator) -> Floats:
    """Return the log density of white rows: normal, or by kernels if that is clearly better.

    Each half of the rows gives the other its kernels, since any overfit would pass for wrong links.
    """
    n, q = Y.shape
    squares = squared_norms(Y)
    normal = np.exp(-squares / 2) / (2 * np.pi) ** (q / 2)
    heavy = np.exp(Noise.of(np.eye(q) * 0.6, 4).log_density(Y, np.ones(n)))
    density = np.log(normal + 1e-300)
    mixed = [np.log((1 - share) * normal + share * heavy + 1e-300) for share in _TAIL_SHARES]
    best_mixed = max(mixed, key=np.sum)
    if best_mixed.sum() > density.sum() + _TAIL_GAIN:
        density = best_mixed

    def by_kernels(rows: Pairing, centres: Floats, bandwidth: float) -> Floats:
        # The centres are drawn in, so that the variance stays 1.
        centres = centres * np.sqrt(1 - bandwidth**2)
        logs = Y[rows] @ centres.T - (squares[rows, None] + squared_norms(centres)) / 2
        kernels = np.exp((logs / bandwidth**2).clip(-60).astype(np.float32)).mean(axis=1)
        kernels = kernels / (2 * np.pi * bandwidth**2) ** (q / 2)
        return np.log(0.95 * kernels + 0.05 * heavy[rows] + 1e-300)

    halves = np.array_split(rng.permutation(n), 2)
    step = n // (2 * _KERNELS) + 1
    centres = [Y[half[np.argsort(Y[half, 0])[step // 2 :: step]]] for half in halves[::-1]]
    probes = halves[0][:_PROBES]
    gains = [np.sum(by_kernels(probes, centres[0], each) - density[probes]) for each in _BANDWIDTHS]
    if max(gains) > _KERNEL_GAIN:
        bandwidth = _BANDWIDTHS[np.argmax(gains)]
        for half, half_centres in zip(halves, centres, strict=True):
            for rows in np.split(half, range(_BLOCK_ROWS, len(half), _BLOCK_ROWS)):
                density[rows] = by_kernels(rows, half_centres, bandwidth)
    return density
