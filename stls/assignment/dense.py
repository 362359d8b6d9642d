"""Shortest augmenting paths over all n^2 costs, with every inner loop vectorised."""

import numpy as np

from ..checks import Floats, Pairing
from ..jit import kernel

_FAR = np.iinfo(np.int64).max
# Rows are padded to whole passes of the vector loops, whose scalar remainders are slow.
_STRIDE = 32


def solve(A: Floats, B: Floats, duals: Floats, products: bool) -> tuple[Pairing, Floats]:
    """The optimal pairing and column duals, from any starting duals.

    With `products` the costs come from a matrix product, which is faster but cancels.
    """
    duals = duals - duals.max()
    padded = np.zeros((len(B) + -len(B) % _STRIDE, B.shape[1]))
    padded[: len(B)] = B
    if not products:
        return _augment(_squared_distances(A, padded), duals)
    shift = np.einsum("ij,ij->i", B, B) + np.einsum("ij,ij->i", A, A).max()
    padded *= -2
    pairing, duals = _augment(A @ padded.T, duals - shift)
    return pairing, duals + shift


@kernel
def _squared_distances(A: Floats, B: Floats) -> Floats:
    """`|A[i] - B[j]|^2` for all i and j."""
    columns = np.ascontiguousarray(B.T)
    costs = np.empty((len(A), len(B)))
    for i in range(len(A)):
        for d in range(len(columns)):
            x = A[i, d]
            for j in range(len(B)):
                costs[i, j] = (costs[i, j] if d else 0.0) + (x - columns[d, j]) ** 2
    return costs


@kernel
def _augment(costs: Floats, start: Floats) -> tuple[Pairing, Floats]:
    """The optimal pairing and column duals for costs that are nowhere below `start`.

    In the first n turns a row takes its best column only if that is free; in the next n, the
    rest search. Distances are compared as integers, because a float minimum does not vectorise.
    """
    n, width = costs.shape
    duals, open_duals = start.copy(), np.full(width, -np.inf)  # -inf: settled, or padding
    for j in range(n):
        open_duals[j] = start[j]
    pairing, owner = np.full(n, -1), np.full(n, -1)
    preference = np.arange(width)  # plus n once taken: among ties, a free column ends the search
    distance = np.empty(width, np.int64)
    rows, settled = np.empty(n, np.int64), np.empty(n, np.int64)
    bases, reached = np.empty(n), np.empty(n)
    for turn in range(2 * n):
        i = turn if turn < n else turn - n
        if pairing[i] >= 0:
            continue
        count, base = 0, 0.0
        while True:
            rows[count], bases[count] = i, base
            least, choice = _FAR, 2 * n
            for j in range(width):
                key = np.float64(costs[i, j] - open_duals[j] + base).view(np.int64)
                distance[j] = min(distance[j], key) if count else key
                least = min(least, int(distance[j]))
            for j in range(width):
                choice = min(choice, preference[j] if distance[j] == least else 2 * n)
            length = np.int64(least).view(np.float64)
            if choice < n or turn < n:
                break
            j = choice - n
            settled[count], reached[count] = j, length
            open_duals[j], distance[j] = -np.inf, _FAR
            count, i = count + 1, owner[j]
            base = length - (costs[i, j] - duals[j])
        if choice >= n:
            continue
        for k in range(count):
            duals[settled[k]] -= length - reached[k]
            open_duals[settled[k]] = duals[settled[k]]
        preference[choice] += n
        # Finding each predecessor again is cheaper than recording all of them in the inner loop.
        j = choice
        while count >= 0:
            best, step = np.inf, 0
            for k in range(count + 1):
                if costs[rows[k], j] + bases[k] < best:
                    best, step = costs[rows[k], j] + bases[k], k
            owner[j], pairing[rows[step]] = rows[step], j
            count, j = step - 1, settled[step - 1]
    return pairing, duals
