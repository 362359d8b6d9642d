"""The paper's problem, in which the order of the rows says nothing.

`match` finds the map. The chain can wander from a weak mode, so it gives only the intervals' width.
"""

import numpy as np

from ..errors import InputError
from ..matching import match
from ..numerics.linalg import polar
from .chain import SWEEPS, all_loose, run_chain
from .doubt import Doubt
from .estimate import Fitted, outer
from .inputs import Linked
from .scales import Scale

# The chain mixes slowly here, so it runs several times as long: these rows divided by the table's.
_ROWS_A_SWEEP = 12_000
_MOST_ROUNDS = 12


def all_shuffled(data: Linked, rng: np.random.Generator) -> Fitted:
    """Return the answer for a table in which no link says anything."""
    if data.clusters is not None:
        raise InputError("clusters cannot be used when all rows are shuffled")
    n, p = data.X.shape
    q = data.Y.shape[1]
    matched = match(data.X @ data.x.back, data.Y @ data.y.back, int(rng.integers(2**32)))
    paired = matched.pairing >= 0
    coef = np.linalg.lstsq(data.X[matched.pairing[paired]], data.Y[paired])[0]
    sweeps = SWEEPS * int(np.clip(_ROWS_A_SWEEP // n, 1, _MOST_ROUNDS))
    chained = run_chain(data, Scale(data.Y, np.zeros(n)), all_loose(n, coef, 1e-10), sweeps, rng)

    estimate = chained.estimate
    if p == q:
        # Between white sets, total least squares is the nearest rotation.
        gaps = np.zeros_like(estimate.coef)
        gaps[:p] = estimate.coef[:p] - polar(chained.draws).mean(axis=0) @ data.y.back
        by_match = np.vstack([data.x.back @ matched.R, data.y.centre])
        if data.x_noise.any():
            estimate = estimate._replace(coef=by_match + gaps)
        else:
            # X may be as noisy as Y, as `match` takes it to be, or it may be exact.
            covariance = estimate.covariance + outer(gaps / 2)
            estimate = estimate._replace(coef=by_match, covariance=covariance)

    doubt = None
    if q < p:
        doubt = Doubt.FEW_RESPONSES
    elif not matched.reliable:
        doubt = Doubt.AMBIGUOUS_MAP if matched.rivals else Doubt.UNPROVEN_MAP
    return Fitted(estimate, chained.links._replace(wrong=1 - 1 / n), doubt=doubt)
