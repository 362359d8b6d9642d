"""Local starts in two or three dimensions, for sets that overlap in part."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import comb
from typing import NamedTuple

import numpy as np

from ....assignment.sparse import distinct
from ....checks import Floats, Pairing
from ....numerics.neighbours import nearest
from ...starts import Start
from ..sets import PointSets
from .base import PointInitializer
from .hash_index import Index, build_index
from .verification import LocalMaps, verify

# Between batches of this many proposals, Python can act on Ctrl-C.
_BATCH = 50_000


class Budget(NamedTuple):
    """What one pass of geometric hashing may spend.

    Attributes:
        code_neighbours: how many of a row's neighbours its codes are drawn from.
        proposals_a_row: how many proposals are tested for each row.
        max_proposals: how many are tested in all.
        test_neighbours: how many neighbours may be partners in a test.
        noise: the noise that a test expects, as a share of the rows' spacing.
    """

    code_neighbours: int
    proposals_a_row: int
    max_proposals: int
    test_neighbours: int
    noise: float


@dataclass(frozen=True)
class GeometricHashing(PointInitializer):
    """Find small patterns that both sets hold (Wolfson and Rigoutsos 1997).

    Any p + 2 points obey one affine dependence, `sum c_i x_i = 0` with `sum c_i = 0`, and no affine
    map changes c. Each row with p + 1 of its neighbours gives such a code. Two like codes propose
    a local map, which is then tested on further neighbours (Lang and others 2010).

    Attributes:
        budgets: what each pass may spend.
        kept: how many of the best proposals may become starts.
    """

    name = "geometric hashing"
    needs_whole_shape = False

    budgets: tuple[Budget, ...] = (
        Budget(6, 20, 100_000, 32, 0.1),
        Budget(7, 100, 500_000, 64, 0.13),
        Budget(9, 400, 1_500_000, 64, 0.15),
    )
    kept: int = 400

    def propose(self, sets: PointSets, rng: np.random.Generator, effort: int) -> Iterator[Start]:
        if not sets.spatial:
            return
        # Neighbours are alike in the caller's axes under a mild shear, and in white ones under any.
        lengths_x = sets.frames.first.lengths
        lengths_y = sets.frames.second.lengths
        yield from self._starts(sets, lengths_x, lengths_y, rng, self.budgets[effort])
        if effort:
            ones = np.ones(sets.rank)
            yield from self._starts(sets, ones, ones, rng, self.budgets[effort - 1])

    def _starts(
        self,
        sets: PointSets,
        scale_x: Floats,
        scale_y: Floats,
        rng: np.random.Generator,
        budget: Budget,
    ) -> Iterator[Start]:
        """Yield local starts, with neighbours found after each axis is multiplied by its scale."""
        p = sets.rank
        x = distinct(sets.X * scale_x)
        y = distinct(sets.Y * scale_y)
        row_of_point = np.unique(x.labels, return_index=True)[1]
        # The smaller set asks, since its rows are the likelier to have partners.
        y_asks = len(y.points) < len(x.points)
        asking = y.points if y_asks else x.points
        answering = x.points if y_asks else y.points
        sign = sets.frames.required_sign
        for found in self._local_maps(asking, answering, sign, rng, budget):
            R, offset, spread, rows, partners = found
            if y_asks:
                R = np.linalg.inv(R)
                offset = -offset @ R
                spread = spread * np.linalg.norm(R) / np.sqrt(p)
                rows = partners
            covariance = np.diag((spread / scale_y) ** 2)
            white = scale_x[:, None] * R / scale_y
            yield Start(white, offset / scale_y, covariance, row_of_point[rows])

    def _local_maps(
        self, asking: Floats, answering: Floats, sign: int, rng: np.random.Generator, budget: Budget
    ) -> Iterator[tuple[Floats, Floats, float, Pairing, Pairing]]:
        """Yield maps from the asking set to the other, the best first.

        Each comes as R, the offset, the noise, and the rows of each set that it pairs.
        """
        p = asking.shape[1]
        count = budget.proposals_a_row * max(len(asking), len(answering) // 3)
        count = min(count, budget.max_proposals)
        codes_a_row = comb(budget.code_neighbours, p + 1)
        centres = np.sort(rng.permutation(len(asking))[: count // codes_a_row])
        queries = _index(asking, centres, budget)
        entries = _index(answering, np.arange(len(answering)), budget)
        if min(len(queries.codes), len(entries.codes)) == 0:
            return
        answers = nearest(queries.codes, entries.codes, -(-count // len(queries.codes)))[0]
        asked = np.repeat(np.arange(len(answers)), answers.shape[1])
        answers = answers.ravel()

        def test(proposals: Pairing | slice) -> LocalMaps:
            return verify(
                queries, entries, asked[proposals], answers[proposals], sign, budget.noise
            )

        batches = [slice(first, first + _BATCH) for first in range(0, len(asked), _BATCH)]
        scores = np.concatenate([test(batch).scores for batch in batches])
        best = np.argsort(-scores)[: self.kept]
        # Chance gives the best of these proposals about the log of their number. One that was
        # not plausible enough to test scores 0.
        best = best[scores[best] > max(np.log(len(scores)) - 2, 0)]

        tested = test(best)
        seen: set[tuple[int, int]] = set()
        for k, centre in enumerate(queries.members[asked[best], 0]):
            partners = tested.partners[k]
            if (centre, partners[0]) in seen:
                continue
            rows = queries.near[centre, : len(partners)][partners >= 0]
            partners = partners[partners >= 0]
            seen.update(zip(rows.tolist(), partners.tolist(), strict=True))
            yield tested.maps[k, :p], tested.maps[k, p], tested.noise[k], rows, partners


def _index(points: Floats, centres: Pairing, budget: Budget) -> Index:
    """Return the index of these centres, within the budget."""
    return build_index(points, centres, budget.code_neighbours, budget.test_neighbours)
