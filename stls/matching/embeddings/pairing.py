"""From the winner to the final pairs, and the probability of each."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ...checks import Floats, Pairing
from ...numerics.linalg import row_products
from ..candidate import NEARLY_ALL
from . import self_learning
from .candidate import EmbeddingCandidate
from .correspondence import Correspondence
from .sets import EmbeddingSets
from .views import Singles

# A pair with this log ratio to its rivals is still worth showing, with its low confidence.
_LEAST_LOG_RATIO = -0.15
# A known pair is contradicted if either of its rows is in another pair with this probability.
_CONTRADICTING = 0.9
# Each row is compared with this many near copies. They are told apart as if by this many
# independent axes, since real axes are far from independent.
_NEAR_COPIES = 6
_INDEPENDENT_AXES = 16


class FinalPairs(NamedTuple):
    """The pairs of all rows.

    Attributes:
        pairing: each row of Y's partner in X, or -1.
        probabilities: the probability that each of those pairs is true.
        contradicted: the rows of Y whose known partner the other pairs rule out.
        weights: the weight of each possible pair, with a row for each row of X.
    """

    pairing: Pairing
    probabilities: Floats
    contradicted: Pairing
    weights: csr_array


def final_pairs(winner: EmbeddingCandidate, sets: EmbeddingSets, known: Pairing) -> FinalPairs:
    """Pair all rows, and keep the known pairs.

    The verdict is in, so the pairs of the held-out rows now count in the scores too.
    """
    state = winner if winner.sets is sets else self_learning.refine(sets, winner.R)
    found = Correspondence.of(self_learning.scores_from_pairs(sets, state.correspondence.weights))
    partners = found.pairs.partners
    shown = (found.pairs.log_ratios > _LEAST_LOG_RATIO) | (state.coverage > NEARLY_ALL)
    rows = np.flatnonzero((partners >= 0) & shown)
    pairing = np.full(len(known), -1)
    pairing[partners[rows]] = rows
    probabilities = np.zeros(len(known))
    probabilities[partners[rows]] = found.probabilities[rows]

    known_rows = np.flatnonzero(known >= 0)
    known_partners = known[known_rows]
    strongest = np.maximum(probabilities[known_rows], found.probabilities[known_partners])
    paired_otherwise = (pairing[known_rows] != known_partners) & (strongest > _CONTRADICTING)
    contradicted = known_rows[paired_otherwise & winner.significant]
    displaced = np.isin(pairing, known_partners)
    pairing[displaced] = -1
    probabilities[displaced] = 0
    pairing[known_rows] = known_partners
    return FinalPairs(pairing, probabilities, contradicted, found.weights)


def uncontested(
    sets: EmbeddingSets, pairing: Pairing, moved: Singles, unexplained: float
) -> Floats:
    """Return the probability that neither row of a pair should give way to a near copy of itself.

    A copy whose cosine is lower by d has the odds `exp(-16 d / unexplained)` against the row.

    Args:
        sets: the sets.
        pairing: the final pairing.
        moved: X under the final map, in the scored view.
        unexplained: the share of Y2's variance that the final map misses.
    """
    y = sets.y
    partners = moved[pairing]
    copies_x = sets.neighbours_x.columns[pairing, :_NEAR_COPIES].T
    copies_y = sets.neighbours_y.columns[:, :_NEAR_COPIES].T
    with_copy_of_x = [row_products(moved[copies], y) for copies in copies_x]
    with_copy_of_y = [row_products(partners, y[copies]) for copies in copies_y]
    differences = np.array([with_copy_of_x, with_copy_of_y]) - row_products(partners, y)
    rate = _INDEPENDENT_AXES / max(unexplained, 1e-4)
    odds = np.exp(np.minimum(rate * differences, 0)).sum(axis=1)
    return 1 / (1 + odds.max(axis=0))
