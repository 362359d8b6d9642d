"""The groups within which links go wrong, and what shuffling within them does on average.

A row is *loose* with some probability, and the loose rows of a block are shuffled among themselves.
A loose row may stay where it is, so fewer links are wrong than loose.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import brentq

from ..checks import Floats, Pairing


@dataclass(frozen=True, eq=False)
class Blocks:
    """Each row's block, numbered from 0."""

    labels: Pairing

    @cached_property
    def sizes(self) -> Pairing:
        """The number of rows of each block."""
        return np.bincount(self.labels)

    @cached_property
    def row_sizes(self) -> Pairing:
        """The size of each row's block."""
        return self.sizes[self.labels]

    @property
    def count(self) -> int:
        """The number of blocks."""
        return len(self.sizes)

    def totals(self, values: Floats) -> Floats:
        """Return for each row the sum of each column over its block."""
        return group_sums(self.labels, values)[self.labels]

    def centred(self, values: Floats) -> Floats:
        """Return each column less its mean in each block."""
        return values - self.totals(values) / self.row_sizes[:, None]

    def wrong_probabilities(self, loose: float) -> Floats:
        """Return the probability that each link is wrong, if rows are loose with this one."""
        return (self._wrong_counts(loose) / self.sizes)[self.labels]

    def loose_share(self, wrong: float) -> float:
        """Return the probability of being loose that makes this share of the links wrong."""

        def excess(loose: float) -> float:
            return float(self._wrong_counts(loose).sum() / len(self.labels) - wrong)

        if wrong == 0 or excess(1) <= 0:
            return float(wrong > 0)
        return float(brentq(excess, 0, 1))

    def _wrong_counts(self, loose: float) -> Floats:
        """Return the wrong links to expect in each block. One loose row stays put, on average."""
        return np.maximum(loose * self.sizes - 1 + (1 - loose) ** self.sizes, 0)


def group_sums(labels: Pairing, values: Floats) -> Floats:
    """Return the sum of each column over the rows that have each label."""
    return np.column_stack([np.bincount(labels, column) for column in values.T])
