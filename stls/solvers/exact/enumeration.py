"""The least T by trying every pairing that could have it."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from ...checks import Floats, Pairing

_BATCH_ROWS = 7


def minimise(Y1: Floats, Y2: Floats) -> Pairing:
    batches = [_both_sortings(Y1, Y2)] if Y1.shape[1] == 1 else _all_pairings(len(Y1))
    return _best(Y1, Y2, np.array([_best(Y1, Y2, batch) for batch in batches]))


def _best(Y1: Floats, Y2: Floats, pairings: Pairing) -> Pairing:
    B = Y1[pairings]
    s = np.linalg.svd(np.concatenate([np.broadcast_to(Y2, B.shape), B], axis=2), compute_uv=False)
    return pairings[np.argmin(np.sum(s[:, Y1.shape[1] :] ** 2, axis=1))].copy()


def _both_sortings(Y1: Floats, Y2: Floats) -> Pairing:
    """T falls as |Y2' Y1[pairing]| grows, and a sorting makes that product extreme."""
    order, ranks = np.argsort(Y1[:, 0]), np.argsort(np.argsort(Y2[:, 0]))
    return np.array([order[ranks], order[::-1][ranks]])


def _all_pairings(n: int) -> Iterator[Pairing]:
    tails = np.array(list(permutations(range(min(n, _BATCH_ROWS)))))
    for head in permutations(range(n), n - tails.shape[1]):
        rest = np.setdiff1d(np.arange(n), head)
        yield np.hstack([np.tile(np.array(head, dtype=np.int64), (len(tails), 1)), rest[tails]])
