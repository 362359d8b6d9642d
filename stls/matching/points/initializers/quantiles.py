"""Starts on a line, where the order of the rows is all that there is to go by."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...starts import Start
from ..sets import PointSets
from .base import PointInitializer


@dataclass(frozen=True)
class Quantiles(PointInitializer):
    """Fit a straight line to the quantile-quantile plot, each way.

    Attributes:
        trimmed: the share that each pass leaves out at each end, in case of outliers.
        levels: the number of quantiles.
    """

    name = "quantiles"

    trimmed: tuple[float, ...] = (0, 0.1, 0.25)
    levels: int = 33

    def propose(self, sets: PointSets, rng: np.random.Generator, effort: int) -> Iterator[Start]:
        if sets.rank > 1:
            return
        levels = np.linspace(self.trimmed[effort], 1 - self.trimmed[effort], self.levels)
        x = np.quantile(sets.X, levels, axis=0)
        y = np.quantile(sets.Y, levels, axis=0)
        design = np.column_stack([x, np.ones(len(x))])
        for targets in (y, y[::-1]):
            line = np.linalg.lstsq(design, targets)[0]
            yield Start(line[:1], line[1], np.std(targets - design @ line))
