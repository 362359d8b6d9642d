"""Turn each row's best scores into a pairing, and into the weights that the next fit uses."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from ...checks import Floats
from .decoys import pair_probabilities
from .margins import MarginPairs, pair_by_margin, runners_up
from .top_scores import TopScores

# A row that has no partner still shows how the shapes line up. It has this weight, which is
# spread over its best columns by a softmax with this many nats for each unit of margin.
_UNSHARED_WEIGHT = 0.3
_SHARPNESS = 1.5


class Correspondence(NamedTuple):
    """A pairing of the rows of X, in hard and in soft form.

    Attributes:
        pairs: the pairing, with its margins.
        runners_up: the second-best pairing, which gives the decoys.
        probabilities: the probability that each pair is true.
        weights: the weight of each possible pair, with a row for each row of X.
    """

    pairs: MarginPairs
    runners_up: MarginPairs
    probabilities: Floats
    weights: csr_array

    @classmethod
    def of(cls, top: TopScores) -> Correspondence:
        """Return the correspondence that these scores imply."""
        pairs = pair_by_margin(top)
        seconds = runners_up(top, pairs.partners)
        probabilities = pair_probabilities(pairs, seconds)
        shares = softmax(_SHARPNESS * pairs.all_differences, axis=1)
        weights = shares * _UNSHARED_WEIGHT * (1 - probabilities[:, None])
        weights += (top.columns == pairs.partners[:, None]) * probabilities[:, None]
        starts = np.arange(0, weights.size + 1, weights.shape[1])
        entries = (weights.ravel().astype(np.float32), top.columns.flatten(), starts)
        matrix = csr_array(entries, (len(weights), len(top.column_scores)))
        return cls(pairs, seconds, probabilities, matrix)
