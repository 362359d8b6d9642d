"""The two white sets that a search works on. Each matcher adds what it caches about them."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Self

import numpy as np

from ..assignment.sparse import distinct
from ..checks import Floats, Pairing
from ..transforms.frames import Frames

# The rows of a part are clipped here, since a few far rows may be a large share of it.
LARGEST_IN_A_PART = 1e6
# Even at the least noise, a white set is far narrower than this many standard deviations.
_LABEL_DISTANCE = 1e7


@dataclass(frozen=True, eq=False)
class Sets:
    """The white sets, which have equally many columns.

    Attributes:
        X, Y: the white rows of Y1 and of Y2.
        known_x, known_y: the white rows of the pairs that are known in advance.
        frames: how the white rows relate to the caller's.
        guessed: where the caller's guess puts each row of X, in white units, or None.
        labels: the label of each row of X and of Y, or None.
    """

    X: Floats
    Y: Floats
    known_x: Floats
    known_y: Floats
    frames: Frames
    _: KW_ONLY
    guessed: Floats | None = None
    labels: tuple[Pairing, Pairing] | None = None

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
        guessed = None if self.guessed is None else self.guessed[rows_x]
        labels = self.labels and (self.labels[0][rows_x], self.labels[1][rows_y])
        return replace(self, X=X, Y=Y, guessed=guessed, labels=labels)

    def apart_by_label(self, X: Floats, Y: Floats) -> tuple[Floats, Floats]:
        """Return both sets, in units of the noise, with each label's rows far from the others."""
        if self.labels is None:
            return X, Y
        step = _LABEL_DISTANCE * np.eye(self.rank)[-1]
        return X + np.outer(self.labels[0], step), Y + np.outer(self.labels[1], step)

    def without_shared_repeats(self) -> Self:
        """Drop repeated rows, which could pair with each other but are no further evidence.

        Both sets drop as many as the one with fewer repeats has. The other's remaining repeats
        may be different points that rounding has merged.
        """
        X, Y = self.apart_by_label(self.X, self.Y)
        labels_x = distinct(X).labels
        labels_y = distinct(Y).labels
        count = min(len(labels) - int(labels.max()) - 1 for labels in (labels_x, labels_y))
        if count == 0:
            return self
        return self.part(_rows_kept(labels_x, count), _rows_kept(labels_y, count))


def _rows_kept(labels: Pairing, count: int) -> Pairing:
    """Return all rows but `count` evenly spaced repeats. Equal rows have equal labels."""
    rows = np.arange(len(labels))
    first_copies = np.unique(labels, return_index=True)[1]
    repeats = np.delete(rows, first_copies)
    return np.delete(rows, repeats[np.arange(count) * len(repeats) // count])
