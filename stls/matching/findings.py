"""The distinct guesses found so far on one view."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import compress
from operator import attrgetter

import numpy as np

from ..assignment.sparse import distinct
from . import neighbours
from .guess import Guess, View
from .refine import refine

_evidence = attrgetter("evidence")


@dataclass
class Findings:
    view: View
    guesses: list[Guess] = field(default_factory=list)  # most evidence first
    confirmations: int = 0  # further starts that led to the best
    _sharpened: Guess | None = None

    @property
    def best(self) -> Guess:
        return self.guesses[0]

    def consider(self, starts: Iterable[Guess]) -> None:
        for start in starts:
            if self._add(refine(self.view, start, self.guesses)):
                self.confirmations += 1

    def sharpen(self) -> None:
        """EM can rest at a high noise that explains strays away, so retry at a far lower one."""
        if self._sharpened is not self.best:
            R, offset, covariance, _ = self.best
            self._add(refine(self.view, Guess(R, offset, covariance / 12), self.guesses))
            self._sharpened = self.best

    def closeness(self) -> tuple[float, float]:
        """The share of Y's rows that lie nearer to a mapped row of X than to each other, and its z.

        Two samples of one shape line up too, but only the same points score well here.
        """
        A, B = self.best.standardised(self.view.X, distinct(self.view.Y).points)
        share = np.mean(neighbours.nearest(A, B, 1)[1][:, 0] < neighbours.spacing(A))
        chance = len(B) / (len(self.view.Y) + len(B) - 1)
        return float(share), float((share - chance) / np.sqrt(chance * (1 - chance) / len(A)))

    def clear(self) -> bool:
        """Whether more starts are unlikely to change the winner."""
        if not self.guesses or self.best.evidence < 5:
            return False
        share, z = self.closeness()
        return z > 3.5 and (share > 0.9 or self.confirmations > 0)

    def _add(self, guess: Guess) -> bool:
        """Keep the better of guesses that agree. Returns whether this one agrees with the best."""
        twins = [guess.agrees_with(other) for other in self.guesses]
        if self.guesses and not twins[0] and guess.evidence > self.best.evidence:
            self.confirmations = 0
        kept = max([guess, *compress(self.guesses, twins)], key=_evidence)
        rest = [other for other, twin in zip(self.guesses, twins, strict=True) if not twin]
        self.guesses = sorted([*rest, kept], key=_evidence, reverse=True)
        return any(twins[:1])
