"""Weighted pairs of white rows, and the sums from which linear maps are fitted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..checks import Floats
from ..numerics.frame import Frame
from ..numerics.linalg import procrustes
from .frames import Frames


@dataclass(frozen=True, eq=False)
class SoftPairs:
    """What least squares needs to know of the possible partners of each row of X.

    Attributes:
        targets: the weighted mean of each row's possible partners.
        weights: the weight of each row in the fit.
        scatter: the p x p weighted sum of squares of the possible partners about their targets.
        count: the expected number of pairs.
    """

    targets: Floats
    weights: Floats
    scatter: Floats
    count: float


@dataclass(frozen=True, eq=False)
class Moments:
    """The first two moments of paired white rows.

    Attributes:
        x, y: the weighted means of the paired rows of each set.
        xx, xy, yy: the weighted sums of products about those means.
        frames: how the white rows relate to the caller's.
    """

    x: Floats
    y: Floats
    xx: Floats
    xy: Floats
    yy: Floats
    frames: Frames

    @classmethod
    def of(cls, X: Floats, pairs: SoftPairs, frames: Frames) -> Moments:
        """Return the moments of the rows of X and their possible partners."""
        weights = pairs.weights + 1e-100
        x = weights @ X / weights.sum()
        y = weights @ pairs.targets / weights.sum()
        dx = X - x
        dy = pairs.targets - y
        weighted = dx.T * weights
        yy = dy.T * weights @ dy + pairs.scatter
        return cls(x, y, weighted @ dx, weighted @ dy, yy, frames)

    @cached_property
    def rotation(self) -> Floats:
        """The best orthogonal map in the caller's units, by Procrustes analysis."""
        first = self.frames.first
        second = self.frames.second
        mirror = self.frames.mirror
        if first.rank < first.width:
            # A flat set fits its mirror image equally well, so it is mirrored only on demand.
            mirror = bool(mirror)
        sign = {None: 0, False: 1, True: -1}[mirror]
        return procrustes(first.unit_back.T @ self.xy @ second.unit_back, sign)

    @cached_property
    def scale(self) -> float:
        """The ratio of the sets' sizes (Horn 1987). Noise in X does not shrink it."""
        return _size(self.yy, self.frames.second) / _size(self.xx, self.frames.first)

    def offset(self, R: Floats) -> Floats:
        """Return the offset with which R carries one mean to the other, in the caller's units."""
        first = self.frames.first
        second = self.frames.second
        return second.centre + self.y @ second.back - (first.centre + self.x @ first.back) @ R


def _size(scatter: Floats, frame: Frame) -> float:
    """Return the root of the trace that a white scatter matrix has in the caller's units."""
    trace = float(np.vdot(scatter @ frame.unit_back, frame.unit_back))
    return frame.size * np.sqrt(max(trace, 1e-100))
