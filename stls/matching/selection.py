"""Choose the winner among the candidates, and find the rivals that the data cannot rule out."""

import logging
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..checks import Floats, Pairing
from .candidate import CONVINCING, Candidate
from .sets import Sets

logger = logging.getLogger(__name__)

# The standard errors by which a map must beat a rival. A symmetric shape has many rivals.
DECISIVE_Z = 3
# The pairs that a second motion needs, as a share of the winner's.
SECOND_MOTION_SHARE = 0.2
# A mirror image has at least this share of the best map's evidence and of its pairs.
_MIRROR_IMAGE_SHARE = 0.7
# A candidate that trails by `lead` has the odds exp(-_ODDS_DECAY * lead^2) against the best.
_ODDS_DECAY = 4
# Evidence is too sure of itself, so it is divided by this before it is read as log odds.
_TEMPERATURE = 3


@dataclass(frozen=True, eq=False)
class Selection[C: Candidate]:
    """The winner, and how the other candidates stand.

    Attributes:
        winner: the candidate that is returned.
        ties: those that explain the winner's rows about as well.
        second_motions: those that explain other rows, as hot pixels do among moving stars.
        odds: the odds of each other candidate against the winner.
    """

    winner: C
    ties: list[C]
    second_motions: list[C]
    odds: dict[C, float]

    def map_probabilities(self, sets: Sets, pairing: Pairing) -> Floats | float:
        """Return the probability that the winner's map is right at each pair of a pairing.

        At a row it is

            P(not chance) * P(it holds nearby) * (1 + odds of those that agree) / (1 + all odds).

        If the winner is about only a part of the sets, its mean over that part is returned.
        """
        winner = self.winner
        agreeing = sum(odds * winner.agrees_at_rows(other) for other, odds in self.odds.items())
        among_maps = (1 + agreeing) / (1 + sum(self.odds.values()))
        by_row = among_maps * _probability_against_chance(winner) * winner.local_probabilities
        if winner.sets is sets:
            return by_row[pairing]
        return by_row.mean()


def select[C: Candidate](ranked: list[C]) -> Selection[C]:
    """Choose among the candidates, which come with the best first.

    Of the maps that the data leave open, the winner is the one that agrees with the most known
    pairs, then the nearest to the guess, then the one that does not mirror, and then the one with
    the most pairs.
    """
    best = ranked[0]
    others = [each for each in ranked[1:] if each.allowed]
    if best.significant:
        others = [each for each in others if each.evidence > 0]
    open_ties, open_motions = _open_maps(best, others)
    open_maps = [*open_ties, *open_motions]

    most_agreed = max(each.known_agreed for each in open_maps)
    favoured = [each for each in open_maps if each.known_agreed == most_agreed]
    nearest_to_guess = min(each.gap_to_guess for each in favoured)
    preferred = [each for each in favoured if each.gap_to_guess == nearest_to_guess]
    finalists = _preferred_tie([each for each in preferred if each in open_ties], best)
    finalists += [each for each in preferred if each in open_motions]
    winner = max(finalists, key=lambda each: each.n_pairs)

    # One known pair settles little among many maps, since even a wrong one fits some lattice shift.
    settled_by_known = most_agreed > 1 or len(open_maps) == 2
    undefeated = favoured if settled_by_known else open_maps
    rivals = [each for each in undefeated if each.differs_from(winner)]
    second_motions = [each for each in rivals if _is_second_motion(winner, each)]
    ties = [each for each in rivals if each not in second_motions]
    odds = {
        each: float(np.exp(-_ODDS_DECAY * lead(best, each) ** 2))
        for each in others
        if each not in open_maps and not winner.is_simpler_than(each)
    }
    selection = Selection(winner, ties, second_motions, odds | dict.fromkeys(rivals, 1.0))
    if logger.isEnabledFor(logging.INFO):
        _explain(selection, ranked)
    return selection


def _open_maps[C: Candidate](best: C, others: list[C]) -> tuple[list[C], list[C]]:
    """Return the best with the maps that tie with it, and then the second motions."""
    different = [each for each in others if each.differs_from(best)]
    motions = [each for each in different if _is_second_motion(best, each)]
    ties = [best, *(each for each in different if each not in motions and lead(best, each) < 1)]
    return [tie for tie in ties if not any(each.is_simpler_than(tie) for each in ties)], motions


