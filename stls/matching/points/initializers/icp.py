"""Starts in up to five dimensions, by iterating closest points from many rotations."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ....checks import Floats
from ....jit import reordering_kernel
from ....numerics.linalg import polar
from ....numerics.neighbours import squared_spacing
from ...starts import Start
from ..sets import PointSets
from .base import PointInitializer, spread_rotations

# A fit is sharp if its typical squared distance is this share of the squared spacing.
_SHARP = 0.08
_KNOWN_PAIR_WEIGHT = 3
_LARGEST_INT32 = 0x7FFFFFFF


@dataclass(frozen=True)
class MultiStartICP(PointInitializer):
    """Run ICP (Besl and McKay 1992) from many rotations, and drop the worst fits as they go.

    White sets of one shape differ by a rotation or a mirror. Each step fits an affine map from a
    few rows of Y to their closest rows of X.

    Attributes:
        rotations: how many the first pass tries, in two to five dimensions.
        probes: how many rows of Y are moved.
        steps: the number of steps.
        damping: how firmly each step is held to the last map, in rows.
        survivors: the share of the maps that each step keeps.
        kept: how many starts are proposed.
        distinct: how far apart they must be, as a sum of squared differences.
    """

    name = "multi-start ICP"

    rotations: tuple[int, ...] = (48, 400, 1000, 2000)
    probes: int = 64
    steps: int = 10
    damping: float = 1.5
    survivors: float = 0.6
    kept: int = 3
    distinct: float = 0.1

    def propose(self, sets: PointSets, rng: np.random.Generator, effort: int) -> Iterator[Start]:
        p = sets.rank
        # This is slow, so it leaves one pass to whichever source is quicker in these dimensions.
        skipped_pass = 1 if sets.spatial else 0
        if not 0 <= p - 2 < len(self.rotations) or effort == skipped_pass or sets.large:
            return
        maps = _first_maps(sets, self.rotations[p - 2] * (1 + effort) ** 2, rng)
        probes = self._probes(sets.Y[sets.core_y], rng, outer=effort == 0)
        columns = np.ascontiguousarray(np.clip(sets.X.T, -1e9, 1e9), np.float32)
        spacing = squared_spacing(sets.X, 3)
        ridge = self.damping * len(probes) / self.probes * np.eye(p + 1)
        for _ in range(self.steps):
            grams, moments, scores, typical = _closest_points(maps, probes, columns, spacing)
            best = np.argsort(scores)[: max(int(len(maps) * self.survivors), 8 * self.kept)]
            maps = np.linalg.solve(grams[best] + ridge, moments[best] + ridge @ maps[best])

        taken: list[Floats] = []
        for M, square, score in zip(maps, typical[best], scores[best], strict=True):
            # In two or three dimensions, later passes leave broad fits to kernel correlation.
            too_broad = effort > 0 and sets.spatial and score > _SHARP ** len(probes)
            if len(taken) == self.kept or too_broad:
                return
            collapsed = np.linalg.svd(M[:p], compute_uv=False)[-1] <= 1e-9
            if not collapsed and all(np.sum((M - other) ** 2) > self.distinct for other in taken):
                taken.append(M)
                R = np.linalg.inv(M[:p])
                yield Start(R, -M[p] @ R, 2 * np.sqrt(square / p) + 1e-3)

    def _probes(self, Y: Floats, rng: np.random.Generator, outer: bool) -> Floats:
        """Draw rows, and append a 1 to each. Outer rows stand apart, but outliers are outer too."""
        squares = np.sum(Y**2, axis=1) / Y.shape[1]
        if outer:
            odds = np.minimum(squares, 2) ** 2 + 0.05
        else:
            odds = np.where(squares < 3, squares, 0) + 0.2
        rows = rng.choice(len(Y), min(self.probes, len(Y)), replace=False, p=odds / odds.sum())
        return np.column_stack([Y[rows], np.ones(len(rows))])


def _first_maps(sets: PointSets, count: int, rng: np.random.Generator) -> Floats:
    """Return maps from Y to X, with offsets as their last rows. A third lean on the known pairs."""
    rotations = spread_rotations(sets, count, rng)
    if len(sets.known_x):
        rotations[::3] = polar(rotations[::3] + _KNOWN_PAIR_WEIGHT * sets.known_y.T @ sets.known_x)
    return np.concatenate([rotations, np.zeros((count, 1, sets.rank))], axis=1)


@reordering_kernel
def _closest_points(
    maps: Floats, probes: Floats, columns: NDArray[np.float32], spacing: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Pair the mapped probes with their closest points, under each map.

    Args:
        maps: the maps, with their offsets as last rows.
        probes: rows of Y, with a 1 appended.
        columns: the transpose of X.
        spacing: the squared spacing at each row of X.

    Returns:
        For each map: the two sides of the normal equations of a robust fit, a score that is low
        when rows meet, and the typical squared distance between them.
    """
    p, n = columns.shape
    count = len(probes)
    grams = np.zeros((len(maps), p + 1, p + 1))
    moments = np.zeros((len(maps), p + 1, p))
    scores = np.empty(len(maps))
    typical = np.empty(len(maps))
    squares = np.empty(n, np.float32)
    closest_squares = np.empty(count)
    partners = np.empty(count, np.int64)
    bits = squares.view(np.int32)
    for m in range(len(maps)):
        product = 1.0
        fourth_roots = 0.0
        for i in range(count):
            for d in range(p):
                x = np.float32(0)
                for e in range(p + 1):
                    x += np.float32(probes[i, e] * maps[m, e, d])
                for j in range(n):
                    squares[j] = (squares[j] if d else np.float32(0)) + (x - columns[d, j]) ** 2
            # The least is found among the bit patterns, because a float minimum does not vectorise.
            least = np.int32(_LARGEST_INT32)
            for j in range(n):
                least = min(least, bits[j])
            partner = np.int32(n)
            for j in range(n):
                partner = min(partner, np.int32(j) if bits[j] == least else np.int32(n))
            partners[i] = partner
            closest_squares[i] = squares[partners[i]]
            product *= 0.01 + min(closest_squares[i] / spacing[partners[i]], 2.0)
            fourth_roots += np.sqrt(np.sqrt(closest_squares[i]))
        scores[m] = product
        typical[m] = (fourth_roots / count) ** 4 + 1e-12
        for i in range(count):
            # This is the weight of the Geman-McClure loss.
            weight = 1 / (1 + closest_squares[i] / (4 * typical[m])) ** 2
            for e in range(p + 1):
                for d in range(p + 1):
                    grams[m, e, d] += weight * probes[i, e] * probes[i, d]
                for d in range(p):
                    moments[m, e, d] += weight * probes[i, e] * columns[d, partners[i]]
    return grams, moments, scores, typical
