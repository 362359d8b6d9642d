"""The highest entries of a large product of matrices, in memory that is linear in the rows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ...checks import Floats, Pairing
from ...jit import kernel
from .views import Singles

Bits = NDArray[np.int32]

_BLOCK_ENTRIES = 2**20
_LEAST_BLOCK_ROWS = 256
# About this many entries give the median and the spread of them all.
_SAMPLED_ENTRIES = 20_000
# Each column keeps enough scores for a pair, its decoy, and three rivals.
_COLUMN_SCORES = 5
# Entries are lifted above zero by this, so that their bit patterns are in the same order.
_LIFT = np.float32(8)
# This is added to a row's cosine with itself, to rule it out.
_EXCLUDED = -4
_LANES = 256
_GROUPS = 64


class TopScores(NamedTuple):
    """The highest entries of a matrix, with the highest first, as z-scores among all entries.

    Attributes:
        columns: the best columns of each row.
        scores: their scores.
        column_scores: the few highest scores of each column.
    """

    columns: Pairing
    scores: Singles
    column_scores: Singles


def top_scores(A: Floats, B: Floats, k: int, extra: csr_array | None = None) -> TopScores:
    """Return the k highest entries in each row of `A @ B.T + extra`.

    The entries must be about the size of cosines.
    """
    k = min(k, len(B))
    height = max(_BLOCK_ENTRIES // len(B), _LEAST_BLOCK_ROWS)
    stride = (len(A) * len(B) // _SAMPLED_ENTRIES) | 1
    entries = (csr_array((len(A), len(B))) if extra is None else extra).tocoo()
    columns = np.zeros((len(A), k), np.int64)
    row_bits = np.zeros((len(A), k), np.int32)
    column_bits = np.zeros((_COLUMN_SCORES, len(B)), np.int32)
    room = np.empty((height, len(B)), np.float32)
    sample = []
    for first in range(0, len(A), height):
        rows = slice(first, first + height)
        block = np.matmul(A[rows], B.T, out=room[: len(A[rows])])
        inside = slice(*np.searchsorted(entries.row, [first, first + height]))
        block[entries.row[inside] - first, entries.col[inside]] += entries.data[inside]
        sample.append(block.ravel()[::stride].copy())
        _keep_highest(block, columns[rows], row_bits[rows], column_bits)

    # In a normal distribution these quantiles lie one standard deviation apart.
    quantiles = np.quantile(np.unique(np.concatenate(sample)), [0.16, 0.5, 0.84])
    low, median, high = quantiles.tolist()
    spread = max((high - low) / 2, 1e-4)

    def standardised(bits: Bits) -> Singles:
        return ((bits.view(np.float32) - _LIFT - median) / spread).astype(np.float32)

    return TopScores(columns, standardised(row_bits), standardised(column_bits.T))


def nearest_others(rows: Singles, k: int) -> TopScores:
    """Return each unit row's k nearest other rows, by cosine."""
    diagonal = np.arange(len(rows))
    exclusions = csr_array((np.full(len(rows), _EXCLUDED), (diagonal, diagonal)))
    return top_scores(rows, rows, min(k, len(rows) - 1), exclusions)


@kernel
def _keep_highest(block: Singles, columns: Pairing, row_bits: Bits, column_bits: Bits) -> None:
    """Write the highest entries of each row, and merge the block into those of each column.

    A row is split into 64 groups. The k-th highest of their peaks is a floor for the row's k
    highest entries, and few entries pass it. Entries are compared by their bit patterns, because
    a float maximum does not vectorise.
    """
    n = block.shape[1]
    last = columns.shape[1] - 1
    lane_peaks = np.empty(_LANES, np.int32)
    group_peaks = np.empty(_GROUPS, np.int32)
    for i in range(len(block)):
        for j in range(n):
            block[i, j] += _LIFT
        row = block[i].view(np.int32)
        lane_peaks[:] = 0
        for first in range(0, n, _LANES):
            _raise_to(lane_peaks, row[first : first + _LANES])
        group_peaks[:] = 0
        for first in range(0, _LANES, _GROUPS):
            _raise_to(group_peaks, lane_peaks[first : first + _GROUPS])
        floor = np.int32(0)
        for peak in group_peaks:
            above = np.int32(0)
            for g in range(_GROUPS):
                above = np.int32(above + (group_peaks[g] >= peak))
            floor = max(floor, peak) if above > last else floor

        # Insert the entries that pass the floor into the row's sorted list.
        found = 0
        for lane in range(_LANES):
            if lane_peaks[lane] < floor:
                continue
            for j in range(lane, n, _LANES):
                if row[j] >= floor and row[j] > row_bits[i, last]:
                    t = min(found, last)
                    found += 1
                    while t and row_bits[i, t - 1] < row[j]:
                        row_bits[i, t] = row_bits[i, t - 1]
                        columns[i, t] = columns[i, t - 1]
                        t -= 1
                    row_bits[i, t] = row[j]
                    columns[i, t] = j

        # In each column's list, a place keeps the higher entry and hands the lower one on.
        for j in range(n):
            offered = row[j]
            for t in range(_COLUMN_SCORES):
                held = column_bits[t, j]
                column_bits[t, j] = max(held, offered)
                offered = min(held, offered)


@kernel
def _raise_to(peaks: Bits, values: Bits) -> None:
    """Raise each peak to the value beside it, in place."""
    for t in range(len(values)):
        peaks[t] = max(peaks[t], values[t])
