"""The gnomonic projection of the sky, and maps that pass through it."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, as_points
from ..errors import InputError
from .map import Map

# The projection stretches lengths fourfold at this angle from its centre, and without bound at 90.
MAX_RADIUS = 60


class SkyError(InputError):
    """A set cannot be taken as a field on the sky."""


@dataclass(frozen=True)
class TangentPlane:
    """The plane that touches the sky at one point, as in the TAN projection of FITS.

    A direction v has the coordinates `(v . east, v . north) / (v . centre)`, times 180 / pi. Near
    the centre, these are degrees on the sky.

    Attributes:
        ra, dec: the centre, in degrees.
        least_ra: RA is given in the 360 degrees that begin here.
    """

    ra: float
    dec: float
    least_ra: float = 0.0

    @classmethod
    def about(cls, positions: Floats, name: str) -> TangentPlane:
        """Return the plane at the mean direction of a set, which must be narrow enough for it."""
        vectors = _vectors(positions)
        # An RA that the caller writes as -0.1 should not come back as 359.9.
        least_ra = -180.0 if (positions[:, 0] < 0).any() else 0.0
        ra, dec = _positions(vectors.sum(axis=0, keepdims=True), least_ra)[0]
        plane = cls(float(ra), float(dec), least_ra)
        angles = np.degrees(np.arccos(np.clip(vectors @ plane._axes[2], -1, 1)))
        if (angles > MAX_RADIUS).any():
            raise SkyError(
                f"{name} is too wide to project: row {angles.argmax()} lies {angles.max():.0f}"
                f" degrees from its centre, and the limit is {MAX_RADIUS}; cut out the field that"
                " both sets cover"
            )
        return plane

    def project(self, positions: Floats, name: str) -> Floats:
        """Return the place in the plane of each RA and Dec."""
        local = _vectors(positions) @ self._axes.T
        behind = np.flatnonzero(local[:, 2] <= 0)
        if len(behind):
            raise InputError(
                f"row {behind[0]} of {name} lies 90 degrees or more from the centre of the field,"
                f" which is at RA {self.ra:.4f}, Dec {self.dec:.4f}"
            )
        return np.degrees(local[:, :2] / local[:, 2:])

    def deproject(self, points: Floats) -> Floats:
        """Return the RA and Dec of each place in the plane."""
        local = np.column_stack([np.radians(points), np.ones(len(points))])
        return _positions(local @ self._axes, self.least_ra)

    @property
    def _axes(self) -> Floats:
        """The unit vectors to the east, to the north and to the centre, as rows."""
        return _vectors(
            np.array([[self.ra + 90, 0], [self.ra, self.dec + 90], [self.ra, self.dec]])
        )


@dataclass(frozen=True, eq=False)
class SkyMap(Map):
    """A map that takes or gives RA and Dec. Its `matrix` and `warp` act on tangent planes.

    Attributes:
        planar: the map between the planes.
        first, second: the tangent plane of each side, or None if that side is not on the sky.
    """

    planar: Map = field(kw_only=True)
    first: TangentPlane | None = field(kw_only=True)
    second: TangentPlane | None = field(kw_only=True)

    def __call__(self, points: ArrayLike) -> Floats:
        """Return the image of each row, as float64: float32 holds an RA only to 0.1 arcseconds."""
        if self.first:
            flat = self.first.project(as_positions(points, "points"), "points")
        else:
            flat = as_points(points, "points")
        moved = self.planar(flat)
        return self.second.deproject(moved) if self.second else moved

    def inverse(self) -> Map:
        """Return the map that carries rows back."""
        return through_planes(self.planar.inverse(), self.second, self.first)


def through_planes(planar: Map, first: TangentPlane | None, second: TangentPlane | None) -> Map:
    """Return the map that takes and gives RA and Dec on each side that has a tangent plane."""
    if not (first or second):
        return planar
    return SkyMap(
        planar.family, planar.matrix, planar.warp, planar=planar, first=first, second=second
    )


def as_positions(values: ArrayLike, name: str) -> Floats:
    """Return rows of RA and Dec in degrees, or say why these are not such rows."""
    positions = as_points(values, name)
    width = positions.shape[1]
    if width != 2:
        raise SkyError(f"{name} must have 2 columns, RA and Dec in degrees, not {width}")
    beyond = np.flatnonzero(np.abs(positions[:, 1]) > 90)
    if len(beyond):
        raise SkyError(
            f"{name} has a Dec of {positions[beyond[0], 1]:g} in row {beyond[0]}, outside -90 to"
            " 90: the columns must be RA, then Dec, in degrees"
        )
    return positions


def _vectors(positions: Floats) -> Floats:
    """Return the unit vector of each RA and Dec."""
    ra, dec = np.radians(positions).T
    return np.column_stack([np.cos(dec) * np.cos(ra), np.cos(dec) * np.sin(ra), np.sin(dec)])


def _positions(vectors: Floats, least_ra: float) -> Floats:
    """Return the RA and Dec of vectors of any length."""
    x, y, z = vectors.T
    ra = np.degrees(np.arctan2(y, x))
    dec = np.degrees(np.arctan2(z, np.hypot(x, y)))
    return np.column_stack([np.where(ra < least_ra, ra + 360, ra), dec])
