"""How far to trust the chosen map, and what would settle any doubt."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ..checks import Floats
from .choice import Choice
from .hypothesis import Hypothesis
from .settings import SETTINGS


class Verdict(NamedTuple):
    reliable: bool
    reason: str


def judge(choice: Choice, known: int, contradicted: int, allowed: bool = True) -> Verdict:
    """`contradicted` counts those of the `known` pairs that the map rules out."""
    winner = choice.winner
    reliable = False
    # Chance has more tries at a small overlap, which could lie anywhere in either set.
    tries = -2 * np.log(max(winner.coverage, 1e-100))
    if winner.evidence < SETTINGS.convincing + tries or not winner.allowed:
        reason = "no map fits better than chance: the sets are unrelated, too noisy or too small"
    elif choice.seconds or choice.ties:
        reason = f"ambiguous: {_ambiguity(choice)}"
    elif not winner.genuine:
        reason = "the shapes line up, but the rows lie no closer than in two unrelated samples"
    elif not allowed:
        reason = "the rows pair up, but not under a map of the family and hand that were asked for"
    elif (error := winner.error) > SETTINGS.max_error:
        reason = f"too few rows for this much noise: the map may be off by {error:.0%} or more"
    else:
        reason = "one map fits far better than chance and than any other found"
        reliable = 2 * contradicted <= known
    if contradicted:
        reason += f"; it contradicts {contradicted} of {known} known pairs, so check those"
    return Verdict(reliable, reason)


def _ambiguity(choice: Choice) -> str:
    winner, ties, seconds, _ = choice
    if seconds:
        return (
            f"two maps fit, this one with {winner.pairs.count:.0f} pairs and another with"
            f" {seconds[0].pairs.count:.0f} on other rows; give a known pair, or remove one's rows"
        )
    if len(ties) == 1 and {ties[0].mirrored, winner.mirrored} == {True, False}:
        return (
            "the map and its mirror image fit alike; give a known pair, or forbid mirrors with"
            " mirror=False or --no-mirror"
        )
    count = len(ties) + 1
    return f"at least {count} different maps fit about equally well; give two or three known pairs"


def belief(choice: Choice) -> Floats:
    """For each row of X, the chance that the map is right there."""
    winner = choice.winner
    agreeing = sum(odds * (winner.gaps(other) < 3) for other, odds in choice.doubts.items())
    among_maps = (1 + agreeing) / (1 + sum(choice.doubts.values()))
    return np.broadcast_to(among_maps * _against_chance(winner), len(winner.scores))


def _against_chance(winner: Hypothesis) -> float:
    # Bethe's approximation leaves out loops, which in a crowded set hold much of the evidence.
    loops = min(winner.coverage**2 * winner.pairs.count / 4, 18)
    # In many axes, true partners would be near. In few, a crowd can hide that.
    near = winner.sets.rank <= 3 or winner.closeness.significant
    return float(expit((winner.evidence + loops) / 3) * (near or expit(winner.closeness.z - 2)))
