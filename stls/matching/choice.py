"""The choice among the hypotheses found, and which of the rest the data cannot rule out."""

from typing import NamedTuple

import numpy as np

from .hypothesis import LINEAR, Hypothesis
from .settings import SETTINGS


class Choice(NamedTuple):
    """`ties` explain the winner's rows about as well, and `seconds` explain other rows.

    `doubts` gives the odds of every other hypothesis against the winner's.
    """

    winner: Hypothesis
    ties: list[Hypothesis]
    seconds: list[Hypothesis]
    doubts: dict[Hypothesis, float]


def choose(ranked: list[Hypothesis]) -> Choice:
    """Of the maps that the data leave open: the known pairs', the unmirrored, the fuller."""
    best = ranked[0]
    beyond_doubt = best.genuine and best.closeness.z > 5  # among many maps, one may pass by chance
    others = [h for h in ranked[1:] if h.allowed and (h.genuine or not beyond_doubt)]
    rivals = [other for other in others if other.differs(best)]
    seconds = [other for other in rivals if _is_second(best, other)]
    ties = [best, *(other for other in rivals if other not in seconds and lead(best, other) < 1)]
    ties = [tie for tie in ties if not any(_simpler(other, tie) for other in ties)]
    candidates = [*ties, *seconds]
    most = max(each.met for each in candidates)
    favoured = [each for each in candidates if each.met == most]
    open_ties = [tie for tie in ties if tie in favoured]
    upright = [tie for tie in open_ties if _alike(tie, best) and not tie.mirrored]
    finalists = [*(upright or open_ties)[:1], *(each for each in seconds if each in favoured)]
    winner = max(finalists, key=lambda each: each.pairs.count)

    # One known pair settles little among many maps: even a slip fits some shift of a lattice.
    left = favoured if most > 1 or len(candidates) == 2 else candidates
    left = [each for each in left if each.differs(winner)]
    seconds = [each for each in left if _is_second(winner, each)]
    doubts = {
        other: float(np.exp(-4 * lead(best, other) ** 2))
        for other in others
        if other not in candidates and other.met >= most and not _simpler(winner, other)
    }
    ties = [each for each in left if each not in seconds]
    return Choice(winner, ties, seconds, doubts | dict.fromkeys(left, 1.0))


def lead(one: Hypothesis, other: Hypothesis) -> float:
    """How far one is ahead, as a multiple of what would be decisive: Vuong's (1989) test.

    Evidence alone is too sure of itself. Two fits of a lattice with holes may differ by a hundred
    nats, which the few holes that happen to coincide account for. The spread of the rows' own
    scores shows that. Rows outside either overlap are no argument for either map.
    """
    gains, shared = one.scores - other.scores, one.inside & other.inside
    gap = one.evidence - other.evidence
    error = np.sqrt(np.count_nonzero(shared)) * gains[shared].std() if shared.any() else 0
    decisive = SETTINGS.decisive * error + one.roughness
    by_rows = min(gap, gap - gains[~shared].sum()) / decisive
    smooth = one.family == other.family == "smooth"
    if smooth and other.genuine and 4 * other.coverage > one.coverage:
        # A smooth map that slides along part of a pattern might slide along the rest.
        return float(max(by_rows, gains[shared].sum() / decisive))
    doubled = gap / (abs(one.evidence) / 2 + SETTINGS.convincing)
    return float(max(by_rows, doubled))


def _alike(one: Hypothesis, best: Hypothesis) -> bool:
    """Whether it may be the best's mirror image, rather than a lesser map that is not ruled out."""
    return one.genuine and min(one.evidence / best.evidence, one.coverage / best.coverage) > 0.7


def _simpler(one: Hypothesis, other: Hypothesis) -> bool:
    """Whether the other ties only by bending at a high price, as a slide along a contour can."""
    dearer = other.estimate.price - one.estimate.price > 4 * SETTINGS.convincing
    return dearer and one.family in LINEAR and other.family not in LINEAR


def _is_second(one: Hypothesis, other: Hypothesis) -> bool:
    apart = other.pairs.chances @ (1 - one.pairs.chances), (1 - other.free) @ one.free
    enough = other.pairs.count > SETTINGS.second_map * one.pairs.count
    return bool(enough and 2 * min(apart) > other.pairs.count and other.genuine)
