"""A partial assignment over a few candidates for each row."""

import numpy as np

from ..checks import Floats, Pairing
from ..jit import kernel

# The least raise, in the unit of the gains: each row ends this close to its best choice.
_RAISE = 0.02


@kernel
def auction(near: Pairing, gains: Floats, n: int) -> Pairing:
    """Bertsekas's (1988) auction, in which a row drops out once no column is worth its price."""
    pairing, owners, prices = np.full(len(near), -1), np.full(n, -1), np.zeros(n)
    for newcomer in range(len(near)):
        i = newcomer
        while i >= 0:
            best, second, j = 0.0, 0.0, -1
            for k in range(near.shape[1]):
                value = gains[i, k] - prices[near[i, k]]
                second = max(second, min(value, best))
                if value > best:
                    best, j = value, near[i, k]
            pairing[i] = j
            if j < 0:
                break
            # Raises grow with the price, or rows that are all alike would bid for ever.
            prices[j] += best - second + _RAISE * (1 + 2 * prices[j])
            owners[j], i = i, owners[j]
    return pairing
