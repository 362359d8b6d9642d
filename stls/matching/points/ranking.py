"""The point matcher's ranking: which starts are worth refining, and which candidates a family."""

import logging
from collections.abc import Iterable, Iterator

import numpy as np

from ...numerics.noise import Noise
from ..candidate import CONVINCING, NEARLY_ALL
from ..ranking import Ranking
from ..starts import Start
from . import em
from .candidate import PointCandidate
from .model_selection import first_family, in_best_family
from .sets import PointSets

logger = logging.getLogger(__name__)

# A contender has at least the best's evidence divided by this.
_CONTENDER_DIVISOR = 3
# A simpler family may save this share of a map's Occam penalty.
_POSSIBLE_SAVING = 0.7
_ENOUGH_CONFIRMATIONS = 2
# A start is known already if a candidate puts its rows within their spacing divided by this.
_SAME_PLACE_DIVISOR = 5
# A start is blurred if its variance is over this share of the squared spacing, and over this many
# times the winner's. The twin of a noisy winner is as wide as the spacing, but must be tried.
_BLURRED_BY_SPACING = 0.1
_BLURRED_BY_NOISE = 25


class PointRanking(Ranking[PointSets, PointCandidate]):
    """Refines starts by EM."""

    def __init__(self, sets: PointSets) -> None:
        super().__init__(sets)
        self._settled: set[PointCandidate] = set()

    @property
    def contenders(self) -> list[PointCandidate]:
        """The best candidate, and those that might match it in a simpler family."""
        if not self.candidates:
            return []
        saving = _POSSIBLE_SAVING if self.best.significant else 0
        least = max(self.best.evidence / _CONTENDER_DIVISOR, 0)
        others = [
            each
            for each in self.candidates[1:]
            if each.evidence + saving * each.estimate.occam_penalty > least
        ]
        return [self.best, *others]

    def refine(self, start: Start) -> PointCandidate:
        family = first_family(self.sets, start)
        return em.refine(em.begin(self.sets, start), family, self.candidates)

    def worthwhile(self, starts: Iterable[Start], effort: int) -> Iterator[Start]:
        """Yield the starts that may lead somewhere new, with a limit on the local ones."""
        local_starts_left = self.sets.config.local_starts * (1 + effort)
        for start in starts:
            if not start.local:
                if not self._is_too_blurred(start):
                    yield start
                continue
            known = self._candidate_that_holds(start)
            if known:
                self.confirmations += known is self.best
                continue
            yield start
            local_starts_left -= 1
            if local_starts_left == 0:
                return

    def settle(self) -> None:
        """Give each contender its best family. If the caller names one, all must be of it."""
        while True:
            wanted = self.candidates if self.sets.family else self.contenders
            pending = [each for each in wanted if each not in self._settled]
            if not pending:
                return
            self.candidates.remove(pending[0])
            settled = in_best_family(pending[0])
            logger.info("after the choice of family, a contender has %s", settled)
            self._settled.add(settled)
            self.add(settled)

    def can_stop(self, effort: int) -> bool:
        if self.candidates and self.best.allowed and not self.best.significant:
            return effort > 0 and self._leads_under_heavy_noise()
        return super().can_stop(effort)

    def is_beyond_doubt(self) -> bool:
        """Whether so many starts have led to the winner that any equal would have had one too."""
        return self.confirmations >= _ENOUGH_CONFIRMATIONS and self.can_stop(0)

    def _leads_under_heavy_noise(self) -> bool:
        """Whether the best is far ahead in noise so heavy that no map could be significant."""
        best = self.best
        if best.coverage <= NEARLY_ALL or best.sums.softness <= 0.5:
            return False
        rivals = (each for each in self.candidates[1:] if each.differs_from(best))
        return all(each.evidence < best.evidence - 2 * CONVINCING for each in rivals)

    def _is_too_blurred(self, start: Start) -> bool:
        """Whether a start is too vague for EM to be quick, or to threaten a sharp winner."""
        sets = self.sets
        variance = Noise.of(start.covariance).variance
        if sets.crowded(variance):
            return True
        if not (sets.spatial and self.can_stop(0)):
            return False
        # The rivals of a sharp winner are as sharp, and come as local starts.
        spacing = np.mean(sets.spacing[sets.core_x])
        blurred = variance > _BLURRED_BY_SPACING * spacing**2
        return bool(blurred and variance > _BLURRED_BY_NOISE * self.best.noise.variance)

    def _candidate_that_holds(self, start: Start) -> PointCandidate | None:
        """Return a candidate that already puts a local start's rows where the start does."""
        sets = self.sets
        moved = sets.X[start.rows] @ start.R + start.offset
        squared_spacing = (
            np.vdot(start.R, start.R) * np.sum(sets.spacing[start.rows] ** 2) / sets.rank
        )
        for candidate in self.candidates:
            differences = candidate.estimate.fitted[start.rows] - moved
            if np.vdot(differences, differences) < squared_spacing / _SAME_PLACE_DIVISOR**2:
                return candidate
        return None
