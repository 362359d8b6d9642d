"""The search: draw starts and refine them until one map is clear, then look for its rivals."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np

from ..checks import Floats
from .annealing import consensus
from .hypothesis import Hypothesis, Start
from .parts import parts, wide_parts
from .ranking import Ranking, rank
from .rivals import RIVALS, WIDE_RIVALS
from .sets import Sets
from .settings import SETTINGS
from .starts import WHOLE_SHAPE, Source

_BEAM = 3


def hypotheses(
    sets: Sets,
    sources: Sequence[Source],
    rng: np.random.Generator,
    progress: Callable[[str], object],
) -> list[Hypothesis]:
    """Hypotheses, the best first. They are about a part of the sets if the whole is crowded."""

    def announce(effort: int) -> None:
        progress(f"searching, pass {effort + 1} of at most {SETTINGS.passes}")

    ranking = (_wide_passes if sets.wide else _passes)(Ranking(sets), sources, rng, announce)
    progress("looking for rival maps")
    _challenge(ranking, rng)
    return ranking.hypotheses


def _passes(
    whole: Ranking,
    sources: Sequence[Source],
    rng: np.random.Generator,
    announce: Callable[[int], None],
) -> Ranking:
    """Each pass tries each part."""
    rankings = [Ranking(part) for part in parts(whole.sets, rng)]
    rankings.insert(1, whole)
    for effort, ranking in product(range(SETTINGS.passes), rankings):
        announce(effort)
        _draw(ranking, sources, rng, effort)
        if effort and _uneven(ranking.sets) and not ranking.clear(effort):
            ranking.consider(_by_leading_axes(ranking.sets, sources, rng, effort - 1))
            ranking.settle()
        if ranking.clear(effort):
            break
    else:
        ranking = max((each for each in rankings if each.hypotheses), key=lambda r: rank(r.best))
    if ranking is not whole:  # only all rows together can tell a pattern's symmetries apart
        whole.consider(map(lifted, ranking.leaders))
        if whole.hypotheses and whole.best.genuine:
            _draw(ranking := whole, sources, rng, 0)
    return ranking


def _wide_passes(
    whole: Ranking,
    sources: Sequence[Source],
    rng: np.random.Generator,
    announce: Callable[[int], None],
) -> Ranking:
    """A pass is dear, so each takes one part. Later ones also pool all the maps found so far."""
    maps: list[Floats] = []
    for effort, part in wide_parts(whole.sets):
        announce(effort)
        ranking = whole if part is whole.sets else Ranking(part)
        _draw(ranking, sources, rng, effort)
        maps += [whole.sets.carried(each.affine.R, part) for each in ranking.hypotheses]
        if effort and not ranking.clear(effort):
            ranking.consider([consensus(part, [part.carried(R, whole.sets) for R in maps])])
        hopeless = ranking.best.evidence < SETTINGS.convincing
        if ranking is not whole and not (hopeless and (whole.hypotheses or effort < 2)):
            whole.consider([Start(whole.sets.carried(ranking.best.affine.R, part))])
        # If two passes over many rows did not even line up the shapes, a third would not.
        if whole.clear(effort) or (
            effort and hopeless and part is whole.sets and len(part.X) > SETTINGS.quick_rows
        ):
            break
    return whole


def lifted(hypothesis: Hypothesis) -> Start:
    """A hypothesis about a part of the sets, as a start on the whole."""
    (R, offset, covariance, *_), zoom = hypothesis.affine, hypothesis.sets.zoom
    return Start(R, offset / zoom, covariance / zoom**2)


def _draw(
    ranking: Ranking, sources: Sequence[Source], rng: np.random.Generator, effort: int
) -> None:
    for source in sources:
        if not (source in WHOLE_SHAPE and ranking.certain):
            ranking.consider(source(ranking.sets, rng, effort), effort)
    ranking.settle()


def _challenge(ranking: Ranking, rng: np.random.Generator) -> None:
    """Try the winner's rivals, and the rivals of any that beats it."""
    evidence = 0.0
    while (best := ranking.best).evidence > evidence + SETTINGS.convincing:
        evidence = best.evidence
        for source in WIDE_RIVALS if ranking.sets.wide else RIVALS:
            ranking.consider(source(best, rng), effort=1)
        ranking.settle()


def _uneven(sets: Sets) -> bool:
    """Whether some white axes may be far noisier than others."""
    narrowest = min(sets.first.lengths.min(), sets.second.lengths.min())
    return not sets.large and (sets.rank > 3 or narrowest < 1 / 3)


def _by_leading_axes(
    sets: Sets, sources: Sequence[Source], rng: np.random.Generator, effort: int
) -> list[Start]:
    """Match the widest axes first, then a few more at a time: narrow axes may be mostly noise."""
    axes, beam = 1, list[Hypothesis]()
    while axes < sets.rank:
        level = Ranking(sets.leading(axes))
        level.consider(_padded(hypothesis, axes) for hypothesis in beam)
        if not level.clear(0):
            _draw(level, sources, rng, effort)
        beam, axes = level.hypotheses[:_BEAM], axes + max(1, axes // 2)
    return [_padded(hypothesis, sets.rank) for hypothesis in beam]


def _padded(hypothesis: Hypothesis, axes: int) -> Start:
    """The same map, saying nothing of further axes."""
    R, offset, covariance = np.zeros((axes, axes)), np.zeros(axes), np.eye(axes)
    own = slice(hypothesis.sets.rank)
    R[own, own], offset[own], covariance[own, own], *_ = hypothesis.affine
    return Start(R, offset, covariance)
