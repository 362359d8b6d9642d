"""The frames of both sets, which turn a map between white sets into one in the caller's units."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..checks import Floats
from ..numerics.frame import Frame
from ..numerics.linalg import determinant_sign


@dataclass(frozen=True, eq=False)
class Frames:
    """How the white sets relate to the caller's.

    Attributes:
        first, second: the frames of Y1 and of Y2.
        mirror: False if the caller forbids a map that mirrors, True if the caller demands one,
            and None if either will do.
    """

    first: Frame
    second: Frame
    mirror: bool | None = None

    @property
    def equal_widths(self) -> bool:
        """Whether the caller's sets have equally many columns."""
        return self.first.width == self.second.width

    @cached_property
    def unmirrored_sign(self) -> int:
        """The sign of the determinant of a white map that does not mirror, or 0 for flat sets."""
        return self.first.sign * self.second.sign

    @property
    def required_sign(self) -> int:
        """The sign that the determinant of a white map must have, or 0 if either will do."""
        if self.mirror is None:
            return 0
        return -self.unmirrored_sign if self.mirror else self.unmirrored_sign

    def mirrors(self, R: Floats, least_stretch: float) -> bool | None:
        """Return whether a white map mirrors the caller's set.

        The answer is None if the data do not tell. That is so if the sets are flat, or if the map
        shrinks some axis to less than `least_stretch`, so that the axis is mostly noise.
        """
        if not self.unmirrored_sign:
            return None
        if np.linalg.svd(R, compute_uv=False)[-1] < least_stretch:
            return None
        return bool(determinant_sign(R) != self.unmirrored_sign)

    def leading(self, rank: int) -> Frames:
        """Return the frames of the longest `rank` axes of each set."""
        return Frames(self.first.leading(rank), self.second.leading(rank), self.mirror)

    def to_white(self, R: Floats) -> Floats:
        """Return the white form of a linear map that is in the caller's units."""
        return self.first.back @ R @ self.second.forward

    def from_white(self, R: Floats) -> Floats:
        """Return a white linear map in the caller's units. It sends flat axes to zero."""
        return self.first.forward @ R @ self.second.back

    def off_plane(self, R: Floats) -> Floats:
        """Return what to add to a map of flat sets, in the caller's units, to make it invertible.

        Flat data say nothing about the directions off their plane. This carries one set's normals
        to the other's, with the sign that the caller asks for.
        """
        rank = self.first.rank
        if rank == len(R) or not self.equal_widths:
            return np.zeros_like(R)
        _, lengths1, axes1 = np.linalg.svd(self.first.back)
        _, lengths2, axes2 = np.linalg.svd(self.second.back)
        normals = lengths2[0] / lengths1[0] * axes1[rank:].T
        mirrors = determinant_sign(R + normals @ axes2[rank:]) < 0
        if mirrors != bool(self.mirror):
            normals[:, -1] *= -1
        return normals @ axes2[rank:]
