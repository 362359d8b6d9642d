"""From drawn pairings to one corrected pairing, and the chance of each of its links."""

import numpy as np
from numpy.typing import NDArray

from ..checks import Floats, Pairing
from ..fit import spare
from ..numerics.auction import auction

_CANDIDATES = 8


def corrected(pairings: NDArray[np.int32], blocks: Pairing) -> tuple[Pairing, Floats]:
    """The pairing with about the most right links.

    A third of the draws choose it and the rest rate it, or luck would flatter each link.
    """
    (choosing, rating), n = np.split(pairings, [len(pairings) // 3]), len(blocks)
    near = np.column_stack([np.arange(n), *choosing[:: -(-len(choosing) // _CANDIDATES)]])
    gains = np.column_stack([np.mean(choosing == each, axis=0) for each in near.T])
    gains[:, 0] += 0.05  # a link is not changed for a hair's advantage
    ordered = np.argsort(near, axis=1, kind="stable")
    near, gains = (np.take_along_axis(each, ordered, 1) for each in (near, gains))
    gains[:, 1:] *= near[:, 1:] != near[:, :-1]
    pairing = auction(near, 10 * gains, n)
    rows, left = np.flatnonzero(pairing < 0), spare(pairing, n)
    pairing[rows[np.argsort(blocks[rows])]] = left[np.argsort(blocks[left])]
    return pairing, np.mean(rating == pairing, axis=0)
