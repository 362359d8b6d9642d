"""Take the caller's sets into white coordinates and a standard row order, and answers back out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from ..checks import Floats, Pairing
from .request import Request
from .sets import Sets


@dataclass(frozen=True, eq=False)
class WhiteInput:
    """The caller's sets, whitened, each in order of its first white column.

    Attributes:
        sets: the white sets.
        known: the known pairing, in their row numbers.
        known_rows: the rows of Y that have a known partner, in the order of `sets.known_y`.
        order1, order2: the caller's number for each of their rows.
    """

    sets: Sets
    known: Pairing
    known_rows: Pairing
    order1: Pairing
    order2: Pairing

    @classmethod
    def of(cls, request: Request, axes: int, dtype: DTypeLike) -> WhiteInput:
        """Whiten both sets on their longest axes. Any axis that Y2 lacks is filled with noise."""
        frames = request.frames.leading(axes)
        X = frames.first.white(request.Y1, dtype)
        Y = frames.second.white(request.Y2, dtype)
        lacking = Y[:, request.frames.second.rank :]
        if lacking.size:
            lacking[:] = np.random.default_rng(0).standard_normal(lacking.shape)
        order1 = np.argsort(X[:, 0], kind="stable")
        order2 = np.argsort(Y[:, 0], kind="stable")
        known_rows = np.flatnonzero(request.known >= 0)
        guessed = request.guessed
        labels = request.labels
        sets = Sets(
            X=X[order1],
            Y=Y[order2],
            known_x=X[request.known[known_rows]],
            known_y=Y[known_rows],
            frames=frames,
            guessed=None if guessed is None else frames.second.white(guessed, dtype)[order1],
            labels=labels and (labels[0][order1], labels[1][order2]),
        )
        known = _renumbered(request.known, np.argsort(order1))[order2]
        return cls(sets, known, np.argsort(order2)[known_rows], order1, order2)

    def on_all_axes(self, request: Request) -> Sets:
        """Return the same rows on every axis that each set has, in the caller's precision."""
        X = request.frames.first.white(request.Y1, request.Y1.dtype)[self.order1]
        Y = request.frames.second.white(request.Y2, request.Y2.dtype)[self.order2]
        return Sets(X, Y, X[self.known[self.known_rows]], Y[self.known_rows], request.frames)

    def callers_pairing(self, pairing: Pairing) -> Pairing:
        """Return a pairing of the white sets in the caller's row numbers."""
        return _renumbered(pairing, self.order1)[np.argsort(self.order2)]

    def callers_order(self, values: Floats) -> Floats:
        """Return values for the rows of Y in the order of the rows of Y2."""
        return values[np.argsort(self.order2)]

    def callers_rows(self, rows: Pairing) -> Pairing:
        """Return rows of Y as rows of Y2, in order."""
        return np.sort(self.order2[rows])


def _renumbered(pairing: Pairing, numbers: Pairing) -> Pairing:
    """Return the pairing with each partner's new number, and -1 left as it is."""
    return np.where(pairing >= 0, numbers[pairing], -1)
