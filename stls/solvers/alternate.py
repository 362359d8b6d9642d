"""The loop that ALTA and ALOA share: fit a map to the pairing, then a pairing to the map."""

from collections.abc import Callable

import numpy as np

from ..assignment import solve
from ..checks import Floats, Pairing
from ..fit import Status

MAX_STEPS = 100

# From Z = [Y2 | Y1[pairing]]: the objective, and two sets whose squared distances are the cost.
Step = Callable[[Floats], tuple[float, Floats, Floats]]


def alternate(
    Y1: Floats,
    Y2: Floats,
    pairing: Pairing,
    step: Step,
    duals: Floats | None = None,
    small_gain: float = 0,
) -> tuple[Pairing, int, Status]:
    """Step until the pairing repeats, or the objective falls by at most the share `small_gain`."""
    unchanged = np.arange(len(Y1))
    objective, A, B = step(np.concatenate([Y2, Y1[pairing]], axis=1))
    for steps in range(1, MAX_STEPS + 1):
        tau, duals = solve(A, B, duals)
        if (tau == unchanged).all():
            return pairing, steps, Status.CONVERGED
        proposal, duals = pairing[tau], duals[tau]
        lower, A, B = step(np.concatenate([Y2, Y1[proposal]], axis=1))
        if lower >= objective * (1 - small_gain):
            return proposal if lower < objective else pairing, steps, Status.CONVERGED
        pairing, objective = proposal, lower
    return pairing, MAX_STEPS, Status.STEP_LIMIT
