"""The search: draw starts and refine them until one map is clear, and then look for its rivals."""

from collections.abc import Sequence

import numpy as np

from ..ranking import sort_key
from ..request import Request
from ..starts import Source, Start
from .candidate import PointCandidate
from .guess import refine_near
from .last_resort import last_resort
from .ranking import PointRanking
from .rivals import challenge
from .sets import PointSets
from .subsamples import subsamples

# The maps that are carried from each number of axes to the next.
_BEAM = 3
# An axis with less than this share of the longest one's length may be far noisier once white.
_SHORT_AXIS = 1 / 3


def search(sets: PointSets, request: Request, rng: np.random.Generator) -> list[PointCandidate]:
    """Return the candidates, the best first. If the sets are crowded, they are about a part."""
    whole = PointRanking(sets)
    if sets.guessed is not None:
        refine_near(whole, sets.guessed, rng)
    near_guess = list(whole.candidates)
    rankings = [PointRanking(part) for part in subsamples(sets, rng)]
    # Subsamples of a small overlap share few rows, so a guess that works puts the whole first.
    rankings.insert(0 if whole.can_stop(0) else 1, whole)
    ranking = _run_passes(rankings, request, rng)
    if ranking is not whole:
        # Only all rows together can tell a pattern's symmetries apart.
        starts = [each.start_on(sets) for each in ranking.contenders]
        whole.consider(starts, "the maps of a subsample")
        if whole.succeeded:
            ranking = whole
            ranking.draw(request.starts, rng, 0)
    request.progress("looking for rival maps")
    challenge(ranking, rng)
    if not ranking.succeeded:
        ranking = last_resort(ranking, sets, near_guess, request.starts, rng)
    return ranking.candidates


def _run_passes(
    rankings: list[PointRanking], request: Request, rng: np.random.Generator
) -> PointRanking:
    """Let each pass try each ranking. Returns the first that can stop, or else the best."""
    passes = rankings[0].sets.config.passes
    for effort in range(passes):
        request.progress(f"searching, pass {effort + 1} of at most {passes}")
        for ranking in rankings:
            ranking.draw(request.starts, rng, effort)
            if effort and has_noisy_axes(ranking.sets) and not ranking.can_stop(effort):
                starts = _by_leading_axes(ranking.sets, request.starts, rng, effort - 1)
                ranking.consider(starts, "the maps of the leading axes")
                ranking.settle()
            if ranking.can_stop(effort):
                return ranking
    found = [each for each in rankings if each.candidates]
    return max(found, key=lambda each: sort_key(each.best), default=rankings[0])


def has_noisy_axes(sets: PointSets) -> bool:
    """Whether some white axes may be far noisier than others."""
    shortest = min(sets.frames.first.lengths.min(), sets.frames.second.lengths.min())
    return not sets.large and (sets.rank > 3 or bool(shortest < _SHORT_AXIS))


def _by_leading_axes(
    sets: PointSets, sources: Sequence[Source], rng: np.random.Generator, effort: int
) -> list[Start]:
    """Match the longest axis first, and then half as many axes again at a time.

    Short axes may be mostly noise. On some of the axes, only an affine map means anything.
    """
    beam: list[PointCandidate] = []
    axes = 1
    while axes < sets.rank:
        ranking = PointRanking(sets.leading(axes))
        ranking.consider([_padded(each, axes) for each in beam], "the maps of fewer axes")
        if not ranking.can_stop(0):
            ranking.draw(sources, rng, effort)
        beam = ranking.candidates[:_BEAM]
        axes += max(1, axes // 2)
    return [_padded(each, sets.rank) for each in beam]


def _padded(candidate: PointCandidate, axes: int) -> Start:
    """Return the candidate's map as a start on more axes, which says nothing of the new ones."""
    old = slice(candidate.sets.rank)
    R = np.zeros((axes, axes))
    R[old, old] = candidate.affine.R
    offset = np.zeros(axes)
    offset[old] = candidate.affine.offset
    covariance = np.eye(axes)
    covariance[old, old] = candidate.noise.covariance
    return Start(R, offset, covariance)
