"""The least T for p = 2, by Kelley's cutting planes.

T is concave in the cross-moment M, so over a polytope that holds every pairing's M it is least at a
vertex. That is the lower bound. Each step cuts the lowest vertex off, along T's slope there, until
the bound meets the best pairing found. Ryner, Kronqvist and Karlsson (2023) do the same for the
Gromov-Wasserstein problem.
"""

from functools import partial

import numpy as np

from ...checks import Floats, Pairing
from ...fit import Status
from ...least_squares import spectrum, tail
from ..alta import step
from ..alternate import alternate
from .objective import ROUNDING, Objective
from .polytope import Polytope
from .support import Support

# A little under the 1e-6 that we promise, which leaves room for the rounding of the data.
_GAP = 5e-7


def minimise(Y1: Floats, Y2: Floats, max_steps: int) -> tuple[Pairing, float, int, Status]:
    """The best pairing, the lower bound, the cuts made, and how the search ended."""
    objective = Objective(Y1, Y2)
    support, polytope = Support(objective.Q1, objective.Q2), Polytope(4, 1 + ROUNDING)
    values = objective(polytope.vertices).values
    pairing, least, stuck = np.arange(len(Y1)), np.inf, False
    for steps in range(max_steps + 1):
        lowest = values.argmin()
        (value,), (constant,), (direction,) = objective(polytope.vertices[[lowest]])
        bound = max(value, 0)
        proved = least * (1 - _GAP) <= bound + ROUNDING**2 * constant
        if proved or stuck or steps == max_steps:
            break
        cut = support.cut(direction, enough=(constant - least) / 2)
        if cut.pairing is not None:
            found = tail(spectrum(np.hstack([Y2, Y1[cut.pairing]]))[0])
            pairing, least = (cut.pairing, found) if found < least else (pairing, least)
        kept = polytope.cut(cut.normal, cut.height)
        values = np.append(values[kept], objective(polytope.vertices[kept.sum() :]).values)
        # A pairing lies within rounding of the lowest vertex, so the bound can rise no further.
        stuck = kept[lowest]
    if stuck and not proved:  # a local search works on the rows, which resolve more than M does
        pairing = alternate(Y1, Y2, pairing, partial(step, "c4"))[0]
    return pairing, bound, steps, Status.CONVERGED if proved or stuck else Status.STEP_LIMIT
