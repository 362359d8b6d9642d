"""The distinct guesses found so far on one view."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import compress
from operator import attrgetter

import numpy as np

from . import neighbours
from .guess import Guess, View
from .refine import refine
LOG=[]
_evidence = attrgetter("evidence")

@dataclass
class Findings:
    view: View
    guesses: list[Guess] = field(default_factory=list)  # most evidence first

    @property
    def best(self) -> Guess:
        return self.guesses[0]

    def consider(self, starts: Iterable[Guess]) -> None:
        for start in starts:
            guess = refine(self.view, start, self.guesses)
            LOG.append((self.view.rank,getattr(starts,'__name__',''),guess and round(guess.evidence)))
            if guess is None:
                continue
            twins = [guess.agrees_with(other) for other in self.guesses]
            best = max([guess, *compress(self.guesses, twins)], key=_evidence)
            rest = (other for other, twin in zip(self.guesses, twins, strict=True) if not twin)
            self.guesses = sorted([best, *rest], key=_evidence, reverse=True)

    def closeness(self) -> float:
        """A z-score for rows of Y lying nearer to a mapped row of X than to each other.

        Two samples of one shape line up too, but only the same points score well here.
        """
        A, B = self.best.standardised(self.view.X, np.unique(self.view.Y, axis=0))
        nearer = neighbours.nearest(A, B, 1)[1][:, 0] < neighbours.spacing(A)
        chance = len(B) / (len(self.view.Y) + len(B) - 1)
        return float((nearer.mean() - chance) / np.sqrt(chance * (1 - chance) / len(A)))

    def clear(self) -> bool:
        """Whether more starts are unlikely to change the winner."""
        return bool(self.guesses) and self.best.evidence > 5 and self.closeness() > 3.5
