"""Seeds from local patterns, for sets that overlap in part: geometric hashing.

Any p + 2 points obey one affine dependence, `sum c_i x_i = 0` with `sum c_i = 0`, and no affine map
changes c (Wolfson and Rigoutsos 1997). Each row with p + 1 of its neighbours gives such a code.
Two like codes propose a local map, which is then tested on further neighbours (Lang and
others 2010).
"""

from collections.abc import Iterator
from itertools import combinations
from math import comb, gamma
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...assignment.sparse import distinct
from ...checks import Floats, Pairing
from ...jit import kernel
from .. import neighbours
from ..hypothesis import Start
from ..sets import Sets
from .verification import determinant, verify


class _Effort(NamedTuple):
    neighbours: int  # that codes are drawn from
    proposals: int  # tested, for each row
    most: int  # proposals in all
    searched: int  # neighbours that may be partners in a test
    noise: float  # that a test expects, as a share of the spacing


_EFFORTS = (
    _Effort(6, 20, 100_000, 32, 0.1),
    _Effort(7, 100, 500_000, 64, 0.13),
    _Effort(9, 400, 1_500_000, 64, 0.15),
)
_MAX_CODES, _MAX_NEIGHBOURS = 1_000_000, 3_000_000  # in a set's index, to bound its memory
_BEST = 400  # proposals that may become seeds
_BATCH = 50_000  # between batches, Python can act on Ctrl-C


class _Index(NamedTuple):
    """The centres' neighbours and spacing, and codes with the rows of each, centre first."""

    near: NDArray[np.int32]
    spacing: Floats
    codes: Floats
    members: NDArray[np.int32]


def codes(sets: Sets, rng: np.random.Generator, effort: int) -> Iterator[Start]:
    if not sets.spatial:
        return
    # Neighbours are alike in the caller's axes under a mild shear, and in white ones under any.
    lengths = sets.first.lengths, sets.second.lengths
    yield from _seeds(sets, *lengths, rng, effort)
    if effort and np.min(lengths) < 0.7:
        yield from _seeds(sets, np.ones(sets.rank), np.ones(sets.rank), rng, effort - 1)


def _seeds(
    sets: Sets, scale_x: Floats, scale_y: Floats, rng: np.random.Generator, effort: int
) -> Iterator[Start]:
    p, plan = sets.rank, _EFFORTS[effort]
    x, y = distinct(sets.X * scale_x), distinct(sets.Y * scale_y)
    # The smaller set asks, since its rows are the likelier to have partners.
    swapped = len(y.points) < len(x.points)
    smaller, larger = (y.points, x.points) if swapped else (x.points, y.points)
    budget = min(plan.proposals * max(len(smaller), len(larger) // 3), plan.most)
    centres = np.sort(rng.permutation(len(smaller))[: budget // comb(plan.neighbours, p + 1)])
    few, many = _index(smaller, centres, plan), _index(larger, np.arange(len(larger)), plan)
    if min(len(few.codes), len(many.codes)) == 0:
        return
    found = neighbours.nearest(few.codes, many.codes, -(-budget // len(few.codes)))[0]
    asked, found = np.repeat(np.arange(len(found)), found.shape[1]), found.ravel()

    def test(chosen: Pairing | slice) -> tuple[Floats, Floats, Floats, Pairing]:
        both = smaller, larger, few.near, many.near, few.spacing, many.spacing
        patterns = few.members[asked[chosen]], many.members[found[chosen]]
        return verify(*both, *patterns, sets.hand, plan.noise, (0,) * p)

    scores = np.concatenate([test(slice(k, k + _BATCH))[0] for k in range(0, len(asked), _BATCH)])
    best = np.argsort(-scores)[:_BEST]
    best = best[scores[best] > np.log(len(scores)) - 2]  # about what chance gives the best of them
    seen, row_of = set[tuple[int, int]](), np.unique(x.labels, return_index=True)[1]
    for centre, _, M, spread, partners in zip(
        few.members[asked[best], 0], *test(best), strict=True
    ):
        if (centre, partners[0]) in seen:
            continue
        rows, partners = few.near[centre, : len(partners)][partners >= 0], partners[partners >= 0]
        seen.update(zip(rows.tolist(), partners.tolist(), strict=True))
        R, offset = M[:p], M[p]
        if swapped:
            R, rows = np.linalg.inv(R), partners
            offset, spread = -offset @ R, spread * np.linalg.norm(R) / np.sqrt(p)
        covariance = np.diag((spread / scale_y) ** 2)
        yield Start(scale_x[:, None] * R / scale_y, offset / scale_y, covariance, row_of[rows])


def _index(points: Floats, centres: Pairing, plan: _Effort) -> _Index:
    n, p = points.shape
    searched = min(plan.searched, max(_MAX_NEIGHBOURS // n, 16), n)
    near, spacing = np.zeros((n, searched), np.int32), np.zeros(n)
    near[centres], squares = neighbours.nearest(points[centres], points, searched)
    within, ball = min(8, n - 1), np.pi ** (p / 2) / gamma(p / 2 + 1)
    spacing[centres] = np.sqrt(squares[:, within]) * (ball / max(within, 1)) ** (1 / p) + 1e-100
    k = min(plan.neighbours, n - 1)
    while k > p + 1 and len(centres) * comb(k, p + 1) > _MAX_CODES:
        k -= 1
    choices = np.array(list(combinations(range(1, k + 1), p + 1)), np.int64).reshape(-1, p + 1)
    return _Index(near, spacing, *_codes(points, centres, near, choices, (0,) * p))


@kernel
def _codes(
    points: Floats,
    centres: Pairing,
    near: NDArray[np.int32],
    choices: Pairing,
    axes: tuple[int, ...],
) -> tuple[Floats, NDArray[np.int32]]:
    """Each dependence at unit length, with the centre's term positive and the rest in order."""
    p = len(axes)
    codes = np.empty((len(centres) * len(choices), p + 1))
    members, size = np.empty((len(codes), p + 2), np.int32), 0
    c, minor = np.empty(p + 1), np.eye(3)
    for i in centres:
        for choice in choices:
            for k in range(p + 1):  # Cramer's rule
                for a in range(p):
                    for d in range(p):
                        minor[a, d] = points[near[i, choice[a + (a >= k)]], d] - points[i, d]
                c[k] = (1 - 2 * (k % 2)) * determinant(minor)
            total, squares = 0.0, 0.0
            for k in range(p + 1):
                total, squares = total + c[k], squares + c[k] ** 2
            if not 0 < squares < np.inf:
                continue
            scale, members[size, 0] = (1 if total > 0 else -1) / np.sqrt(squares + total**2), i
            for k in range(p + 1):
                place = 0
                for other in range(p + 1):
                    place += c[other] * scale < c[k] * scale or (
                        c[other] * scale == c[k] * scale and other < k
                    )
                codes[size, place], members[size, 1 + place] = c[k] * scale, near[i, choice[k]]
            size += 1
    return codes[:size], members[:size]
