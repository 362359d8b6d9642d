"""The two sets as every stage sees them, with what is worth computing only once."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull

from ..assignment.sparse import distinct
from ..checks import Floats, Pairing
from . import contours, frame, margins, neighbours, splines
from .settings import SETTINGS
from .similarity import Best, Singles, profile, view, within

# The nearest-neighbour density overstates its own likelihood by about this many nats a row.
_OPTIMISM = 0.07


@dataclass(frozen=True, eq=False)
class Sets:
    """The white sets, X from Y1 and Y from Y2, each in order of its first column.

    Attributes:
        known_x, known_y: the white rows of the pairs known in advance.
        held_out: the rows of X that judge a map between wide sets, and are not fitted.
        first, second: the frames, which know the caller's lengths and handedness.
        family, mirror: what the caller allows.
        zoom: how far all rows were enlarged, if these are a part of the sets.
        wide: whether the axes are many, or more than the rows can fix a map on.
    """

    X: Floats
    Y: Floats
    known_x: Floats
    known_y: Floats
    held_out: NDArray[np.bool_]
    first: frame.Frame
    second: frame.Frame
    family: str = "auto"
    mirror: bool | None = None
    zoom: float = 1
    wide: bool = False

    @property
    def rank(self) -> int:
        return self.X.shape[1]

    @property
    def square(self) -> bool:
        """Whether the caller's sets have one width."""
        return len(self.first.centre) == len(self.second.centre)

    @property
    def spatial(self) -> bool:
        """Whether rows have true neighbourhoods, so that a map can be found locally and grown."""
        return self.rank in (2, 3)

    @property
    def part_rows(self) -> int:
        return SETTINGS.wide_part_rows if self.wide else SETTINGS.part_rows

    @property
    def even(self) -> bool:
        """Whether the axes are so alike in length that the widest of two sets need not agree."""
        for n, own in ((len(self.X), self.first.lengths), (len(self.Y), self.second.lengths)):
            by_chance = 1 + np.sqrt(len(own) / n)  # Marchenko and Pastur (1967)
            if own[len(own) // 50] < 1.2 * by_chance * own[len(own) // 2]:
                return True
        return False

    @property
    def large(self) -> bool:
        """Whether there are too many rows to weigh all pairs of them."""
        return max(len(self.X), len(self.Y)) > 1.5 * self.part_rows

    def crowded(self, variance: float) -> bool:
        """Whether at this noise the rows are too many, with too many candidates each, for EM."""
        if not self.large or self.rank > 3:
            return self.large
        volume = (2 * np.pi * variance) ** (self.rank / 2)
        return bool(len(self.Y) * np.exp(self.log_density.mean()) * volume > 1)

    @cached_property
    def unmirrored(self) -> int:
        """The sign of the determinant of a white map that does not mirror; 0 for flat sets."""
        return self.first.hand * self.second.hand

    @property
    def hand(self) -> int:
        """The sign that the caller asks for, or 0."""
        return 0 if self.mirror is None else (-1 if self.mirror else 1) * self.unmirrored

    @cached_property
    def cores(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """The rows of X and of Y that are not far from the rest."""
        return frame.taper(self.X) > 0, frame.taper(self.Y) > 0

    @cached_property
    def log_density(self) -> Floats:
        """The null model at each row of Y: normal, uniform or by neighbours, whichever is best."""
        n, p = self.Y.shape
        best = -(np.sum(self.Y**2, axis=1) + p * np.log(2 * np.pi)) / 2
        if self.spatial and n > 4 * p:
            hull = ConvexHull(self.Y, qhull_options="QJ")
            # A sample's hull lacks about the share that its vertices are of the rows (Efron 1965).
            uniform = -np.log(hull.volume + 1e-100) - len(hull.vertices) / n
            best = np.full(n, uniform) if uniform > best.mean() else best
        local = neighbours.log_density(self.Y) - _OPTIMISM
        return local if local.mean() > best.mean() + _OPTIMISM else best

    @cached_property
    def spacing(self) -> Floats:
        """About the distance between rows, at each row of X."""
        return np.sqrt(neighbours.gaps(self.X, 3))

    @cached_property
    def patches(self) -> Pairing:
        """Each row of X, and its nearest others."""
        return neighbours.nearest(self.X, self.X, SETTINGS.patch)[0]

    @cached_property
    def contour(self) -> bool:
        """Whether the rows of X lie along curves."""
        return self.spatial and contours.is_contour(self.X, self.patches)

    @cached_property
    def design(self) -> Floats:
        """X in homogeneous coordinates."""
        return np.column_stack([self.X, np.ones(len(self.X))])

    @cached_property
    def spline(self) -> splines.Basis:
        return splines.basis(self.X)

    @cached_property
    def hull(self) -> tuple[Floats, Floats, Floats]:
        """Directions that approximate a convex hull, Y's rows along each, and the core's reach."""
        directions = _directions(self.rank)
        along = directions @ self.Y.T
        return directions, along, along[:, self.cores[1]].max(axis=1)

    @cached_property
    def views(self) -> tuple[Singles, Singles]:
        return self.viewed(self.X, self.first), self.viewed(self.Y, self.second)

    @staticmethod
    def viewed(white: Floats, own: frame.Frame) -> Singles:
        """As wide sets are scored."""
        return view(white, own, SETTINGS.scored_axes, SETTINGS.scored_power)

    @cached_property
    def alike(self) -> tuple[Best, Best]:
        """Each row's most alike within its own set. Scores weigh axes as if none were whitened."""
        sides = (self.X, self.first), (self.Y, self.second)
        x, y = (view(rows, own, SETTINGS.scored_axes, 1) for rows, own in sides)
        return within(x, 16), within(y, 16)

    @cached_property
    def profiles(self) -> Callable[[int, float], list[Floats]]:
        """Of the rows of X and of Y, in the view with these axes and this power."""
        sides = (self.X, self.first), (self.Y, self.second)
        return cache(lambda axes, power: [profile(view(*side, axes, power)) for side in sides])

    @cached_property
    def copies(self) -> Pairing:
        """How many rows of X are the same as each."""
        labels = distinct(self.X).labels
        return np.bincount(labels)[labels]

    @cached_property
    def decoys(self) -> Floats:
        return np.concatenate([margins.assign(each).margins[0] for each in self.alike])

    @cached_property
    def known_rows(self) -> Pairing:
        """The rows of X and of Y of the known pairs that these sets hold."""
        sides = (self.X, self.known_x), (self.Y, self.known_y)
        rows = np.array([np.searchsorted(A[:-1, 0], known[:, 0]) for A, known in sides])
        held = [(A[own] == known).all(axis=1) for own, (A, known) in zip(rows, sides, strict=True)]
        return rows[:, held[0] & held[1]]

    def thinned(self) -> "Sets":
        """Without the repeats that could pair with each other, since they are no further evidence.

        Both sets drop as many as the one with fewer has. The rest may come from rounding.
        """
        labels = [distinct(points).labels for points in (self.X, self.Y)]
        dropped = min(len(own) - own.max() - 1 for own in labels)
        if dropped == 0:
            return self
        rows = []
        for own in labels:
            repeats = np.delete(np.arange(len(own)), np.unique(own, return_index=True)[1])
            evenly = repeats[np.arange(dropped) * len(repeats) // dropped]
            rows.append(np.delete(np.arange(len(own)), evenly))
        return self.part(rows[0], rows[1])

    def part(self, rows_x: Pairing, rows_y: Pairing, zoom: float = 1) -> "Sets":
        """Some rows, in order, and enlarged. Wild ones are clipped, since they may now be many."""
        X, Y = (np.clip(zoom * rows, -1e6, 1e6) for rows in (self.X[rows_x], self.Y[rows_y]))
        known_x, known_y = zoom * self.known_x, zoom * self.known_y
        rows = X, Y, known_x, known_y, self.held_out[rows_x]
        allowed = self.family, self.mirror
        return Sets(*rows, self.first, self.second, *allowed, zoom * self.zoom, self.wide)

    def reframed(self) -> "Sets":
        """In its own principal axes, which for a part may be far from the whole's."""
        sides = (self.X, self.known_x, self.first), (self.Y, self.known_y, self.second)
        inner = [own.within(rows) for rows, _, own in sides]
        inner = [each.leading(min(inner[0].rank, inner[1].rank)) for each in inner]
        if inner[0].rank == 0:
            return self
        (X, known_x, first), (Y, known_y, second) = (
            (new.white(rows, rows.dtype), new.white(known, rows.dtype), own.then(new))
            for (rows, known, own), new in zip(sides, inner, strict=True)
        )
        return replace(self, X=X, Y=Y, known_x=known_x, known_y=known_y, first=first, second=second)

    def carried(self, R: Floats, other: "Sets") -> Floats:
        """The other sets' white map, in the frames of these."""
        if other.first is self.first:
            return R
        return self.first.back @ other.first.forward @ R @ (other.second.back @ self.second.forward)

    def leading(self, rank: int) -> "Sets":
        """The widest axes alone, on which only an affine map means anything."""
        parts = self.X, self.Y, self.known_x, self.known_y
        X, Y, known_x, known_y = (np.ascontiguousarray(part[:, :rank]) for part in parts)
        frames = self.first.leading(rank), self.second.leading(rank)
        return Sets(X, Y, known_x, known_y, self.held_out, *frames, "affine", None, self.zoom)


@cache
def _directions(p: int) -> Floats:
    """16 in the plane and 26 in space. In more axes nearly every row is on the hull, so none."""
    if p > 3:
        return np.zeros((0, p))
    vectors = np.array(list(product(range(-2, 3) if p == 2 else range(-1, 2), repeat=p)))
    vectors = vectors[np.gcd.reduce(np.abs(vectors), axis=1) == 1]
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
