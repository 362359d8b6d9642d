"""The probability of each pair, when a row has at most one partner and may have none.

Belief propagation (Williams and Lau 2014) on the pairs that are not negligible. It also gives
Bethe's approximation to the total weight of all pairings (Vontobel 2013).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..checks import Floats, Pairing
from ..exponential import exponentiate
from ..jit import kernel, reordering_kernel
from .noise import decay

_SWEEPS = 4
# A pair is negligible this many nats below its row's best, or below having no partner.
_NEGLIGIBLE = 7.0
# Messages are differences of sums, which lose their digits past odds of e to this power.
_MAX_LOG_ODDS = 27.0
_MAX_EDGES, _LEAST_EDGES_A_ROW = 3_000_000, 16
_MAX_LOOP_COLUMNS = 8


class Coupling(NamedTuple):
    """Row j of A may go with `columns[starts[j] : starts[j + 1]]` of B."""

    starts: Pairing
    columns: NDArray[np.uint32]
    squares: Floats  # the squared distance of each pair, over its width
    probabilities: Floats
    log_weights: Floats  # of each row's pairs together, as if no other row competed
    log_total: float
    free: Floats  # the chance that each row of B has no partner


def couple(
    A: Floats, widths: Floats, B: Floats, bonus: Floats, degrees: float, free: Floats | None = None
) -> Coupling:
    """Weigh pair (j, i) by `exp(bonus[i] - decay(|A[j] - B[i]|^2 / widths[j])) / widths[j]^(p/2)`.

    An unpaired row weighs 1, and a row of infinite width or a bonus of -inf is left out. With at
    most 8 columns, B must be in order of the first.
    `free` is a first guess at the result's.
    """
    free = np.full(len(B), 0.01) if free is None else free
    wide = A.shape[1] > _MAX_LOOP_COLUMNS
    products = A @ B.T if wide else np.zeros((0, 0))
    room = min(len(B), max(_MAX_EDGES // len(A), _LEAST_EDGES_A_ROW))
    starts, columns, squares, logs = _edges(
        A, widths, np.ascontiguousarray(B.T), products, bonus, degrees, room
    )
    return Coupling(starts, columns, squares, *_propagate(starts, columns, logs, free))


@reordering_kernel
def _edges(
    A: Floats, widths: Floats, B: Floats, products: Floats, bonus: Floats, degrees: float, room: int
) -> tuple[Pairing, NDArray[np.uint32], Floats, Floats]:
    """Each row's pairs that matter, at most `room`. B holds a point per column."""
    p, n = B.shape
    starts, columns = np.zeros(len(A) + 1, np.int64), np.empty(len(A) * room + 1, np.uint32)
    squares, logs, row = np.empty(len(columns)), np.empty(len(columns)), np.empty(n)
    norms = np.zeros(n)
    for d in range(p if len(products) else 0):
        for i in range(n):
            norms[i] += B[d, i] ** 2
    # Heavy tails reach far, but past the spacing they only add rivals of no weight.
    window = 2 * _NEGLIGIBLE * (1 if degrees == np.inf else 1 + 3 * (p + 2) / degrees)
    gate = 3 * p + 2 * window
    size = 0
    for j in range(len(A)):
        starts[j + 1] = size
        if widths[j] == np.inf:
            continue
        low, high = 0, n
        if len(products):
            own = 0.0
            for d in range(p):
                own += A[j, d] ** 2
            for i in range(n):
                row[i] = abs(own + norms[i] - 2 * products[j, i])
        else:
            radius = np.sqrt(gate * widths[j])
            low = np.searchsorted(B[0], A[j, 0] - radius)
            high = np.searchsorted(B[0], A[j, 0] + radius)
            for d in range(p):
                x, strip = A[j, d], B[d, low:high]
                for i in range(high - low):
                    row[i] = (row[i] if d else 0.0) + (x - strip[i]) ** 2
        bits, least = row.view(np.int64), np.int64(0x7FF0 << 48)
        for i in range(high - low):  # as integers, because a float minimum does not vectorise
            least = min(least, bits[i])
        nearest = np.int64(least).view(np.float64)
        limit = min(nearest + window * widths[j], gate * widths[j])
        for _ in range(20):  # narrow the window until the row fits
            count = 0
            for i in range(high - low):
                count += row[i] <= limit
            if count <= room:
                break
            limit = (nearest + limit) / 2
        first, end = size, size + min(count, room)
        for i in range(high - low):
            if size == end:
                break
            columns[size], squares[size] = low + i, row[i]
            size += (row[i] <= limit) & (bonus[low + i] > -np.inf)
        spread, inverse = p / 2 * np.log(widths[j]), 1 / widths[j]
        for e in range(first, size):
            squares[e] *= inverse
            logs[e] = bonus[columns[e]] - spread - decay(squares[e], degrees, p)
        starts[j + 1] = size
    return starts, columns[:size], squares[:size], logs[:size]


