"""Centre and whiten a set, so that its units and origin drop out and R is nearly orthogonal."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..checks import Floats

_FLAT = 1e-9
_ROUNDS = 10


@dataclass(frozen=True)
class Frame:
    """`forward` takes the centred points to `white`, and `back` returns them.

    White axes run from the widest of the set's principal axes to the narrowest; flat ones are gone.
    `core` marks the rows that are not far from the rest.
    """

    white: Floats
    forward: Floats
    back: Floats
    core: NDArray[np.bool_]

    @property
    def rank(self) -> int:
        return len(self.back)

    def leading(self, rank: int) -> "Frame":
        white = np.ascontiguousarray(self.white[:, :rank])
        return Frame(white, self.forward[:, :rank], self.back[:rank], self.core)


def fit(points: Floats) -> Frame:
    """The frame of the set's mean and covariance, leaving out rows that are far from the rest."""
    middle = np.median(points, axis=0)
    shifted = points - middle
    # A column is scaled by its bulk, so that neither its unit nor a wild row can make it look flat.
    sizes = np.abs(shifted)
    scales = np.where((bulk := np.quantile(sizes, 0.75, axis=0)) > 0, bulk, sizes.max(axis=0))
    varies = sizes.max(axis=0) > 1e-15 * np.abs(middle)
    scaled = shifted / np.where(varies, scales, np.inf)
    flat = _FLAT + 1e-15 * np.max(np.abs(middle[varies]) / scales[varies], initial=0)
    lengths = np.linalg.norm(scaled, axis=1)
    weights = 1 / (1 + (lengths / (3 * np.median(lengths) or 1)) ** 4)
    weights = np.maximum(weights, 1 / (1 + len(points) * lengths**2))  # no row is lost entirely
    centre, forward, back = _whiten(scaled, weights, flat)
    for _ in range(_ROUNDS if len(back) else 0):
        kept = _taper((scaled - centre) @ forward)
        attempt = _whiten(scaled, kept, flat)
        # Rows that alone give the set one of its dimensions are not strays.
        if len(attempt[2]) < len(back) or np.abs(kept - weights).max() < 1e-3:
            break
        (centre, forward, back), weights = attempt, kept
    if np.quantile(np.linalg.norm((scaled - centre) @ forward, axis=1), 0.75) > 100:
        weights = np.ones(len(points))  # too many rows are far for them to be strays
        centre, forward, back = _whiten(scaled, weights, flat)
    scales = np.where(varies, scales, 0)
    turn = np.linalg.svd(back * (scales / (scales.max() or 1)), full_matrices=False)[0]
    white = (scaled - centre) @ (forward @ turn)
    turn *= np.where(weights @ white**3 < 0, -1, 1)  # a sign that no row order can change
    forward = forward @ turn
    return Frame(
        (scaled - centre) @ forward,
        forward / np.where(varies, scales, np.inf)[:, None],
        turn.T @ back * scales,
        _taper(white) > 0,
    )


def _whiten(points: Floats, weights: Floats, flat: float) -> tuple[Floats, Floats, Floats]:
    shares = weights / weights.sum()
    centre = shares @ points
    triangle = np.linalg.qr((points - centre) * np.sqrt(shares)[:, None], mode="r")
    _, spreads, axes = np.linalg.svd(triangle, full_matrices=False)
    real = spreads > max(flat, 1e-14 * spreads[0])
    spreads, axes = spreads[real], axes[real]
    return centre, axes.T / spreads, spreads[:, None] * axes


def _taper(white: Floats) -> Floats:
    """Weights that fall from 1 to 0 gradually, so both sets treat a borderline point alike."""
    radii = np.linalg.norm(white, axis=1)
    edge = max(np.quantile(radii, 0.75), 1e-100) * (1.3 + 2 / np.sqrt(max(white.shape[1], 1)))
    return np.clip(3 - 2 * radii / edge, 0, 1)
