"""A candidate of the embedding matcher: one state of self-learning."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...checks import Floats, Mask
from ..candidate import Candidate, Closeness
from . import decoys
from .correspondence import Correspondence
from .sets import EmbeddingSets
from .views import squared_cosine_sums

# Two candidates are the same if more than this share of their pairs agree.
_SAME_AGREEMENT = 0.5
# An axis that the white map shrinks below this cannot mirror.
_LEAST_STRETCH = 0.05


@dataclass(frozen=True, eq=False)
class EmbeddingCandidate(Candidate):
    """Candidates are compared by their pairs, since each map fits its own pairs exactly.

    Attributes:
        correspondence: the pairs.
    """

    sets: EmbeddingSets
    correspondence: Correspondence

    @cached_property
    def R(self) -> Floats:
        """The white map: the cross-moment of the pairs that are not held out."""
        sets = self.sets
        moment = (sets.x.T * ~sets.held_out) @ (self.correspondence.weights @ sets.y)
        return sets.scored_view.white_map(moment, sets.frames)

    @cached_property
    def closeness(self) -> Closeness:
        """Compare the margins of the held-out rows with those of decoys.

        A held-out row scores from one pair more than its fitted rivals do. A margin that this
        could account for twice over counts as zero.
        """
        sets = self.sets
        rows = sets.x[sets.held_out]
        weights = self.correspondence.weights.sum(axis=1) * ~sets.held_out
        from_all_pairs = squared_cosine_sums(rows, sets.x, weights) + 1e-20
        bias = np.log1p(sets.most_alike / from_all_pairs)
        margins = self.correspondence.pairs.log_ratios[sets.held_out]
        margins = margins * (margins > 2 * bias)
        runners_up = self.correspondence.runners_up.log_ratios
        return decoys.closeness(margins, runners_up, sets.decoy_margins)

    @cached_property
    def mirrored(self) -> bool | None:
        return self.sets.frames.mirrors(self.R, _LEAST_STRETCH)

    @property
    def evidence_error(self) -> float:
        """Two nats and a third of the evidence, which only takes the scores to be normal."""
        return 2 + abs(self.evidence) / 3

    def is_contained_in(self, other: EmbeddingCandidate) -> bool:
        return self.agreement(other) > _SAME_AGREEMENT

    def differs_from(self, other: EmbeddingCandidate) -> bool:
        return not self.is_contained_in(other)

    def agrees_at_rows(self, other: EmbeddingCandidate) -> Mask:
        return self.partners == other.partners
