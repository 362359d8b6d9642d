"""Starts in two or three dimensions, when the noise is larger than the gaps between rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ....checks import Floats
from ...starts import Start
from ..sets import PointSets
from .base import PointInitializer, spread_rotations, squared_differences

# The density is tabulated on this many cells a side, out to this many standard deviations.
_CELLS = 56
_EXTENT = 4.5
# This is added to the density, so that one outlier cannot rule a rotation out.
_FLOOR = 0.05
_LEAST_ROWS = 50


@dataclass(frozen=True)
class KernelCorrelation(PointInitializer):
    """Score rotations by X's smoothed density at the rows of Y (Tsin and Kanade 2004).

        score(Q) = the sum over the outer half of Y of log(density(y Q) + 0.05)

    Attributes:
        rotations: how many are tried in the plane, and how many in space.
        bandwidths: the width of the Gaussian kernel on each pass.
        kept: how many starts are proposed.
        distinct: how far apart they must be, as a sum of squared differences.
    """

    name = "kernel correlation"

    rotations: tuple[int, int] = (180, 3000)
    bandwidths: tuple[float, ...] = (0.3, 0.45, 0.2)
    kept: int = 3
    distinct: float = 0.4

    def propose(self, sets: PointSets, rng: np.random.Generator, effort: int) -> Iterator[Start]:
        if not sets.spatial or sets.large:
            return
        bandwidth = self.bandwidths[effort]
        table = _log_density_table(sets.X[sets.core_x], bandwidth)
        rotations = spread_rotations(sets, self.rotations[sets.rank - 2], rng)
        # Rows near the centre score alike under every rotation.
        Y = sets.Y[sets.core_y]
        Y = Y[np.argsort(-np.linalg.norm(Y, axis=1))[: max(len(Y) // 2, _LEAST_ROWS)]]
        cells = ((Y @ rotations + _EXTENT) * (_CELLS / 2 / _EXTENT)).astype(int)
        places = np.ravel_multi_index(tuple(np.moveaxis(cells, -1, 0)), table.shape, mode="clip")
        rotations = rotations[np.argsort(-table.ravel()[places].sum(axis=1))]
        for _ in range(self.kept):
            yield Start(rotations[0].T, spread=bandwidth)
            rotations = rotations[squared_differences(rotations, rotations[0]) > self.distinct]


def _log_density_table(X: Floats, bandwidth: float) -> Floats:
    """Tabulate the log density. The kernel is a product over axes, so this is a matrix product."""
    centres = (np.arange(_CELLS) + 0.5) * (2 * _EXTENT / _CELLS) - _EXTENT
    first, *rest = np.exp(-(((centres[:, None] - X.T[:, None]) / bandwidth) ** 2) / 2)
    others = rest[0] if len(rest) == 1 else rest[0][:, None] * rest[1]
    return np.log(np.tensordot(first, others, axes=(1, -1)) + _FLOOR)
