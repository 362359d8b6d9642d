"""Starts for contours: bring each row onto the other curve, and let it slide along that."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ....checks import Floats
from ....numerics.neighbours import nearest
from ...starts import Start
from .. import contours
from ..sets import PointSets
from .base import PointInitializer, spread_rotations, squared_differences

_TANGENT_ROWS = 5
# A slight pull along the tangent keeps one curve from shrinking onto a part of the other. It
# halves at each step.
_FIRST_TANGENT_PULL = 0.3
# A map that shrinks some axis below this has collapsed, and is dropped first.
_COLLAPSED = 0.5


@dataclass(frozen=True)
class PointToTangentICP(PointInitializer):
    """Iterate closest points from many rotations, with distances taken to the tangent.

    Plain closest points would hold an evenly sampled curve at whichever whole step it began near.
    Distances to the tangent do not (Chen and Medioni 1992). The worst quarter of the maps is
    dropped at each step.

    Attributes:
        rotations: how many are tried in the plane, and how many in space.
        probes: how many rows of X are moved.
        steps: the number of steps.
        kept: how many starts are proposed.
        distinct: how far apart they must be, as a sum of squared differences.
    """

    name = "point-to-tangent ICP"
    needs_whole_shape = False

    rotations: tuple[int, int] = (32, 200)
    probes: int = 60
    steps: int = 14
    kept: int = 2
    distinct: float = 0.01

    def propose(self, sets: PointSets, rng: np.random.Generator, effort: int) -> Iterator[Start]:
        if effort or not sets.contour:
            return
        p = sets.rank
        probes = sets.domain.design[rng.permutation(len(sets.X))[: self.probes]]
        tangents = contours.tangents(sets.Y, nearest(sets.Y, sets.Y, _TANGENT_ROWS)[0])
        # Each map has its offset as a last row.
        rotations = spread_rotations(sets, self.rotations[p - 2], rng)
        maps = np.pad(rotations, ((0, 0), (0, 1), (0, 0)))
        for step in range(self.steps):
            maps, misfits = _step(maps, probes, sets.Y, tangents, _FIRST_TANGENT_PULL / 2**step)
            collapsed = np.linalg.svd(maps[:, :p], compute_uv=False)[:, -1] < _COLLAPSED
            best = np.argsort(misfits + collapsed)[: max(3 * len(maps) // 4, 4 * self.kept)]
            maps = maps[best]
            misfits = misfits[best]

        for _ in range(self.kept):
            if len(maps):
                spread = np.sqrt(misfits[0]) + np.median(sets.spacing) / 10
                yield Start(maps[0, :p], maps[0, p], spread)
                others = squared_differences(maps, maps[0]) > self.distinct
                maps = maps[others]
                misfits = misfits[others]


def _step(
    maps: Floats, probes: Floats, Y: Floats, tangents: Floats, tangent_pull: float
) -> tuple[Floats, Floats]:
    """Take one step of robust least squares for each map.

    Returns the new maps, and the mean squared distance to the tangents under the old ones.
    """
    p = Y.shape[1]
    moved = probes @ maps
    rows = nearest(moved.reshape(-1, p), Y, 1)[0].reshape(moved.shape[:2])
    along = tangents[rows]
    across = np.eye(p) - (1 - tangent_pull) * along[..., None] * along[:, :, None]
    residuals = (across @ (Y[rows] - moved)[..., None])[..., 0]
    squares = np.sum(residuals**2, axis=2)
    misfits = squares.mean(axis=1) + 1e-12
    weights = 1 / (1 + squares / (4 * misfits[:, None]))

    # The normal equations have one unknown for each entry of a map.
    size = (p + 1) * p
    outer = (probes[:, :, None] * probes[:, None]).reshape(len(probes), -1)
    gram = outer.T @ (weights[..., None] * across.reshape(*rows.shape, -1))
    gram = gram.reshape(-1, p + 1, p + 1, p, p).transpose(0, 1, 3, 2, 4).reshape(-1, size, size)
    moments = (probes.T @ (weights[..., None] * residuals)).reshape(-1, size, 1)
    changes = np.linalg.solve(gram + 1e-6 * np.eye(size), moments)
    return maps + changes.reshape(maps.shape), misfits
