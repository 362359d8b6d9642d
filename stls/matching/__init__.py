"""Recover the pairing and the map with no starting guess. docs/match.md explains the method.

frame, sets, parts                   whiten both sets, and thin out crowded ones
starts/, search, rivals              propose maps, and then rivals to the best
refinement, evidence, families       EM from each start, under one noise model
selection, ranking, choice           a family for each, and one winner
pairing, result                      the final pairs and map
verdict, confidence                  how far to trust the map, and each pair
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, Pairing
from ..fit import Fit, Status
from ..least_squares import spectrum, tail
from . import inputs, result, search
from .choice import choose
from .confidence import confidence
from .hypothesis import Start
from .pairing import Odds, pair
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
        Y1, Y2: point sets with the same number of columns, and any numbers of rows.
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
    sets, order1, order2 = inputs.prepared(Y1, Y2, given, family, mirror)
    given = _renumbered(given, np.argsort(order1), order2)
    rng = np.random.default_rng(seed)

    choice = choose(search.hypotheses(sets.thinned(), starts, rng, progress))
    winner = choice.winner
    progress("pairing the rows")
    odds = Odds.of(winner, sets)
    pairing = pair(odds, given, winner.coverage, rng)
    odds = odds.refitted(pairing, winner.family)
    map, R, offset = result.final_map(odds, pairing, winner.family)

    progress("weighing each pair")
    chances, variance = confidence(odds, pairing, given, rng)
    beliefs = belief(choice)
    chances *= beliefs[pairing] if winner.sets is sets else beliefs.mean()
    fixed = np.flatnonzero(given >= 0)
    slips = fixed[odds.contradicts(fixed, given[fixed]) & winner.genuine]
    verdict = judge(choice, len(fixed), len(slips))
    chances = chances if verdict.reliable else np.minimum(chances, SETTINGS.unreliable_confidence)
    chances[fixed], chances[slips] = 1, 0

    back = np.argsort(order2)
    pairing = _renumbered(pairing, order1, back)
    return Fit(
        pairing,
        R,
        offset,
        _objective(Y1, Y2, pairing),
        winner.steps,
        Status.CONVERGED,
        chances[back],
        result.sigma(sets, odds.noise.scaled(variance), R),
        *verdict,
        map,
        np.sort(order2[slips]),
    )


def _renumbered(pairing: Pairing, numbers1: Pairing, order2: Pairing) -> Pairing:
    return np.where(pairing >= 0, numbers1[pairing], -1)[order2]


def _objective(Y1: Floats, Y2: Floats, pairing: Pairing) -> float:
    """T of the paired rows, centred."""
    Z = np.hstack([Y2[pairing >= 0], Y1[pairing[pairing >= 0]]])
    with np.errstate(over="ignore"):
        return tail(spectrum(Z - Z.mean(axis=0))[0]) if len(Z) else 0.0
