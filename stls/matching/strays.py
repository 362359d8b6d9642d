"""Decide which rows have no partner."""

from math import lgamma

import numpy as np

from ..checks import Floats, Pairing
from ..fit import spare
from ..jit import kernel
from . import neighbours
from .evidence import log_odds_of_a_pair
from .guess import Guess

# Real residuals have heavy tails, so strays are judged under Student's t with this many degrees.
_DEGREES = 8
_EDGES = 16
_MAX_OFFERS = 20
# An auction's least raise, in nats: each row ends this close to its best choice.
_RAISE = 0.02


class Judge:
    """The log odds that two rows are partners, against both being strays."""

    def __init__(self, X: Floats, Y: Floats, log_density: Floats, guess: Guess, pairs: int) -> None:
        p = X.shape[1]
        self.A, self.B = guess.standardised(X, Y)
        # The map is less sure far from the rows that it was fitted to.
        self.widths = 1 + (1 + np.sum(X**2, axis=1)) / max(pairs - p - 1, 1)
        log_height = lgamma((_DEGREES + p) / 2) - lgamma(_DEGREES / 2)
        log_height -= np.linalg.slogdet(np.pi * _DEGREES * guess.covariance)[1] / 2
        self.bonus = log_height - log_density + log_odds_of_a_pair(len(X), len(Y), pairs)

    def log_odds(self, rows: Pairing, columns: Pairing) -> Floats:
        p, widths = self.A.shape[1], self.widths[columns]
        squares = np.sum((self.A[rows] - self.B[columns]) ** 2, axis=1) / widths
        tail = (_DEGREES + p) * np.log1p(squares / _DEGREES)
        return self.bonus[rows] - (tail + p * np.log(widths)) / 2

    def pairing(self, known: Pairing, forced: bool = False) -> Pairing:
        """The pairing with the greatest odds that keeps the known pairs, with -1 for strays.

        Rows bid for their nearest rows. Those crowded out are offered the nearest that are left.
        If `forced`, rows pair up whatever the odds.
        """
        pairing = known.copy()
        for _ in range(_MAX_OFFERS):
            rows, columns = np.flatnonzero(pairing < 0), spare(pairing, len(self.B))
            if len(rows) == 0 or len(columns) == 0:
                break
            near = columns[neighbours.nearest(self.A[rows], self.B[columns], _EDGES)[0]]
            odds = np.column_stack([self.log_odds(rows, candidates) for candidates in near.T])
            pairing[rows] = _auction(near, odds - forced * (odds.min() - 1), len(self.B))
            if (pairing[rows] < 0).all():
                break
        return pairing


@kernel
def _auction(near: Pairing, gains: Floats, n: int) -> Pairing:
    """Bertsekas's auction, in which a row drops out once no column is worth its price."""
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
            prices[j] += best - second + _RAISE
            owners[j], i = i, owners[j]
    return pairing
