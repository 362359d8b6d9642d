"""The search: draw starts and refine them until one map is clear, and then look for its rivals."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...checks import Floats
from ..candidate import CONVINCING
from ..ranking import sort_key
from ..request import Request
from ..selection import lead
from ..starts import Source, Start
from .candidate import PointCandidate
from .e_step import e_step
from .guess import starts_near_guess
from .ranking import PointRanking
from .rivals import RIVALS
from .sets import PointSets
from .subsamples import subsamples
from .twins import exact_twin

# The maps that are carried from each number of axes to the next.
_BEAM = 3
# An axis with less than this share of the longest one's length may be far noisier once white.
_SHORT_AXIS = 1 / 3


def search(sets: PointSets, request: Request, rng: np.random.Generator) -> list[PointCandidate]:
    """Return the candidates, the best first. If the sets are crowded, they are about a part."""
    whole = PointRanking(sets)
    if sets.guessed is not None:
        _refine_near(whole, sets.guessed, rng)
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
    _challenge(ranking, rng)
    if ranking.succeeded:
        return ranking.candidates

    # If no map beats chance, the evidence is a poor guide to the one that gets most rows right.
    if near_guess:
        return near_guess
    by_shape = _by_shape(sets, request.starts, rng)
    for each in by_shape:
        retry = PointRanking(sets)
        retry.add(each)
        _refine_near(retry, each.estimate.fitted, rng)
        if retry.succeeded:
            _challenge(retry, rng)
            return retry.candidates
    if by_shape and ranking.candidates and ranking.best.evidence < CONVINCING:
        return by_shape
    return ranking.candidates


def _challenge(ranking: PointRanking, rng: np.random.Generator) -> None:
    """Try to improve on the winner, and then to find its equals."""
    ranking.consider(_merged(ranking.candidates), "merged maps")
    ranking.settle()
    ranking.challenge(RIVALS, rng)
    twin = exact_twin(ranking.best) if ranking.candidates else None
    if twin:
        # It stays behind the winner, whose family was fitted.
        ranking.candidates.append(twin)


def _by_shape(
    sets: PointSets, sources: Sequence[Source], rng: np.random.Generator
) -> list[PointCandidate]:
    """Return the maps that line up the two shapes best, with the evidence that they truly have.

    Against Y's own density, a shape earns nothing, and a map of a few rows loses least.
    """
    shapes = PointRanking(replace(sets, by_shape=True))
    if sets.large or not sets.spatial or np.array_equal(shapes.sets.log_density, sets.log_density):
        return []
    shapes.draw(sources, rng, 0)
    if not shapes.candidates:
        return []
    # Shapes tell a mirror image apart far less well than rows do, and most sets are not mirrored.
    best = shapes.best
    close = [each for each in shapes.candidates if lead(best, each) < 1 and not each.mirrored]
    chosen = close[0] if close and best.allowed and sets.frames.mirror is None else best
    return [e_step(sets, chosen.estimate, chosen.noise, chosen)]


def _merged(candidates: list[PointCandidate]) -> Iterator[Start]:
    """Yield the best map joined with each other that shares pairs, and is better somewhere.

    Each of two bent maps may have gone astray where the other holds.
    """
    for other in candidates[1:]:
        best = candidates[0]
        if best.sets.spatial and other.significant and other.agreement(best) > 0:
            gains = (other.row_evidence - best.row_evidence)[best.sets.patches].sum(axis=1)
            if gains.max() > CONVINCING:
                moved = np.where(gains[:, None] > 0, other.estimate.fitted, best.estimate.fitted)
                yield best.affine._replace(moved=moved)


def _refine_near(ranking: PointRanking, guessed: Floats, rng: np.random.Generator) -> None:
    """Give a ranking the starts near a rough map, which puts the rows of X at `guessed`."""
    for starts in starts_near_guess(ranking.sets, guessed, rng):
        ranking.consider(starts, "near a rough map", effort=1)
    ranking.settle()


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
