"""A frame: the change of coordinates that makes a set white."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from ..checks import Floats
from .linalg import determinant_sign

# White coordinates are clipped here, so that their powers cannot overflow.
_LARGEST = 1e12
_BLOCK_ROWS = 2048


@dataclass(frozen=True, eq=False)
class Frame:
    """The rows `(points - centre) @ forward` have a mean of zero and a unit covariance.

    `white @ back + centre` returns them. White axes run from the set's longest principal axis to
    its shortest, and flat axes are left out.

    Attributes:
        centre: the mean, of length p.
        forward: the p x rank whitening matrix.
        back: its rank x p inverse.
        spreads: the standard deviation along each axis, if columns were rescaled to find the axes.
    """

    centre: Floats
    forward: Floats
    back: Floats
    spreads: Floats | None = None

    @property
    def rank(self) -> int:
        """The number of white axes."""
        return len(self.back)

    @property
    def width(self) -> int:
        """The number of columns of the set."""
        return len(self.centre)

    @cached_property
    def lengths(self) -> Floats:
        """The length of each axis before whitening, as a share of the longest."""
        lengths = self.spreads
        if lengths is None:
            lengths = np.linalg.norm(self.unit_back, axis=1)
        return np.maximum(lengths / lengths.max(), 1e-6)

    @cached_property
    def size(self) -> float:
        """The largest entry of `back`, which is about the size of the set."""
        return np.abs(self.back).max()

    @cached_property
    def unit_back(self) -> Floats:
        """`back` divided by `size`, so that its products neither overflow nor underflow."""
        return self.back / self.size

    @property
    def sign(self) -> int:
        """The sign of the determinant of the whitening, or 0 if the set is flat."""
        if self.rank != self.width:
            return 0
        return int(determinant_sign(self.back))

    def white(self, points: Floats, dtype: DTypeLike = np.float64) -> Floats:
        """Return the points in white coordinates, which are computed in double precision."""
        white = np.empty((len(points), self.rank), dtype)
        for first in range(0, len(points), _BLOCK_ROWS):
            rows = slice(first, first + _BLOCK_ROWS)
            block = (points[rows] - self.centre) @ self.forward
            white[rows] = block.clip(-_LARGEST, _LARGEST)
        return white

    def leading(self, rank: int) -> Frame:
        """Return the frame of the longest `rank` axes. Any that the set lacks have no length."""
        if rank == self.rank:
            return self
        padding = ((0, max(rank - self.rank, 0)), (0, 0))
        forward = np.pad(self.forward.T[:rank], padding).T
        back = np.pad(self.back[:rank], padding)
        spreads = None if self.spreads is None else self.spreads[:rank]
        return Frame(self.centre, forward, back, spreads)

    def enlarged(self, zoom: float) -> Frame:
        """Return the frame whose white coordinates are `zoom` times these."""
        return Frame(self.centre, self.forward * zoom, self.back / zoom, self.spreads)

    def then(self, inner: Frame) -> Frame:
        """Return the frame that applies this one, and then `inner` to its white rows."""
        centre = self.centre + inner.centre @ self.back
        return Frame(centre, self.forward @ inner.forward, inner.back @ self.back, inner.spreads)
