"""Starts on a line, where order is all: the straight fit to a quantile-quantile plot, each way."""

from collections.abc import Iterator

import numpy as np

from ..hypothesis import Start
from ..sets import Sets

_TRIMMED = (0, 0.1, 0.25)  # from each end, by effort, in case of outliers


def quantiles(sets: Sets, rng: np.random.Generator, effort: int) -> Iterator[Start]:
    if sets.rank > 1:
        return
    levels = np.linspace(_TRIMMED[effort], 1 - _TRIMMED[effort], 33)
    x, y = (np.quantile(points, levels, axis=0) for points in (sets.X, sets.Y))
    design = np.column_stack([x, np.ones(len(x))])
    for targets in (y, y[::-1]):
        line = np.linalg.lstsq(design, targets)[0]
        yield Start(line[:1], line[1], np.std(targets - design @ line))
