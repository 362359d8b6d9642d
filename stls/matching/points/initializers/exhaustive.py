"""Starts for a handful of rows, which are too few for any pattern to be looked up."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, permutations
from math import perm

import numpy as np

from ....checks import Floats, Pairing
from ....numerics.linalg import determinant_sign
from ....transforms import ConstrainedFamily
from ...starts import Start
from ..sets import PointSets
from .base import PointInitializer


@dataclass(frozen=True)
class Exhaustive(PointInitializer):
    """Try every place in the larger set for a few rows of the smaller, as RANSAC does at random.

    In p dimensions, p rows fix a rigid map or a similarity, and a mirror image of it. Each such map
    is scored by how near it brings the smaller set to the larger.

    Attributes:
        max_rows: the most rows that the smaller set may have.
        work: the most distances that are computed. Within it, the search is complete.
        kept: how many of the best maps become starts.
    """

    name = "exhaustive search"
    needs_whole_shape = False

    max_rows: int = 10
    work: int = 30_000_000
    kept: int = 6

    def propose(self, sets: PointSets, rng: np.random.Generator, effort: int) -> Iterator[Start]:
        frames = sets.frames
        p = sets.rank
        if effort or not sets.spatial or not frames.equal_widths or sets.fewer_rows > self.max_rows:
            return
        n_bases = self.work // (2 * perm(sets.more_rows, p) * len(sets.X) * len(sets.Y))
        if n_bases == 0:
            return
        # A simple family keeps lengths or angles on the caller's axes, and not on white ones.
        scale_x = np.linalg.norm(frames.first.unit_back, axis=1) * frames.first.size
        scale_y = np.linalg.norm(frames.second.unit_back, axis=1) * frames.second.size
        scale_x, scale_y = np.array([scale_x, scale_y]) / scale_y[0]
        X = sets.X * scale_x
        Y = sets.Y * scale_y
        rows_x, rows_y = _bases(sets, n_bases, rng)
        if len(rows_x) == 0:
            return
        R, offsets = _similarities(sets, X[rows_x], Y[rows_y])

        misfits = _misfits(sets, X @ R + offsets[:, None], Y)
        scales = np.linalg.norm(R, axis=(1, 2)) / np.sqrt(p)
        # A map that shrinks X brings rows close for nothing, so misfits count in both sets' units.
        for k in _distinct(
            np.argsort(misfits / np.minimum(scales, 1e9) ** 0.5), R, offsets, self.kept
        ):
            white = scale_x[:, None] * R[k] / scale_y
            yield Start(white, offsets[k] / scale_y, np.diag((misfits[k] / scale_y) ** 2))


def _bases(sets: PointSets, count: int, rng: np.random.Generator) -> tuple[Pairing, Pairing]:
    """Return p rows of X and p rows of Y for each trial. Their labels agree."""
    p = sets.rank
    few = rng.permutation(list(combinations(range(sets.fewer_rows), p)))[:count]
    many = np.array(list(permutations(range(sets.more_rows), p)))
    trials = [np.repeat(few, len(many), axis=0), np.tile(many, (len(few), 1))]
    rows_x, rows_y = trials if len(sets.X) <= len(sets.Y) else trials[::-1]
    if sets.labels is None:
        return rows_x, rows_y
    agree = (sets.labels[0][rows_x] == sets.labels[1][rows_y]).all(axis=1)
    return rows_x[agree], rows_y[agree]


def _similarities(sets: PointSets, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Return R and the offset for each trial, and for its mirror image if that is allowed."""
    dx = x - x.mean(axis=1, keepdims=True)
    dy = y - y.mean(axis=1, keepdims=True)
    scales = np.ones(len(x))
    if not isinstance(sets.family, ConstrainedFamily) or sets.family.fits_scale:
        scales = (np.linalg.norm(dy, axis=(1, 2)) + 1e-9) / (np.linalg.norm(dx, axis=(1, 2)) + 1e-9)
    left, _, right = np.linalg.svd(dx.transpose(0, 2, 1) @ dy)
    flipped = left * np.r_[np.ones(sets.rank - 1), -1]
    R = np.concatenate([left @ right, flipped @ right]) * np.tile(scales, 2)[:, None, None]
    offsets = np.tile(y.mean(axis=1), (2, 1)) - (np.tile(x.mean(axis=1), (2, 1))[:, None] @ R)[:, 0]
    allowed = determinant_sign(R) * sets.frames.required_sign >= 0
    return R[allowed], offsets[allowed]


def _misfits(sets: PointSets, moved: Floats, Y: Floats) -> Floats:
    """Return for each map the distance within which most of the smaller set's rows find a row.

    The p rows that fixed the map always do, so most means those and half of the rest.
    """
    squares = np.sum(moved**2, axis=2)[:, :, None] - 2 * moved @ Y.T + np.sum(Y**2, axis=1)
    if sets.labels:
        squares[:, sets.labels[0][:, None] != sets.labels[1]] = 1e6
    least = squares.min(axis=2 if len(sets.X) <= len(sets.Y) else 1)
    place = min((sets.fewer_rows + sets.rank) // 2, sets.fewer_rows - 1)
    return np.sqrt(np.abs(np.sort(least, axis=1)[:, place]))


def _distinct(order: Pairing, R: Floats, offsets: Floats, count: int) -> Iterator[int]:
    """Yield the first few maps in this order, leaving out those that nearly repeat earlier ones."""
    maps = np.column_stack([R.reshape(len(R), -1), offsets])
    while len(order) and count:
        yield order[0]
        gaps = np.linalg.norm(maps[order] - maps[order[0]], axis=1)
        order = order[gaps > 0.1 * np.linalg.norm(R[order[0]])]
        count -= 1
