"""The rows that each pass searches. Random samples of two large sets would share few items."""

from collections.abc import Iterator

import numpy as np

from ...checks import Floats
from ...numerics.linalg import squared_norms
from .sets import EmbeddingSets

PASSES = 3
# The densest regions hold a vocabulary's unused tokens, so rows near this quantile are taken.
_DENSITY_QUANTILE = 0.75


def passes(sets: EmbeddingSets) -> Iterator[tuple[int, EmbeddingSets]]:
    """Yield the effort and the rows of each pass. Sets that are not large are searched whole.

    A large set gives its outermost rows, which suit round sets, the rows whose nearest neighbour
    stands out most, and the rows in fairly dense regions.
    """
    config = sets.config
    if sets.round and sets.more_rows > 2 * config.quick_rows:
        yield 0, _outermost(sets, config.quick_rows)
    for effort, choose in enumerate((_most_distinctive, _outermost, _fairly_dense)):
        yield effort, choose(sets) if sets.large else sets


def _outermost(sets: EmbeddingSets, count: int | None = None) -> EmbeddingSets:
    """Return the rows with the largest white norms."""
    return _highest(sets, squared_norms(sets.X), squared_norms(sets.Y), count)


def _most_distinctive(sets: EmbeddingSets) -> EmbeddingSets:
    """Return the rows whose two nearest neighbours stand out most from the rest."""

    def key(scores: Floats) -> Floats:
        return scores[:, :2].mean(axis=1) - scores[:, -1]

    part = _highest(sets, key(sets.neighbours_x.scores), key(sets.neighbours_y.scores))
    return part.on_own_axes()


def _fairly_dense(sets: EmbeddingSets) -> EmbeddingSets:
    """Return the rows whose mean cosine to their neighbours is high, but not among the highest."""

    def key(scores: Floats) -> Floats:
        quantiles = np.argsort(np.argsort(scores.mean(axis=1))) / len(scores)
        return -np.abs(quantiles - _DENSITY_QUANTILE)

    part = _highest(sets, key(sets.neighbours_x.scores), key(sets.neighbours_y.scores))
    return part.on_own_axes()


def _highest(
    sets: EmbeddingSets, keys_x: Floats, keys_y: Floats, count: int | None = None
) -> EmbeddingSets:
    """Return the rows of each set with the highest keys: `count` of them, or those of a part."""
    count = count or sets.config.part_rows
    return sets.part(np.sort(np.argsort(-keys_x)[:count]), np.sort(np.argsort(-keys_y)[:count]))
