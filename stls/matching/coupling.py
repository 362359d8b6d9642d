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
    total = 0.0
    for i in range(m):
        top = np.int64(0)  # the bits of the row's largest log weight, or of the bin's 0.0
        for j in range(n):
            products[i, j] += column_terms[j] + row_terms[i]
            top = max(top, np.float64(products[i, j]).view(np.int64))
        peak = np.int64(top).view(np.float64)
        for j in range(n):
            weights[i, j] = _exp(np.float32(products[i, j] - peak))
        bins[i], total = np.exp(-peak), total + peak
    rows, columns, sums = np.empty(m), np.empty(n, np.float32), np.empty(n, np.float32)
    gauge = 1.0
    for _ in range(_SWEEPS):
        for j in range(n):
            columns[j], sums[j] = max(strays[j] / gauge, 1e-9), 0
        spare_rows = spare_columns = 1e-9
        for i in range(m):
            weight = np.float32(0)
            for j in range(n):
                weight += weights[i, j] * columns[j]
            rows[i] = 1 / (weight + bins[i])
            scale, spare_rows = np.float32(rows[i]), spare_rows + rows[i] * bins[i]
            for j in range(n):
                sums[j] += scale * weights[i, j]
        for j in range(n):
            strays[j] = columns[j] = 1 / (sums[j] + 1)
            spare_columns += strays[j]
        # Trading all row scales against all column scales is the slowest mode: solve for it.
        root = np.sqrt((m - n) ** 2 + 4 * spare_rows * spare_columns)
        gauge = min(max((m - n + root) / (2 * spare_rows), 0.1), 10.0)
    for j in range(n):
        total -= np.log(strays[j])
    for i in range(m):
        scale, bethe = np.float32(rows[i]), np.float32(0)
        for j in range(n):
            chance = scale * weights[i, j] * columns[j]
            products[i, j] = chance
            square = chance * chance
            bethe += square + square * square  # twice (1 - P) log(1 - P) + P, nearly
        total += bethe / 2 + rows[i] * bins[i] - np.log(rows[i]) - 1
    return products, total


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
