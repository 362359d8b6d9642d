"""Centre and whiten a set, so that its units and origin drop out and R is nearly orthogonal."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from ..checks import Floats

_FLAT = 1e-9
_ROUNDS = 10
_WILD = 1e12
_BLOCK, _PROBES, _UNITS = 2048, 256, 10


@dataclass(frozen=True)
class Frame:
    """`(points - centre) @ forward` is white, and `white @ back + centre` returns it.

    White axes run from the widest of the set's principal axes to the narrowest; flat ones are gone.
    """

    centre: Floats
    forward: Floats
    back: Floats
    spreads: Floats | None = None  # of the white axes, if not in the caller's own units

    @property
    def rank(self) -> int:
        return len(self.back)

    @cached_property
    def lengths(self) -> Floats:
        """Of the white axes before whitening, as shares of the longest."""
        lengths = self.spreads
        if lengths is None:
            lengths = np.linalg.norm(self.back / np.abs(self.back).max(), axis=1)
        return np.maximum(lengths / lengths.max(), 1e-6)

    @property
    def hand(self) -> int:
        """-1 if whitening mirrors the set, 1 if not, and 0 if it is flat."""
        return int(np.linalg.slogdet(self.back)[0]) if self.rank == len(self.centre) else 0

    def leading(self, rank: int) -> "Frame":
        """With this many axes. Any that it lacks have no length."""
        spreads, lacking = (
            None if self.spreads is None else self.spreads[:rank],
            max(rank - self.rank, 0),
        )
        forward, back = (
            np.pad(each[:rank], ((0, lacking), (0, 0))) for each in (self.forward.T, self.back)
        )
        return Frame(self.centre, forward.T, back, spreads)

    def within(self, white: Floats) -> "Frame":
        """The principal frame of some of its white rows, at their lengths before whitening."""
        found, lengths = principal(white * self.lengths.astype(white.dtype)), self.lengths
        forward, back = found.forward * lengths[:, None], found.back / lengths
        return Frame(found.centre / lengths, forward, back, found.spreads)

    def then(self, inner: "Frame") -> "Frame":
        centre = self.centre + inner.centre @ self.back
        return Frame(centre, self.forward @ inner.forward, inner.back @ self.back, inner.spreads)

    def white(self, points: Floats, kind: DTypeLike = np.float64) -> Floats:
        """Worked out a block at a time, in double precision, and stored as `kind`."""
        white = np.empty((len(points), self.rank), kind)
        for first in range(0, len(points), _BLOCK):
            rows = slice(first, first + _BLOCK)
            white[rows] = ((points[rows] - self.centre) @ self.forward).clip(-_WILD, _WILD)
        return white


def fit(points: Floats) -> Frame:
    """The frame of the mean and covariance of all but far rows."""
    middle = _quantile(points, 0.5)
    shifted = points - middle
    # A column is scaled by its bulk, so that neither its unit nor a wild row can make it look flat.
    sizes = np.abs(shifted)
    scales = np.where((bulk := _quantile(sizes, 0.75)) > 0, bulk, sizes.max(axis=0))
    varies = sizes.max(axis=0) > 1e-15 * np.abs(middle)
    scaled = shifted / np.where(varies, scales, np.inf)
    flat = _FLAT + 1e-15 * np.max(np.abs(middle[varies]) / scales[varies], initial=0)
    lengths = np.linalg.norm(scaled, axis=1)
    weights = 1 / (1 + np.minimum(lengths / (3 * _quantile(lengths, 0.5) or 1), 1e50) ** 4)
    weights = np.maximum(weights, 1 / (1 + len(points) * lengths**2))  # no row is lost entirely
    centre, forward, back = _whiten(scaled, weights, flat)
    for _ in range(_ROUNDS if len(back) else 0):
        kept = taper((scaled - centre) @ forward)
        attempt = _whiten(scaled, kept, flat)
        # Rows that alone give the set one of its dimensions are not outliers.
        if len(attempt[2]) < len(back) or np.abs(kept - weights).max() < 1e-3:
            break
        (centre, forward, back), weights = attempt, kept
    if _quantile(np.linalg.norm((scaled - centre) @ forward, axis=1), 0.75) > 100:
        weights = np.ones(len(points))  # too many rows are far for them to be outliers
        centre, forward, back = _whiten(scaled, weights, flat)
    scales = np.where(varies, scales, 0)
    rotation = np.linalg.svd(back * (scales / (scales.max() or 1)), full_matrices=False)[0]
    white = (scaled - centre) @ (forward @ rotation)
    rotation *= np.where(weights @ white**3 < 0, -1, 1)  # a sign that no row order can change
    forward = forward @ rotation
    return Frame(
        middle + centre * scales,
        forward / np.where(varies, scales, np.inf)[:, None],
        rotation.T @ back * scales,
    )


def principal(points: Floats) -> Frame:
    """As `fit`, for many columns: one eigendecomposition, and far rows are drawn in, not dropped.

    With few rows for the columns, all are equally far once white, so no taper could find them.
    """
    sample = points[:: len(points) // _PROBES + 1].astype(np.float64)
    middle = _quantile(sample, 0.5)
    bulk = _quantile(np.abs(sample - middle), 0.75)
    reach = np.maximum(points.max(axis=0) - middle, middle - points.min(axis=0))
    varies = reach > 4 * np.finfo(points.dtype).eps * np.abs(middle)
    sizes = np.where(varies, np.where(bulk > 0, bulk, reach), np.inf)
    # An embedding's columns share a unit, so only those far from the usual size are rescaled.
    usual = _quantile(sizes[varies], 0.5) if varies.any() else 1.0
    scales = sizes / np.clip(sizes / usual, 1 / _UNITS, _UNITS)
    scaled = points - middle.astype(points.dtype)
    scaled /= scales.astype(points.dtype)
    radii = np.sqrt(np.einsum("ij,ij->i", scaled, scaled, dtype=np.float64))
    pulls = np.minimum((_quantile(radii, 0.5) or radii.max() or 1) / (radii + 1e-300), 1)
    centre = pulls.astype(points.dtype) @ scaled / float(pulls.sum())
    scaled -= centre
    scaled *= (pulls / np.sqrt(pulls @ pulls))[:, None]
    spreads, axes = _principal_axes(scaled)
    scales = np.where(varies, scales, 0)
    forward = axes / spreads / np.where(varies, scales, np.inf)[:, None]
    return Frame(middle + centre * scales, forward, (axes * spreads).T * scales, spreads)


def _principal_axes(centred: Floats) -> tuple[Floats, Floats]:
    """Singular values and right vectors, through the smaller Gram matrix."""
    tall = centred if len(centred) >= centred.shape[1] else centred.T
    blocks = (tall[k : k + _BLOCK].astype(np.float64) for k in range(0, len(tall), _BLOCK))
    squares, vectors = np.linalg.eigh(sum(block.T @ block for block in blocks))
    flat = max(1e-14, (30 * np.finfo(centred.dtype).eps) ** 2) * squares[-1]
    real = np.flatnonzero(squares > flat)[::-1][: len(centred) - 1]
    spreads, vectors = np.sqrt(squares[real]), vectors[:, real]
    return spreads, vectors if tall is centred else tall @ vectors / spreads


def _whiten(points: Floats, weights: Floats, flat: float) -> tuple[Floats, Floats, Floats]:
    shares = weights / weights.sum()
    centre = shares @ points
    triangle = np.linalg.qr((points - centre) * np.sqrt(shares)[:, None], mode="r")
    _, spreads, axes = np.linalg.svd(triangle, full_matrices=False)
    real = spreads > max(flat, 1e-14 * spreads[0])
    spreads, axes = spreads[real], axes[real]
    return centre, axes.T / spreads, spreads[:, None] * axes


def taper(white: Floats) -> Floats:
    """Weights that fall from 1 to 0 gradually, so both sets treat a borderline point alike."""
    radii = np.linalg.norm(white, axis=1)
    edge = max(_quantile(radii, 0.75), 1e-100) * (1.3 + 2 / np.sqrt(max(white.shape[1], 1)))
    return np.clip(3 - 2 * radii / edge, 0, 1)


def _quantile(values: Floats, share: float) -> Floats:
    """The nearest in rank, along the first axis. numpy's takes ten times as long on a small set."""
    place = round(share * (len(values) - 1))
    return np.partition(values, place, axis=0)[place]
