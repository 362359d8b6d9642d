"""The distinct candidates that a search has found, and the rule for when it can stop."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from .candidate import CONVINCING, Candidate
from .sets import Sets
from .starts import Initializer, Source, Start

logger = logging.getLogger(__name__)

_MAX_CANDIDATES = 12
# A map that lines up the shapes but not the rows has its merit divided by this.
_SHAPE_ONLY_DISCOUNT = 3
# The search stops after its first pass only if the closeness test gives this z.
_FIRST_PASS_Z = 3.5
# With this z, or this share of the rows close, the closeness test leaves no doubt.
_OVERWHELMING_Z = 5
_OVERWHELMING_SHARE = 0.9


class Ranking[S: Sets, C: Candidate](ABC):
    """Refines starts on one pair of sets, and keeps the distinct results.

    Attributes:
        sets: the sets.
        candidates: the results, the best first.
        confirmations: how many further starts have led to the best.
    """

    def __init__(self, sets: S) -> None:
        self.sets = sets
        self.candidates: list[C] = []
        self.confirmations = 0

    @property
    def best(self) -> C:
        """The leading candidate."""
        return self.candidates[0]

    @property
    def succeeded(self) -> bool:
        """Whether the leading candidate is significant."""
        return bool(self.candidates) and self.best.significant

    @abstractmethod
    def refine(self, start: Start) -> C:
        """Return the candidate that a start leads to."""

    def draw(self, sources: Sequence[Source], rng: np.random.Generator, effort: int) -> None:
        """Make one pass over the sources."""
        logger.info(
            "pass %d on %d and %d rows, %d axes",
            effort + 1,
            len(self.sets.X),
            len(self.sets.Y),
            self.sets.rank,
        )
        for source in sources:
            needs_whole_shape = isinstance(source, Initializer) and source.needs_whole_shape
            if not (needs_whole_shape and self.is_beyond_doubt()):
                self.consider(source(self.sets, rng, effort), _name(source), effort)
        self.settle()

    def challenge(
        self,
        rivals: Sequence[Callable[[C, np.random.Generator], Iterable[Start]]],
        rng: np.random.Generator,
    ) -> None:
        """Try starts that are made to beat the best, and again if one beats it convincingly."""
        evidence = 0.0
        while self.candidates and self.best.evidence > evidence + CONVINCING:
            best = self.best
            evidence = best.evidence
            for source in rivals:
                self.consider(source(best, rng), f"rivals by {_name(source)}", effort=1)
            self.settle()

    def consider(self, starts: Iterable[Start], origin: str, effort: int = 0) -> None:
        """Refine the starts that are worth it. `origin` names their source in the log."""
        count = 0
        for start in self.worthwhile(starts, effort):
            count += 1
            leader = self.candidates[:1]
            candidate = self.refine(start)
            logger.debug("%s: %s", origin, candidate)
            duplicates = self.add(candidate)
            if any(each in leader for each in duplicates):
                self.confirmations += 1
            elif self.best not in leader:
                self.confirmations = 0
        if count:
            logger.info("%s: %d refined, and the best so far has %s", origin, count, self.best)

    def worthwhile(self, starts: Iterable[Start], effort: int) -> Iterable[Start]:
        """Return the starts that may lead somewhere new."""
        return starts

    def settle(self) -> None:
        """Finish any work on the leaders that is too slow to do for every start."""
        return

    def add(self, new: C) -> list[C]:
        """Keep the best of a candidate and its duplicates, and return the duplicates."""
        if new in self.candidates:
            return [new]
        if self.candidates and not new.explains_enough:
            return []
        duplicates = [
            old for old in self.candidates if new.is_contained_in(old) or old.is_contained_in(new)
        ]
        others = [old for old in self.candidates if old not in duplicates]
        kept = max([*duplicates, new], key=sort_key)
        self.candidates = sorted([*others, kept], key=sort_key, reverse=True)[:_MAX_CANDIDATES]
        return duplicates

    def can_stop(self, effort: int) -> bool:
        """Whether more starts are unlikely to change the winner."""
        if not (self.candidates and self.best.allowed and self.best.significant):
            return False
        if self.best.evidence <= 2 * CONVINCING:
            return False
        closeness = self.best.closeness
        if effort == 0 and closeness.z <= _FIRST_PASS_Z:
            return False
        overwhelming = closeness.share > _OVERWHELMING_SHARE or closeness.z > _OVERWHELMING_Z
        return overwhelming or self.confirmations > 0

    def is_beyond_doubt(self) -> bool:
        """Whether the rest of this pass can skip the sources that need the whole shape."""
        return self.can_stop(0)


def sort_key(candidate: Candidate) -> tuple[bool, bool, float]:
    """Sort key. A positive merit is discounted if the rows fail the closeness test."""
    merit = candidate.merit
    if not candidate.significant:
        merit = min(merit, merit / _SHAPE_ONLY_DISCOUNT)
    return candidate.allowed, candidate.explains_enough, merit


def _name(source: object) -> str:
    """Return what to call a source in the log."""
    if isinstance(source, Initializer):
        return source.name
    return getattr(source, "__name__", type(source).__name__).replace("_", " ")
