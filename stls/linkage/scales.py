"""The scales on which links are judged: the responses as given, and their normal scores.

A skewed response is seldom linear in X with an even noise, but its ranks often are. Any scale will
do for telling which row is which; the coefficients are always those of the responses as given.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from ..checks import Floats, Pairing
from ..numerics.linalg import matrix_power
from ..numerics.noise import Noise

_CENTRES, _BANDWIDTHS, _BLOCK = 128, (0.2, 0.35, 0.6), 4096
# What kernels must gain over the normal, in nats, on rows that they have not seen.
_KERNELS = 5
# The shares of a t that may be mixed into the normal.
_TAILS = (0, 0.05, 0.25, 1)
# Standard errors of skewness or of short tails at which the t is plainly not enough.
_ABNORMAL = 4


class Scale(NamedTuple):
    """White responses, and the log density of each row among them all."""

    Y: Floats
    marginal: Floats


def scales(Y: Floats, given: Floats, discrete: bool, rng: np.random.Generator) -> list[Scale]:
    """Y is white, and `given` holds the same responses one to a column."""
    found, z, n = (
        [Scale(Y, _marginal(Y, discrete, rng))],
        (given / given.std(axis=0)).clip(-3, 3),
        len(Y),
    )
    skewness, kurtosis = (
        np.mean(z * z * z, axis=0),
        np.mean((z * z) ** 2, axis=0) / z.var(axis=0) ** 2 - 3,
    )
    if (
        not discrete
        and max(np.abs(skewness).max() / 6**0.5, -kurtosis.min() / 24**0.5) * n**0.5 > _ABNORMAL
    ):
        scores = np.column_stack([_normal_scores(column) for column in given.T])
        white = scores @ matrix_power(scores.T @ scores / n + 1e-9 * np.eye(Y.shape[1]), -0.5)
        found.append(Scale(white, _marginal(white, discrete, rng)))
    return found


def _normal_scores(values: Floats) -> Floats:
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    scores = ndtri((np.cumsum(counts) - counts / 2) / len(values))[places]
    return scores - scores.mean()


def _marginal(Y: Floats, discrete: bool, rng: np.random.Generator) -> Floats:
    """The log density of white Y at each row: normal, or by kernels if that is clearly better.

    Each half of the rows gives the other its kernels, since any overfit would pass for wrong links.
    """
    (n, q), squares = Y.shape, np.einsum("ij,ij->i", Y, Y)
    wide = np.exp(Noise.of(np.eye(q) * 0.6, 4).log_density(Y, np.ones(n)))
    halves, step = np.array_split(rng.permutation(n), 2), n // (2 * _CENTRES) + 1
    spaced = [Y[half[np.argsort(Y[half, 0])[step // 2 :: step]]] for half in halves[::-1]]

    def by_kernels(rows: Pairing, centres: Floats, width: float) -> Floats:
        centres = centres * np.sqrt(1 - width**2)  # so that the variance stays 1
        logs = Y[rows] @ centres.T - (squares[rows, None] + np.sum(centres**2, axis=1)) / 2
        kernels = np.exp((logs / width**2).clip(-60).astype(np.float32)).mean(axis=1)
        return np.log(
            0.95 * kernels / (2 * np.pi * width**2) ** (q / 2) + 0.05 * wide[rows] + 1e-300
        )

    normal, probes = np.exp(-squares / 2) / (2 * np.pi) ** (q / 2), halves[0][:1000]
    tailed = [np.log((1 - share) * normal + share * wide + 1e-300) for share in _TAILS]
    density = max(tailed, key=lambda each: each.sum() + 2 * (each is tailed[0]))
    if discrete:  # kernels would learn the gaps between its values, which the noise cannot
        return density
    gains = {w: np.sum(by_kernels(probes, spaced[0], w) - density[probes]) for w in _BANDWIDTHS}
    if gains[width := max(gains, key=gains.__getitem__)] > _KERNELS:
        for half, centres in zip(halves, spaced, strict=True):
            for rows in np.split(half, range(_BLOCK, len(half), _BLOCK)):
                density[rows] = by_kernels(rows, centres, width)
    return density