def lead[C: Candidate](one: C, other: C) -> float:
    """Return how far one candidate is ahead of another, where 1 is decisive.

    This is Vuong's (1989) test. Evidence alone is too sure of itself: two fits of a lattice with
    holes may differ by a hundred nats, all from the few holes that happen to coincide. With d the
    difference in row evidence at the m rows that are in both overlaps,

        lead = max((gap - unearned) / (3 * sqrt(m) * std(d) + the error of the evidence),
                   gap / (the leader's evidence / 2 + 5)).

    The gap in evidence is unearned if it comes from rows outside either overlap, or from a simpler
    linear family. Of a symmetric set's maps, one may be a mere shift just by how it was saved.
    """
    differences = one.row_evidence - other.row_evidence
    shared = one.overlap & other.overlap
    gap = one.evidence - other.evidence
    unearned = max(differences[~shared].sum(), 0)
    unearned += max(other.family_penalty - one.family_penalty, 0)
    decisive_gap = DECISIVE_Z * standard_error(differences[shared]) + one.evidence_error
    by_doubling = gap / (abs(one.evidence) / 2 + CONVINCING)
    return float(max((gap - unearned) / decisive_gap, by_doubling))


def standard_error(terms: Floats) -> float:
    """Return the standard error of a sum of independent terms."""
    return float(np.sqrt(len(terms)) * terms.std()) if len(terms) else 0


def _preferred_tie[C: Candidate](ties: list[C], best: C) -> list[C]:
    """Return the first tie that is as good as the best and does not mirror, or else the first."""
    if len(ties) > 1:
        for tie in ties:
            if _is_as_good(tie, best) and not tie.mirrored:
                return [tie]
    return ties[:1]


def _is_as_good(tie: Candidate, best: Candidate) -> bool:
    """Whether a tie may be the best's mirror image, and not just a map that is hard to beat."""
    if not tie.significant:
        return False
    return min(tie.evidence / best.evidence, tie.coverage / best.coverage) > _MIRROR_IMAGE_SHARE


def _is_second_motion(one: Candidate, other: Candidate) -> bool:
    """Whether the other has many pairs, and most are among rows that the first leaves unpaired."""
    if other.n_pairs <= SECOND_MOTION_SHARE * one.n_pairs:
        return False
    new_in_x = other.paired @ (1 - one.paired)
    new_in_y = (1 - other.unpaired) @ one.unpaired
    return bool(2 * min(new_in_x, new_in_y) > other.n_pairs and other.significant)


def _probability_against_chance(winner: Candidate) -> float:
    """Return the probability that the winner's map is no accident."""
    # Bethe's approximation leaves out loops, which in a crowded set hold much of the evidence.
    loop_evidence = winner.coverage**2 * winner.n_pairs / 4
    probability = expit((winner.evidence + loop_evidence) / _TEMPERATURE)
    # In many axes, true partners would be near each other. In few, a crowd can hide that.
    if winner.sets.rank > 3 and not winner.closeness.significant:
        probability *= expit(winner.closeness.z - 2)
    return float(probability)


def _explain[C: Candidate](selection: Selection[C], ranked: list[C]) -> None:
    """Log the winner, and why each other candidate lost."""
    winner = selection.winner
    logger.info("the winner has %s", winner)
    for other in ranked:
        if other is not winner:
            logger.info("  another has %s: %s", other, _standing(other, selection))


def _standing[C: Candidate](other: C, selection: Selection[C]) -> str:
    """Say how a candidate stands against the winner."""
    winner = selection.winner
    if not other.allowed:
        return "it does not mirror as was asked"
    if other in selection.second_motions:
        return "it pairs other rows, so it is a rival"
    if other in selection.ties:
        return "it fits about as well, so it is a rival"
    if not other.differs_from(winner):
        return "it is much the same answer"
    if other.known_agreed < winner.known_agreed:
        return "it agrees with fewer known pairs"
    if winner.is_simpler_than(other):
        return "it only slides along a contour by bending"
    if winner.significant and other.evidence <= 0:
        return "it fits no better than chance"
    return f"the winner leads it by {lead(winner, other):.1f} times what is decisive"
