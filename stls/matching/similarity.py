"""Cosines between the rows of wide sets, in single precision and in memory linear in the rows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..checks import Floats, Pairing
from ..jit import kernel
from .frame import Frame

Singles = NDArray[np.float32]
Bits = NDArray[np.int32]

_BLOCK, _SAMPLE = 2**20, 20_000
_LANES, _QUIRKS = 256, 4
_PLACES, _NEIGHBOURS = np.array([0, 1, 2, 3, 5, 8, 13, 20, 31]), 8
# Enough for a pair, its decoy, and three rivals.
_BY_COLUMN = 5
_LIFT = np.float32(8)


class Best(NamedTuple):
    """The highest entries of a matrix of scores, highest first, as z-scores among all entries."""

    columns: Pairing
    scores: Singles  # of each row's columns
    by_column: Singles  # the few highest of each column


def stretch(frame: Frame, axes: int, power: float) -> Floats:
    """For the leading white axes: a power of 0 leaves them white, and 1 undoes the whitening.

    The first few are cut down to size, since in embeddings they often hold one model's own quirk,
    such as how frequent a word is (Mu and Viswanath 2018).
    """
    return np.minimum(frame.lengths[:axes], frame.lengths[: _QUIRKS + 1].min()) ** power


def view(white: Floats, frame: Frame, axes: int, power: float) -> Singles:
    """Unit rows on the leading axes, stretched."""
    axes = min(axes, white.shape[1])
    return unit(white[:, :axes] * stretch(frame, axes, power).astype(white.dtype))


def unviewed(moment: Floats, first: Frame, second: Frame, power: float) -> Floats:
    """A map between two views, as one between the white sets, of about their scale."""
    k, R = len(moment), np.zeros((first.rank, second.rank))
    R[:k, :k] = stretch(first, k, power)[:, None] * moment / stretch(second, k, power)
    return R * np.sqrt(k) / (np.linalg.norm(R) + 1e-30)


def unit(rows: Floats) -> Singles:
    norms = np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float64)) + 1e-30
    return (rows / norms.astype(rows.dtype)[:, None]).astype(np.float32, copy=False)


def within(rows: Singles, k: int) -> Best:
    """Each row's nearest others."""
    own = np.arange(len(rows))
    return best(rows, rows, min(k, len(rows) - 1), csr_array((np.full(len(own), -4), (own, own))))


def profile(rows: Singles) -> Floats:
    """Some of each row's highest cosines, and their means over its neighbours; standardised."""
    near = within(rows, _PLACES[-1] + 1)
    own = near.scores[:, np.minimum(_PLACES, near.scores.shape[1] - 1)]
    both = np.hstack([own, own[near.columns[:, :_NEIGHBOURS]].mean(axis=1)])
    return (both - both.mean(axis=0)) / (both.std(axis=0) + 1e-3)


def best(A: Floats, B: Floats, k: int, extra: csr_array) -> Best:
    """Of `A @ B.T + extra`, k for each row. Entries are about the size of cosines."""
    k, height = min(k, len(B)), max(_BLOCK // len(B), 256)
    columns, highest = np.zeros((len(A), k), np.int64), np.zeros((len(A), k), np.int32)
    peaks, sample = np.zeros((_BY_COLUMN, len(B)), np.int32), []
    stride, room = (len(A) * len(B) // _SAMPLE) | 1, np.empty((height, len(B)), np.float32)
    entries = extra.tocoo()
    for first in range(0, len(A), height):
        rows = slice(first, first + height)
        block = np.matmul(A[rows], B.T, out=room[: len(A[rows])])
        own = slice(*np.searchsorted(entries.row, [first, first + height]))
        block[entries.row[own] - first, entries.col[own]] += entries.data[own]
        sample.append(block.ravel()[::stride].copy())
        _keep_highest(block, columns[rows], highest[rows], peaks)
    low, middle, high = map(
        float, np.quantile(np.unique(np.concatenate(sample)), [0.16, 0.5, 0.84])
    )
    spread = max((high - low) / 2, 1e-4)
    scores, by_column = (
        (each.view(np.float32) - _LIFT - middle) / spread for each in (highest, peaks.T)
    )
    return Best(columns, scores.astype(np.float32), by_column.astype(np.float32))


@kernel
def _keep_highest(block: Singles, columns: Pairing, highest: Bits, by_column: Bits) -> None:
    """The k-th highest of 64 groups' peaks is a floor for the k highest, and few entries pass it.

    Entries are lifted above 0 and compared as integers, because a float maximum does not vectorise.
    """
    n, last = block.shape[1], columns.shape[1] - 1
    lanes, groups = np.empty(_LANES, np.int32), np.empty(64, np.int32)
    for i in range(len(block)):
        for j in range(n):
            block[i, j] += _LIFT
        row, lanes[:], groups[:] = block[i].view(np.int32), 0, 0
        for first in range(0, n, _LANES):
            _raise_to(lanes, row[first : first + _LANES])
        for first in range(0, _LANES, 64):
            _raise_to(groups, lanes[first : first + 64])
        floor, found = np.int32(0), 0
        for peak in groups:
            above = np.int32(0)
            for g in range(64):
                above = np.int32(above + (groups[g] >= peak))
            floor = max(floor, peak) if above > last else floor
        for lane in range(_LANES):
            for j in range(lane, n if lanes[lane] >= floor else 0, _LANES):
                if row[j] >= floor and row[j] > highest[i, last]:
                    t, found = min(found, last), found + 1
                    while t and highest[i, t - 1] < row[j]:
                        highest[i, t], columns[i, t] = highest[i, t - 1], columns[i, t - 1]
                        t -= 1
                    highest[i, t], columns[i, t] = row[j], j
        for j in range(n):
            offered = row[j]
            for t in range(_BY_COLUMN):  # each rank keeps the higher, and hands on the lower
                kept = by_column[t, j]
                by_column[t, j], offered = max(kept, offered), min(kept, offered)


@kernel
def _raise_to(peaks: Bits, values: Bits) -> None:
    for t in range(len(values)):
        peaks[t] = max(peaks[t], values[t])
