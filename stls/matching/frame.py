"""Centre and whiten a set, so that its units and origin drop out and R is nearly orthogonal."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..checks import Floats

_FLAT = 1e-9
_ROUNDS = 10


@dataclass(frozen=True)
class Frame:
    """`(points - centre) @ forward` is white, and `white @ back + centre` returns it.

    White axes run from the widest of the set's principal axes to the narrowest; flat ones are gone.
    """

    centre: Floats
    forward: Floats
    back: Floats

    @property
    def rank(self) -> int:
        return len(self.back)

    @cached_property
    def lengths(self) -> Floats:
        """Of the white axes in the caller's units, as shares of the longest."""
        lengths = np.linalg.norm(self.back / np.abs(self.back).max(), axis=1)
        return np.maximum(lengths / lengths.max(), 1e-6)

    @property
    def hand(self) -> int:
        """-1 if whitening mirrors the set, 1 if not, and 0 if it is flat."""
        return int(np.linalg.slogdet(self.back)[0]) if self.rank == len(self.centre) else 0

    def leading(self, rank: int) -> "Frame":
        return Frame(self.centre, self.forward[:, :rank], self.back[:rank])


def fit(points: Floats) -> tuple[Frame, Floats]:
    """The frame of the mean and covariance of all but far rows, and the white set."""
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
    frame = Frame(
        middle + centre * scales,
        forward / np.where(varies, scales, np.inf)[:, None],
        rotation.T @ back * scales,
    )
    return frame, (scaled - centre) @ forward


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
