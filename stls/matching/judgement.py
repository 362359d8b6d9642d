"""The tests that decide how far the winner can be trusted."""

from typing import Any

import numpy as np

from ..verdict import Verdict
from .candidate import CONVINCING
from .protocol import Solution
from .selection import Selection

# A map with a larger relative standard error is not reliable.
_MAX_RELATIVE_ERROR = 0.15


def judge(selection: Selection[Any], solution: Solution, n_known: int) -> Verdict:
    """Return the verdict of the first test that the winner fails."""
    winner = selection.winner
    # Chance has more tries at a small overlap, which could lie anywhere in either set.
    log_tries = -2 * np.log(max(winner.coverage, 1e-100))
    if winner.evidence < CONVINCING + log_tries or not winner.allowed:
        return Verdict.CHANCE
    if selection.second_motions:
        return Verdict.AMBIGUOUS_MOTION
    if len(selection.ties) == 1 and {selection.ties[0].mirrored, winner.mirrored} == {True, False}:
        return Verdict.AMBIGUOUS_MIRROR
    if selection.ties:
        return Verdict.AMBIGUOUS
    if not winner.significant:
        return Verdict.SHAPE_ONLY
    if not winner.fits_throughout:
        return Verdict.PARTIAL
    if not solution.fits_family:
        return Verdict.WRONG_FAMILY
    if (winner.relative_error or 0) > _MAX_RELATIVE_ERROR:
        return Verdict.IMPRECISE
    if 2 * len(solution.contradicted) > n_known:
        return Verdict.CONTRADICTED
    return Verdict.RELIABLE


def reason(verdict: Verdict, selection: Selection[Any], solution: Solution, n_known: int) -> str:
    """Return the verdict's sentence, with a warning if the map rules out any known pair."""
    motions = selection.second_motions
    sentence = verdict.sentence(
        maps=len(selection.ties) + 1,
        pairs=selection.winner.n_pairs,
        other_pairs=motions[0].n_pairs if motions else 0,
        error=selection.winner.relative_error or 0,
    )
    count = len(solution.contradicted)
    if count:
        return f"{sentence}; it contradicts {count} of {n_known} known pairs, so check those"
    return sentence
