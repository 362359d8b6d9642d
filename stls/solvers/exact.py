"""The true minimiser of the TLS objective."""

from collections.abc import Iterator
from itertools import permutations
from math import factorial

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, Pairing, as_sets
from ..errors import InputError
from ..fit import Fit, Status
from .alta import tls_fit

MAX_ROWS = 10
_BATCH_ROWS = 7


def exact(Y1: ArrayLike, Y2: ArrayLike) -> Fit:
    """The pairing with the least T: by sorting if p = 1, else by trying all n! for n <= 10.

    Choose it to check another solver on a small problem.

    >>> exact([1, 2, 4], [-4, -1, -2]).pairing
    array([2, 0, 1])
    """
    Y1, Y2 = as_sets(Y1, Y2)
    n, p = Y1.shape
    if p > 1 and n > MAX_ROWS:
        raise InputError(f"n = {n} is too large to enumerate: the limit is {MAX_ROWS} unless p = 1")
    batches = [_both_sortings(Y1, Y2)] if p == 1 else _all_pairings(n)
    pairing = _best(Y1, Y2, np.array([_best(Y1, Y2, batch) for batch in batches]))
    return tls_fit(Y1, Y2, pairing, 2 if p == 1 else factorial(n), Status.CONVERGED)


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
