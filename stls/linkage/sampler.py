"""A Metropolis sampler of pairings within blocks.

Each row is loose with some probability, and a block's loose rows are shuffled among themselves. A
row comes loose by swapping with a random loose row, and is restored by the reverse, as in the
Chinese restaurant process. The prior's factorials then cancel, whatever the blocks' sizes.
"""

from typing import NamedTuple

import numpy as np

from ..assignment import solve
from ..checks import Floats, Mask, Pairing
from ..jit import reordering_kernel
from ..numerics.metropolis import swap_cost, try_swap
from ..numerics.neighbours import nearest

# Random swaps are slow in a larger block, so it starts assigned, and swaps neighbours too.
_SMALL_BLOCK = 30
_NEIGHBOURS = 10
# Log odds of this size hold every row loose, or every row in place.
CERTAIN = 1e9


class State(NamedTuple):
    """A pairing of rows that are in order of their blocks. Sweeps update it in place.

    Attributes:
        partners, owners: each row of Y's partner in X, and the inverse.
        members: the rows of each block, with the loose ones first.
        places: each row's place in `members`.
        n_loose: the number of loose rows in each block.
        blocks: each row's block.
        edges: where each block begins, and where the last one ends.
        near: in a large block, the rows whose responses are nearest to each row's.
    """

    partners: Pairing
    owners: Pairing
    members: Pairing
    places: Pairing
    n_loose: Pairing
    blocks: Pairing
    edges: Pairing
    near: Pairing


def first_state(
    X: Floats, Y: Floats, blocks: Pairing, loose: Mask, rng: np.random.Generator
) -> State:
    """Return the state to begin with. X holds predictions, in units where the noise is round."""
    n = len(X)
    sizes = np.bincount(blocks)
    edges = np.r_[0, np.cumsum(sizes)]
    n_loose = np.bincount(blocks, loose).astype(np.int64)
    members = np.lexsort((~loose, blocks))
    partners = np.arange(n)
    near = np.zeros((n if sizes.max() > _SMALL_BLOCK else 0, _NEIGHBOURS), np.int64)
    for block in np.flatnonzero(sizes > _SMALL_BLOCK):
        rows = members[edges[block] : edges[block + 1]]
        # Ties are moved apart a little, or a k-d tree would be slow.
        apart = Y[rows] + 1e-6 * rng.random(Y[rows].shape)
        near[rows] = rows[nearest(apart, apart, _NEIGHBOURS + 1)[0][:, 1:]]
        rows = rows[: n_loose[block]]
        if len(rows):
            partners[rows] = rows[solve(Y[rows], X[rows])[0]]
    owners = np.argsort(partners)
    return State(partners, owners, members, np.argsort(members), n_loose, blocks, edges, near)


@reordering_kernel
def seed_sweeps(seed: int) -> None:
    """Seed the generator that kernels draw from."""
    np.random.seed(seed)


@reordering_kernel
def sweep(X: Floats, Y: Floats, degrees: float, log_odds: float, state: State) -> None:
    """Let each row try to come loose or be restored, and let each loose row try a swap.

    Args:
        X, Y: the predictions and the responses, in units where the noise is round.
        degrees: the noise's degrees of freedom.
        log_odds: the prior log odds that a row is loose.
        state: the pairing.
    """
    partners, owners, members, places, n_loose, blocks, edges, near = state
    variances = np.ones(len(X))
    for i in range(len(Y)):
        block = blocks[i]
        first = edges[block]
        loose = places[i] < first + n_loose[block]
        # One draw serves twice. Its whole part picks a row, and its fraction accepts the swap.
        if log_odds < CERTAIN:
            draw = np.random.random()
            if loose:
                k = owners[i]
            else:
                draw *= n_loose[block] + 1
                k = members[first + int(draw)] if draw < n_loose[block] else i
            swap = (i, partners[i], k, partners[k])
            cost = swap_cost(X, Y, variances, degrees, 1.0, swap)
            cost += log_odds if loose else -log_odds
            if try_swap(cost, draw % 1, swap, partners, owners):
                # The row changes places with the one at the border of the block's loose rows.
                border = first + n_loose[block] - loose
                other = members[border]
                members[places[i]] = other
                members[border] = i
                places[other] = places[i]
                places[i] = border
                loose = not loose
                n_loose[block] += 1 if loose else -1
        if not loose or n_loose[block] < 2:
            continue
        is_large = edges[block + 1] - first > _SMALL_BLOCK
        for with_neighbour in range(2 if is_large else 1):
            draw = np.random.random() * (_NEIGHBOURS if with_neighbour else n_loose[block])
            k = near[i, int(draw)] if with_neighbour else members[first + int(draw)]
            if k != i and places[k] < first + n_loose[block]:
                swap = (i, partners[i], k, partners[k])
                cost = swap_cost(X, Y, variances, degrees, 1.0, swap)
                try_swap(cost, draw % 1, swap, partners, owners)
