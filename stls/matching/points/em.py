"""Refine a start by EM on the map and the noise, with soft pairs (Chui and Rangarajan 2003).

A local start holds only at its own rows. Others join as the map becomes sure of them, so it grows
over the overlap, as in the dual bootstrap of Stewart, Tsai and Roysam (2003).
"""

from collections.abc import Sequence

import numpy as np

from ...numerics.noise import Noise
from ...transforms import Family
from ..candidate import CONVINCING
from ..starts import Start
from .both_ways import in_both_directions
from .candidate import PointCandidate
from .e_step import e_step
from .estimate import Estimate
from .m_step import m_step
from .sets import PointSets

# EM creeps while pairs are soft, so its change of variance is repeated, within these bounds.
_LEAST_MOMENTUM = 0.7
_MOST_MOMENTUM = 1.1
# The noise is still falling if a step multiplies its variance by less than this.
_FALLING = 0.9
# A run that trails the leader must gain enough to catch up in this many steps.
_STEPS_TO_CATCH_UP = 12
# With less softness than this, one step that gains nothing is the last.
_HARD = 0.2
# With the same pairs, a step of a spline must gain this many nats for each.
_CREEP = 0.05


def begin(sets: PointSets, start: Start) -> PointCandidate:
    """Return the first state of EM."""
    return e_step(sets, Estimate.of(start, sets.X), Noise.of(start.covariance))


def refine(
    state: PointCandidate, family: Family, found: Sequence[PointCandidate] = ()
) -> PointCandidate:
    """Run EM in one family, and return the state with the most evidence on the way.

    Args:
        state: where to begin.
        family: the family of the map.
        found: earlier results, the best first. A run that joins one stops and returns it.
    """
    sets = state.sets
    config = sets.config
    best = None
    idle_steps = 0
    variance = state.noise.variance
    for _ in range(config.max_steps):
        estimate, noise = m_step(state, family)
        change = noise.variance / variance
        variance = noise.variance
        momentum = min(max(change, _LEAST_MOMENTUM), _MOST_MOMENTUM) ** state.sums.softness
        last_pairs = state.n_pairs
        state = e_step(sets, estimate, noise.scaled(momentum), state)
        for other in found:
            if other.evidence >= state.evidence and state.is_contained_in(other):
                return other

        gain = state.evidence - best.evidence if best else np.inf
        if best is None or gain > 0:
            best = state
        deficit = found[0].evidence - state.evidence if found and change > _FALLING else 0
        gaining = gain > max(config.least_gain, deficit / _STEPS_TO_CATCH_UP)
        idle_steps = 0 if gaining else idle_steps + 1
        # Once no pair changes, a spline only creeps on by losing bends that it does not need.
        creeping = family.local and abs(state.n_pairs - last_pairs) < 0.5
        least_gain = config.least_gain
        if creeping:
            least_gain = max(least_gain, _CREEP * state.n_pairs)
        settled = abs(gain) < least_gain and state.sums.softness < _HARD
        hopeless = not gaining and state.evidence < 0 and deficit > -state.evidence + CONVINCING
        if idle_steps == 2 or settled or hopeless or state.n_pairs < 2 or sets.crowded(variance):
            break
    assert best
    return in_both_directions(best)
