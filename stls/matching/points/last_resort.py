"""What to return when no map beats chance.

The evidence is then a poor guide to the map that gets most rows right. Against Y's own density a
shape earns nothing, so a map of a few rows loses least. The caller's guess is better, and failing
that, the map that lines up the two shapes.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..candidate import CONVINCING
from ..selection import lead
from ..starts import Source
from .both_ways import in_both_directions
from .candidate import PointCandidate
from .e_step import e_step
from .guess import as_given, refine_near
from .ranking import PointRanking
from .rivals import challenge
from .sets import PointSets


def last_resort(
    failed: PointRanking,
    sets: PointSets,
    near_guess: list[PointCandidate],
    sources: Sequence[Source],
    rng: np.random.Generator,
) -> PointRanking:
    """Return a ranking whose best is the likeliest to get rows right.

    Args:
        failed: the result of the search.
        sets: the whole sets.
        near_guess: the candidates that the caller's guess led to, if there is one.
        sources: the sources of starts.
        rng: for those sources.
    """
    ranking = PointRanking(sets)
    if sets.guessed is not None:
        # With nothing to hold it, EM may have drifted far from the guess.
        kept = [each for each in near_guess if each.near_guess and each.evidence > CONVINCING]
        ranking.candidates = kept or [as_given(sets, sets.guessed)]
        if ranking.succeeded:
            challenge(ranking, rng)
        return ranking

    by_shape = _by_shape(sets, sources, rng)
    if by_shape is None:
        return failed
    ranking.add(by_shape)
    refine_near(ranking, by_shape.estimate.fitted, rng)
    if not ranking.succeeded:
        ranking.candidates = [by_shape]
    if ranking.succeeded:
        challenge(ranking, rng)
        return ranking
    if failed.candidates and failed.best.evidence > CONVINCING:
        return failed
    return ranking


def _by_shape(
    sets: PointSets, sources: Sequence[Source], rng: np.random.Generator
) -> PointCandidate | None:
    """Return the map that is best against a normal background, with its true evidence."""
    shapes = PointRanking(replace(sets, by_shape=True))
    if sets.large or not sets.spatial or np.array_equal(shapes.sets.log_density, sets.log_density):
        return None
    shapes.draw(sources, rng, 0)
    if not shapes.candidates:
        return None
    # Shapes tell a mirror image apart far less well than rows do, and most sets are not mirrored.
    best = shapes.best
    close = [each for each in shapes.candidates if lead(best, each) < 1 and not each.mirrored]
    chosen = close[0] if close and sets.frames.mirror is None else best
    return in_both_directions(e_step(sets, chosen.estimate, chosen.noise, chosen))
