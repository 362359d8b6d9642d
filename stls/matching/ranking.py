"""The distinct hypotheses that starts have led to, the best first."""

from collections.abc import Iterable

import numpy as np

from . import held_out
from .hypothesis import Hypothesis, Start
from .noise import Noise
from .refinement import begin, refine
from .selection import first_family, merit, select
from .sets import Sets
from .settings import SETTINGS

_KEPT = 12


class Ranking:
    def __init__(self, sets: Sets) -> None:
        self.sets = sets
        self.hypotheses: list[Hypothesis] = []
        self._confirmations = 0  # further starts that led to the best
        self._settled: set[Hypothesis] = set()

    @property
    def best(self) -> Hypothesis:
        return self.hypotheses[0]

    @property
    def leaders(self) -> list[Hypothesis]:
        """The best, and those that might yet match it."""
        if not self.hypotheses:
            return []
        # A simpler family may save most of a map's price.
        saving, least = 0.7 * self.best.genuine, max(self.best.evidence / 3, 0)
        hopeful = [
            h for h in self.hypotheses[1:8] if h.evidence + saving * h.estimate.price > least
        ]
        return [self.best, *hopeful]

    def consider(self, starts: Iterable[Start], effort: int = 0) -> None:
        """Refine each start that may lead somewhere new."""
        seeds = SETTINGS.seeds * (1 + effort)
        for start in starts:
            if not self.sets.wide and self._pointless(start):
                continue
            before = self.hypotheses[:1]
            if any(twin in before for twin in self._add(self._refined(start))):
                self._confirmations += 1
            elif self.best not in before:
                self._confirmations = 0
            if start.rows is not None and (seeds := seeds - 1) == 0:
                return

    def settle(self) -> None:
        """Give the leaders their own families. If the caller names one, all must be of it."""
        while pending := [
            each
            for each in (self.leaders if self.sets.family == "auto" else self.hypotheses)
            if each not in self._settled
        ]:
            self.hypotheses.remove(pending[0])
            self._settled.add(selected := select(pending[0]))
            self._add(selected)

    def clear(self, effort: int) -> bool:
        """Whether more starts are unlikely to change the winner."""
        if not (self.hypotheses and self.best.allowed):
            return False
        if not self.best.genuine:  # under heavy noise, no map will be
            others = (other for other in self.hypotheses[1:] if other.differs(self.best))
            ahead = all(
                other.evidence < self.best.evidence - 2 * SETTINGS.convincing for other in others
            )
            return (
                effort > 0 and self.best.coverage > 0.8 and self.best.pairs.softness > 0.5 and ahead
            )
        share, z, _ = self.best.closeness
        sure = self.best.evidence > 2 * SETTINGS.convincing and (effort > 0 or z > 3.5)
        return sure and (share > 0.9 or z > 5 or self._confirmations > 0)

    @property
    def certain(self) -> bool:
        """Whether so many seeds led to the winner that any equal would have had some too."""
        if self.sets.wide:  # chance cannot pair held-out rows, and rivals are sought apart
            return self.clear(0)
        alone = not any(other.genuine and other.differs(self.best) for other in self.hypotheses[1:])
        return self._confirmations >= 3 and self.clear(0) and alone

    def _refined(self, start: Start) -> Hypothesis:
        if self.sets.wide:  # their family is chosen at the end
            self._settled.add(found := held_out.refine(self.sets, start, self.hypotheses))
            return found
        return refine(begin(self.sets, start), first_family(self.sets, start), self.hypotheses)

    def _pointless(self, start: Start) -> bool:
        sets, variance = self.sets, Noise.of(start.covariance).variance
        if start.rows is not None:
            return self._explains(start)
        if sets.crowded(variance):
            return True
        # A blur is no threat to a sharp winner, whose rivals are as sharp and come as seeds.
        blurred = sets.spatial and variance > 0.1 * np.mean(sets.spacing[sets.cores[0]]) ** 2
        return blurred and self.clear(0) and variance > 25 * self.best.noise.variance

    def _explains(self, seed: Start) -> bool:
        """Whether a hypothesis has the seed's rows within a fifth of their spacing already."""
        moved = self.sets.X[seed.rows] @ seed.R + seed.offset
        room = np.vdot(seed.R, seed.R) * np.sum(self.sets.spacing[seed.rows] ** 2) / self.sets.rank
        for hypothesis in self.hypotheses:
            gaps = hypothesis.estimate.fitted[seed.rows] - moved
            if np.vdot(gaps, gaps) < room / 25:
                self._confirmations += hypothesis is self.best
                return True
        return False

    def _add(self, new: Hypothesis) -> list[Hypothesis]:
        """Keep the best of a hypothesis and its twins, and return the twins."""
        if new in self.hypotheses:
            return [new]
        if self.hypotheses and not _bold(new):  # a seed that came to nothing
            return []
        twins = [old for old in self.hypotheses if new.within(old) or old.within(new)]
        rest = [old for old in self.hypotheses if old not in twins]
        kept = max([*twins, new], key=rank)
        self.hypotheses = sorted([*rest, kept], key=rank, reverse=True)[:_KEPT]
        return twins


def rank(hypothesis: Hypothesis) -> tuple[bool, bool, float]:
    """By merit, of which lining up the shapes alone earns a third."""
    worth = merit(hypothesis)
    return (
        hypothesis.allowed,
        _bold(hypothesis),
        worth if hypothesis.genuine else min(worth, worth / 3),
    )


def _bold(hypothesis: Hypothesis) -> bool:
    """A map that explains next to nothing must not lead by saying nothing."""
    if hypothesis.sets.wide:
        return True
    spare = hypothesis.pairs.count > 1.5 * (hypothesis.sets.rank + 1)  # or any map would fit
    return hypothesis.coverage > 0.5 or (spare and hypothesis.evidence > SETTINGS.convincing)
