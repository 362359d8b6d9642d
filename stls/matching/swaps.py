"""The step of every chain over pairings: a Metropolis swap of partners (Dellaert and others 2003).

X and Y are the sets side by side, in units where the noise is round. `partners` gives each row of Y
its row of X, and `owners` is the inverse.
"""

import numpy as np

from ..assignment.scan import squared_distance
from ..checks import Floats, Pairing
from ..jit import inlined_kernel
from .noise import decay


@inlined_kernel
def cost(
    X: Floats,
    Y: Floats,
    widths: Floats,
    degrees: float,
    scale: float,
    i: int,
    j: int,
    k: int,
    m: int,
) -> float:
    """The fall in log likelihood if the pairs (i, j) and (k, m) swap. A row of -1 is absent."""
    rise = 0.0
    for row, partner, sign in ((i, m, 1), (k, j, 1), (i, j, -1), (k, m, -1)):
        if row >= 0 and partner >= 0:
            square = squared_distance(Y, row, X, partner) / (widths[partner] * scale)
            rise += sign * decay(square, degrees, Y.shape[1])
    if min(i, k) < 0 <= min(j, m):  # a row of X takes the other's place, and has its own width
        rise += Y.shape[1] / 2 * np.log(widths[m] / widths[j]) * (1 if k < 0 else -1)
    return rise


@inlined_kernel
def swap(
    rise: float, draw: float, i: int, j: int, k: int, m: int, partners: Pairing, owners: Pairing
) -> bool:
    """Make the swap, with the chance that its cost allows. `draw` is uniform on (0, 1)."""
    if not (rise <= 0 or (rise < 20 and draw < np.exp(-rise))):
        return False
    for row, partner in ((i, m), (k, j)):
        if row >= 0:
            partners[row] = partner
        if partner >= 0:
            owners[partner] = row
    return True
