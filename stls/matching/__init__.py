"""Recover the pairing and the map with no starting guess. docs/match.md explains the method.

frame, sets, parts                   whiten both sets, and thin out crowded ones
starts/, search, rivals              propose maps, and then rivals to the best
refinement, evidence, families       EM from each start, under one noise model
annealing, held_out, margins         the same for wide sets, judged on rows that are not fitted
selection, ranking, choice           a family for each, and one winner
pairing, shrinkage, result           the final pairs and map
verdict, confidence                  how far to trust the map, and each pair
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Pairing
from ..fit import Fit, Status
from . import inputs, result, search
from .choice import choose
from .held_out import HeldOutHypothesis
from .hypothesis import LINEAR, Start
from .sets import Sets
from .settings import SETTINGS
from .starts import STARTS, Source
from .verdict import belief, judge

__all__ = ["STARTS", "Start", "match"]


def match(
    Y1: ArrayLike,
    Y2: ArrayLike,
    seed: int = 0,
    *,
    family: str = "auto",
    mirror: bool | None = None,
    known: ArrayLike | None = None,
    starts: Sequence[Source] = STARTS,
    progress: Callable[[str], object] = lambda stage: None,
) -> Fit:
    """Find which row is which, and the map with `Y2 ~ fit.transform(Y1[fit.pairing])`.

    Choose it when you have no pairing to start from. The sets may overlap only in part; rows with
    no partner come back as -1. Read `reliable` and `reason` before you use the answer.

    Args:
        Y1, Y2: point sets with any numbers of rows and columns.
        seed: for the random starts; the same input and seed give the same answer.
        family: translation, rigid, similarity, affine, projective or smooth; or auto, for the
            simplest that the data support.
        mirror: False forbids a map that mirrors, True demands one, and None allows either.
        known: pairs known in advance, as (row of Y1, row of Y2). They are kept.
        starts: the sources of starts; add your own with `[*STARTS, source]`.
        progress: called with a few words as each stage begins.

    >>> Y1 = np.random.default_rng(0).random((40, 2))
    >>> fit = match(Y1, Y1[::-1] @ [[0, 2], [1, 1]] + 5)
    >>> fit.pairing[:3], fit.R.round(6) + 0, fit.family, fit.reliable
    (array([39, 38, 37]), array([[0., 2.],
           [1., 1.]]), 'affine', True)
    """
    Y1, Y2, given = inputs.checked(Y1, Y2, known, seed, family, mirror)
    frames, rng = (inputs.framed(Y1, "Y1"), inputs.framed(Y2, "Y2")), np.random.default_rng(seed)
    attempts = []
    for reading in inputs.readings(Y1, Y2, frames, family):
        sets, *orders = inputs.prepared((Y1, Y2), frames, reading, given, family, mirror)
        choice = choose(search.hypotheses(sets.thinned(), starts, rng, progress))
        firm = choice.winner.genuine * choice.winner.coverage * (1 - choice.winner.pairs.softness)
        attempts.append(((firm, sets.rank, not sets.wide), choice, sets, orders))
        if firm > (SETTINGS.nearly_all if sets.wide else 0):
            break
    _, choice, sets, (order1, order2) = max(attempts, key=lambda attempt: attempt[0])
    winner, given = choice.winner, _renumbered(given, np.argsort(order1), order2)

    def with_all_axes() -> Sets:
        X, Y = frames[0].white(Y1, Y1.dtype)[order1], frames[1].white(Y2, Y2.dtype)[order2]
        return replace(sets, X=X, Y=Y, first=frames[0], second=frames[1])

    progress("pairing the rows")
    if isinstance(winner, HeldOutHypothesis):
        answer = result.of_wide(winner, sets, with_all_axes(), given)
    else:
        answer = result.of_narrow(winner, sets, given, rng, progress)
        if frames[0].rank > max(sets.rank, SETTINGS.wide_rank) and winner.family in LINEAR:
            answer = result.widened(answer, with_all_axes())

    beliefs, fixed, slips = belief(choice), np.flatnonzero(given >= 0), answer.slips
    chances = answer.chances * (beliefs[answer.pairing] if winner.sets is sets else beliefs.mean())
    verdict = judge(choice, len(fixed), len(slips), answer.allowed)
    chances = chances if verdict.reliable else np.minimum(chances, SETTINGS.unreliable_confidence)
    chances[fixed], chances[slips] = 1, 0

    back, precision = np.argsort(order2), np.result_type(Y1, Y2) if sets.wide else np.float64
    pairing = _renumbered(answer.pairing, order1, back)
    return Fit(
        pairing,
        answer.R.astype(precision),
        answer.offset.astype(precision),
        result.objective(Y1, Y2, pairing),
        winner.steps,
        Status.CONVERGED,
        chances[back],
        answer.sigma,
        *verdict,
        answer.map,
        np.sort(order2[slips]),
    )


def _renumbered(pairing: Pairing, numbers1: Pairing, order2: Pairing) -> Pairing:
    return np.where(pairing >= 0, numbers1[pairing], -1)[order2]
