"""Decide which rows have no partner."""

from math import lgamma

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from ..checks import Floats, Pairing
from . import neighbours
from .evidence import log_odds_of_a_pair
from .guess import Guess

# Real residuals have heavy tails, so strays are judged under Student's t with this many degrees.
_DEGREES = 8
_EDGES = 24


class Judge:
    """The log odds that two rows are partners, against both being strays."""

    def __init__(self, X: Floats, Y: Floats, log_density: Floats, guess: Guess, pairs: int) -> None:
        self.guess, p = guess, X.shape[1]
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

    def pairing(self, known: Pairing, current: Pairing) -> Pairing:
        """The pairing with the greatest odds that keeps the known pairs, with -1 for strays.

        A row chooses among its nearest rows and its current partner.
        """
        rows, columns = np.flatnonzero(known < 0), np.setdiff1d(np.arange(len(self.B)), known)
        pairing = known.copy()
        if len(rows) and len(columns):
            near = columns[neighbours.nearest(self.A[rows], self.B[columns], _EDGES)[0]]
            extra = np.where((near == current[rows, None]).any(axis=1), -1, current[rows])
            near = np.column_stack([near, extra])
            gains = np.column_stack([self.log_odds(rows, candidates) for candidates in near.T])
            pairing[rows] = _heaviest(near, gains, len(self.B))
            if np.count_nonzero(pairing >= 0) <= self.A.shape[1] + 1:
                # Too few pairs for a map. Give the nearest answer, which will earn no trust.
                pairing[rows] = _heaviest(near, gains - gains.min() + 1, len(self.B))
        return pairing


def _heaviest(near: Pairing, gains: Floats, n: int) -> Pairing:
    i, k = np.nonzero((gains > 0) & (near >= 0))
    own = np.arange(len(near))  # each row also has a column of its own, which means no partner
    weights = 1 + np.concatenate([gains[i, k], np.zeros(len(own))])
    ends = np.concatenate([i, own]), np.concatenate([near[i, k], n + own])
    graph = csr_array((weights, ends), shape=(len(own), n + len(own)))
    partners = min_weight_full_bipartite_matching(graph, maximize=True)[1]
    return np.where(partners < n, partners, -1)
