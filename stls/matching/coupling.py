"""A soft pairing in which rows may go unpaired: Sinkhorn's scaling, with a bin for strays."""

from typing import NamedTuple

import numpy as np

from ..checks import Floats
from ..jit import reordering_kernel

_SWEEPS = 6


class Coupling(NamedTuple):
    """The probability of each pair, and the log of the total weight of all pairings (Bethe's)."""

    probabilities: Floats
    log_total: float


def couple(A: Floats, B: Floats, bonus: Floats, strays: Floats) -> Coupling:
    """Weigh pair (i, j) by `exp(bonus[i] - |A[i] - B[j]|^2 / 2)`, and an unpaired row by 1.

    `strays`, the chance that each row of B is unpaired, is a first guess and is updated in place.
    """
    row_terms, column_terms = bonus - np.sum(A**2, axis=1) / 2, -np.sum(B**2, axis=1) / 2
    return Coupling(*_scale(A @ B.T, row_terms, column_terms, strays))


@reordering_kernel
def _scale(
    products: Floats, row_terms: Floats, column_terms: Floats, strays: Floats
) -> tuple[Floats, float]:
    m, n = products.shape
    weights, bins = np.empty((m, n), np.float32), np.empty(m)
    total, one = 0.0, np.float32(1)
    for i in range(m):
        top = np.int64(0)  # the bits of the row's largest log weight, or of the bin's 0.0
        for j in range(n):
            products[i, j] += column_terms[j] + row_terms[i]
            top = max(top, np.float64(products[i, j]).view(np.int64))
        peak = np.int64(top).view(np.float64)
        for j in range(n):
            weights[i, j] = _exp(np.float32(products[i, j] - peak))
        bins[i], total = np.exp(-peak), total + peak
    rows, columns, sums = np.empty(m), strays.astype(np.float32), np.empty(n, np.float32)
    for sweep in range(_SWEEPS):
        sums[:] = 0
        for i in range(m):
            weight = np.float32(0)
            for j in range(n):
                weight += weights[i, j] * columns[j]
            rows[i] = 1 / (weight + bins[i])
            scale = np.float32(rows[i])
            for j in range(n):
                sums[j] += scale * weights[i, j]
        columns[:] = one / (sums + one)
        if sweep < _SWEEPS - 1:
            # Trading all row scales against all column scales is the slowest mode: solve for it.
            spare_rows, spare_columns = np.sum(rows * bins) + 1e-9, columns.sum() + 1e-9
            gauge = (
                (m - n + np.sqrt((m - n) ** 2 + 4 * spare_rows * spare_columns)) / 2 / spare_rows
            )
            columns[:] = np.maximum(columns / min(max(gauge, 0.1), 10.0), 1e-9)
    strays[:] = columns
    for i in range(m):
        scale, bethe = np.float32(rows[i]), np.float32(0)
        for j in range(n):
            chance = scale * weights[i, j] * columns[j]
            products[i, j] = chance
            square = chance * chance
            bethe += square + square * square  # twice (1 - P) log(1 - P) + P, nearly
        total += bethe / 2 + rows[i] * bins[i] - np.log(rows[i]) - 1
    return products, total - np.log(strays).sum()


@reordering_kernel
def _exp(x: np.float32) -> np.float32:
    """exp(x) for x <= 0, to four digits. Unlike the library's, it vectorises."""
    x = max(x, np.float32(-50)) * np.float32(1 / np.log(2))
    whole = np.floor(x)
    f = x - whole
    fraction = np.float32(1) + f * (
        np.float32(0.69583356) + f * (np.float32(0.22606716) + f * np.float32(0.07802452))
    )
    return fraction * np.int32((np.int32(whole) + 127) << 23).view(np.float32)
