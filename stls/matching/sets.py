"""The two white sets that a search works on. Each matcher adds what it caches about them."""

from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np

from ..assignment.sparse import distinct
from ..checks import Floats, Pairing
from ..transforms.frames import Frames

# The rows of a part are clipped here, since a few far rows may be a large share of it.
LARGEST_IN_A_PART = 1e6


@dataclass(frozen=True, eq=False)
class Sets:
    """The white sets, which have equally many columns.

    Attributes:
        X, Y: the white rows of Y1 and of Y2.
        known_x, known_y: the white rows of the pairs that are known in advance.
        frames: how the white rows relate to the caller's.
    """

    X: Floats
    Y: Floats
    known_x: Floats
    known_y: Floats
    frames: Frames

    @property
    def rank(self) -> int:
        """The number of white axes."""
        return self.X.shape[1]

    @property
    def fewer_rows(self) -> int:
        """The number of rows of the smaller set."""
        return min(len(self.X), len(self.Y))

    @property
    def more_rows(self) -> int:
        """The number of rows of the larger set."""
        return max(len(self.X), len(self.Y))

    def part(self, rows_x: Pairing, rows_y: Pairing) -> Self:
        """Return these rows of each set."""
        X = np.clip(self.X[rows_x], -LARGEST_IN_A_PART, LARGEST_IN_A_PART)
        Y = np.clip(self.Y[rows_y], -LARGEST_IN_A_PART, LARGEST_IN_A_PART)
        return replace(self, X=X, Y=Y)

    def without_shared_repeats(self) -> Self:
        """Drop repeated rows, which could pair with each other but are no further evidence.

        Both sets drop as many as the one with fewer repeats has. The other's remaining repeats
        may be different points that rounding has merged.
        """
        labels_x = distinct(self.X).labels
        labels_y = distinct(self.Y).labels
        count = min(len(labels) - labels.max() - 1 for labels in (labels_x, labels_y))
        if count == 0:
            return self
        return self.part(_rows_kept(labels_x, count), _rows_kept(labels_y, count))


S = TypeVar("S", bound=Sets)


def _rows_kept(labels: Pairing, count: int) -> Pairing:
    """Return all rows but `count` evenly spaced repeats. Equal rows have equal labels."""
    rows = np.arange(len(labels))
    first_copies = np.unique(labels, return_index=True)[1]
    repeats = np.delete(rows, first_copies)
    return np.delete(rows, repeats[np.arange(count) * len(repeats) // count])