@kernel
def _propagate(
    starts: Pairing, columns: NDArray[np.uint32], weights: Floats, free: Floats
) -> tuple[Floats, Floats, float, Floats]:
    """`weights` come as logs, and are used up. Each row's are scaled so that its largest is 1."""
    m = len(starts) - 1
    peaks, alone, log_weights = np.zeros(m), np.empty(m), np.empty(m)
    for j in range(m):
        own = weights[starts[j] : starts[j + 1]]
        for e in range(len(own)):
            peaks[j] = max(peaks[j], own[e])
        for e in range(len(own)):
            own[e] -= peaks[j]
        alone[j] = np.exp(-min(peaks[j], _MAX_LOG_ODDS))
    exponentiate(weights, 1.0)
    # A column tells each row how free it is, and a row tells each column how much it wants it.
    offers, claims, sums = np.empty(len(columns)), np.empty(len(columns)), np.empty(len(free))
    for e in range(len(columns)):
        offers[e] = free[columns[e]]
    totals = np.empty(m)
    for sweep in range(_SWEEPS):
        sums[:] = 0
        for j in range(m):
            edges = slice(starts[j], starts[j + 1])
            totals[j] = _claim(weights[edges], offers[edges], alone[j], claims[edges])
        for e in range(len(columns)):
            sums[columns[e]] += claims[e]
        gauge = _gauge(alone, totals, sums) if sweep < _SWEEPS - 1 else 1.0
        for e in range(len(columns)):
            offers[e] = sums[columns[e]]
        for e in range(len(columns)):
            offers[e] = 1 / (1 + gauge * max(offers[e] - claims[e], 0.0))
    sums += 1
    log_total = 0.0
    for i in range(len(sums)):
        if sums[i] > 1:
            log_total += np.log(sums[i])
    for j in range(m):
        total, weight, product = 0.0, 0.0, 1.0
        for e in range(starts[j], starts[j + 1]):
            total, weight = total + weights[e] * offers[e], weight + weights[e]
            product *= 1 + claims[e] * offers[e]
        log_weights[j] = peaks[j] + np.log(weight) if weight else -np.inf
        if weight:
            excess = max(peaks[j] - _MAX_LOG_ODDS, 0) * total / (total + alone[j])
            log_total += np.log((1 + total / alone[j]) / product) + excess
        for e in range(starts[j], starts[j + 1]):
            weights[e] *= offers[e] / (total + alone[j])
    return weights, log_weights, log_total, 1 / sums


@reordering_kernel
def _gauge(alone: Floats, totals: Floats, sums: Floats) -> float:
    """The factor on all claims at which rows and columns count as many pairs: the slowest mode."""
    surplus, slope = 0.0, 1.0
    for j in range(len(alone)):
        free = alone[j] / totals[j]
        surplus, slope = surplus + (1 - free), slope + free * (1 - free)
    for i in range(len(sums)):
        free = 1 / (1 + sums[i])
        surplus, slope = surplus - (1 - free), slope + free * (1 - free)
    return np.exp(min(max(surplus / slope, -1.5), 1.5))


@reordering_kernel
def _claim(weights: Floats, offers: Floats, alone: float, claims: Floats) -> float:
    total = alone
    for e in range(len(weights)):
        total += weights[e] * offers[e]
    for e in range(len(weights)):
        claims[e] = weights[e] / max(total - weights[e] * offers[e], alone)
    return total
