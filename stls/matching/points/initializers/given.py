"""Starts that the caller gives: by known pairs, or by leaving the axes much as they were."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ....checks import Floats
from ....numerics.linalg import determinant_sign, polar, procrustes
from ...starts import Start
from ..sets import PointSets
from .base import PointInitializer


class Identity(PointInitializer):
    """Leave the caller's axes as they are, for sets that have barely moved."""

    name = "identity"

    def propose(self, sets: PointSets, rng: np.random.Generator, effort: int) -> Iterator[Start]:
        frames = sets.frames
        if effort == 0 and frames.equal_widths:
            yield Start(polar(frames.first.back @ frames.second.forward))


@dataclass(frozen=True)
class KnownPairs(PointInitializer):
    """Fit maps to the known pairs, if there are at least as many as axes.

    The maps are the rotation about the sets' centres, a similarity and its mirror image, and the
    affine map.

    Attributes:
        spreads: the errors with which each map is tried.
        local_rows: how many rows around the first known pair make a local start.
        local_spread: the error of that start, as a share of the rows' spacing.
    """

    name = "known pairs"
    needs_whole_shape = False

    spreads: tuple[float, ...] = (0.03, 0.15)
    local_rows: int = 20
    local_spread: float = 0.1

    def propose(self, sets: PointSets, rng: np.random.Generator, effort: int) -> Iterator[Start]:
        x = sets.known_x
        y = sets.known_y
        if effort or len(x) < sets.rank:
            return
        yield Start(polar(x.T @ y))
        dx = x - x.mean(axis=0)
        dy = y - y.mean(axis=0)
        maps = _similarities(sets, dx, dy) if sets.spatial and dx.any() else []
        if len(x) > sets.rank:
            maps.append(np.linalg.lstsq(dx, dy)[0])
        for R in maps:
            if sets.spatial:
                yield self._local_start(sets, R)
            for spread in self.spreads:
                yield Start(R, y.mean(axis=0) - x.mean(axis=0) @ R, spread)

    def _local_start(self, sets: PointSets, R: Floats) -> Start:
        """Return the map near the first known pair, since a few pairs say little about far rows."""
        x = sets.known_x[0]
        rows = np.argsort(np.sum((sets.X - x) ** 2, axis=1))[: self.local_rows]
        error = self.local_spread * np.median(sets.spacing[rows])
        spread = error * np.linalg.norm(R) / np.sqrt(sets.rank)
        return Start(R, sets.known_y[0] - x @ R, spread, rows)


def _similarities(sets: PointSets, dx: Floats, dy: Floats) -> list[Floats]:
    """Return the white form of the best similarity for centred pairs, and of its mirror image."""
    lengths_x = sets.frames.first.lengths
    lengths_y = sets.frames.second.lengths
    moment = (dx * lengths_x).T @ (dy * lengths_y)
    scale = np.linalg.norm(dy * lengths_y) / np.linalg.norm(dx * lengths_x)
    best = polar(moment)
    mirrored = procrustes(moment, -determinant_sign(best))
    return [scale * lengths_x[:, None] * Q / lengths_y for Q in (best, mirrored)]
