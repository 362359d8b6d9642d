"""Two sets of embeddings, with the facts about them that every step reads."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ...assignment.sparse import distinct
from ...checks import Floats, Mask, Pairing
from ...numerics.frame import Frame
from ...numerics.linalg import row_products
from ...numerics.whitening import subset_frame
from ...transforms.frames import Frames
from ..sets import Sets
from .config import EmbeddingConfig
from .margins import pair_by_margin
from .top_scores import TopScores, nearest_others, top_scores
from .views import Singles, View

# A set is large if it has this many times the rows of a part.
_LARGE = 1.5
# A set is round if its long axes exceed the median one by less than this times what chance gives.
_ROUND = 1.2


@dataclass(frozen=True, eq=False)
class EmbeddingSets(Sets):
    """White sets in single precision.

    Attributes:
        config: the matcher's settings.
        held_out: the rows of X that judge a map, and are never fitted.
        known_partners: each row of X's known partner among these rows of Y, or -1.
    """

    config: EmbeddingConfig
    held_out: Mask
    known_partners: Pairing

    @property
    def large(self) -> bool:
        """Whether there are too many rows to hold a score for every pair."""
        return self.more_rows > _LARGE * self.config.part_rows

    @property
    def round(self) -> bool:
        """Whether the axes are so alike in length that the two sets' longest need not agree."""
        frames = self.frames
        return _is_round(frames.first, len(self.X)) or _is_round(frames.second, len(self.Y))

    @property
    def scored_view(self) -> View:
        """The view in which pairs are scored."""
        return View(self.config.scored_axes, self.config.scored_power)

    @cached_property
    def x(self) -> Singles:
        """X in the scored view."""
        return self.scored_view.of(self.X, self.frames.first)

    @cached_property
    def y(self) -> Singles:
        """Y in the scored view."""
        return self.scored_view.of(self.Y, self.frames.second)

    @cached_property
    def neighbours_x(self) -> TopScores:
        """Each row's nearest others in X. Scores weigh the axes as if none were whitened."""
        return self._neighbours(self.X, self.frames.first)

    @cached_property
    def neighbours_y(self) -> TopScores:
        """Each row's nearest others in Y."""
        return self._neighbours(self.Y, self.frames.second)

    @cached_property
    def most_alike(self) -> Floats:
        """Each held-out row's largest squared cosine to its nearest or most opposite row of X."""
        rows = self.x[self.held_out]
        nearest = self.x[self.neighbours_x.columns[self.held_out, 0]]
        opposite = self.x[top_scores(-rows, self.x, 1).columns[:, 0]]
        return np.maximum(row_products(rows, nearest) ** 2, row_products(rows, opposite) ** 2)

    @cached_property
    def decoy_margins(self) -> Floats:
        """The margins of the false pairs that each set makes with itself, no row with its own."""
        pairs = [pair_by_margin(each) for each in (self.neighbours_x, self.neighbours_y)]
        return np.concatenate([each.log_ratios for each in pairs])

    @cached_property
    def copies(self) -> Pairing:
        """How many rows of X are the same as each."""
        labels = distinct(self.X).labels
        return np.bincount(labels)[labels]

    def part(self, rows_x: Pairing, rows_y: Pairing) -> Self:
        """Return these rows of each set."""
        # The extra last place sends -1 to itself.
        places = np.full(len(self.Y) + 1, -1)
        places[rows_y] = np.arange(len(rows_y))
        return replace(
            super().part(rows_x, rows_y),
            held_out=self.held_out[rows_x],
            known_partners=places[self.known_partners[rows_x]],
        )

    def on_own_axes(self) -> EmbeddingSets:
        """Return a part whitened on its own principal axes, which may be far from the whole's."""
        first = subset_frame(self.frames.first, self.X)
        second = subset_frame(self.frames.second, self.Y)
        rank = min(first.rank, second.rank)
        if rank == 0:
            return self
        first = first.leading(rank)
        second = second.leading(rank)
        frames = self.frames
        return replace(
            self,
            X=first.white(self.X, np.float32),
            Y=second.white(self.Y, np.float32),
            known_x=first.white(self.known_x, np.float32),
            known_y=second.white(self.known_y, np.float32),
            frames=Frames(frames.first.then(first), frames.second.then(second), frames.mirror),
        )

    def _neighbours(self, white: Floats, frame: Frame) -> TopScores:
        return nearest_others(
            View(self.config.scored_axes, 1).of(white, frame), self.config.options
        )


def _is_round(frame: Frame, n: int) -> bool:
    """Compare the 98th percentile of the axes' lengths with their median."""
    lengths = frame.lengths
    p = len(lengths)
    # This is how far a sample from a round cloud spreads them (Marchenko and Pastur 1967).
    by_chance = 1 + np.sqrt(p / n)
    return bool(lengths[p // 50] < _ROUND * by_chance * lengths[p // 2])
