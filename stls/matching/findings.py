"""The distinct guesses found so far on one view."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import compress
from operator import attrgetter

import numpy as np

from ..assignment.sparse import distinct
from ..checks import Floats
from . import neighbours
from .evidence import tolerance
from .guess import Guess, View
from .refine import refine

_MIRRORED = 48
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
        if self.guesses and self._sharpened is not self.best:
            R, offset, covariance, _ = self.best
            self._add(refine(self.view, Guess(R, offset, covariance / 12), self.guesses))
            self._sharpened = self.best

    def mirror(self) -> bool:
        """Try the best map after X's likeliest mirror symmetry. Returns whether that beat it."""
        X, (R, offset, covariance, evidence) = self.view.X, self.best
        normal = _likeliest_mirror(X)
        twin = Guess(R - 2 * np.outer(normal, normal @ R), offset, 4 * covariance)
        self._add(refine(self.view, twin, self.guesses))
        return self.best.evidence > evidence + tolerance(X.size)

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


def _likeliest_mirror(X: Floats) -> Floats:
    """Its unit normal. A mirror swaps two rows of equal norm, and is normal to their difference."""
    outer = X[np.argsort(-np.linalg.norm(X, axis=1))[:_MIRRORED]]
    normals = (outer[:3, None] - outer).reshape(-1, X.shape[1])
    lengths = np.linalg.norm(normals, axis=1, keepdims=True)
    normals = (normals / np.maximum(lengths, 1e-100))[lengths[:, 0] >= lengths.max() / 10]
    probe = outer[::4]
    images = probe - 2 * (normals @ probe.T)[:, :, None] * normals[:, None]
    squares = neighbours.nearest(images.reshape(-1, X.shape[1]), X, 1)[1]
    return normals[squares.reshape(len(normals), -1).mean(axis=1).argmin()]
