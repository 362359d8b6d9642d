"""The probability of each pair, when a row has at most one partner and may have none.

Belief propagation (Williams and Lau 2014) runs on the pairs that are not negligible. It also gives
Bethe's approximation to the total weight of all pairings (Vontobel 2013).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..checks import Floats, Pairing
from ..jit import kernel, reordering_kernel
from .exponential import exponentiate
from .noise import decay

_SWEEPS = 4
# A pair is negligible this many nats below its row's best, or below having no partner.
_NEGLIGIBLE = 7.0
# Messages are differences of sums, which lose their digits past odds of e to this power.
_MAX_LOG_ODDS = 27.0
# These bound the memory.
_MAX_EDGES = 3_000_000
_LEAST_EDGES_A_ROW = 16
# With more columns, distances come from a matrix product.
_MAX_LOOP_COLUMNS = 8
_INFINITY_BITS = 0x7FF0 << 48
_NO_LABELS = (np.zeros(0, np.int64), np.zeros(0, np.int64))


class Coupling(NamedTuple):
    """A sparse matrix of pairs. Row j of A may go with `columns[starts[j] : starts[j + 1]]` of B.

    Attributes:
        starts, columns: the pairs, as in a compressed sparse row matrix.
        squares: the squared distance of each pair, divided by its predictive variance.
        probabilities: the posterior probability of each pair.
    """

    starts: Pairing
    columns: NDArray[np.uint32]
    squares: Floats
    probabilities: Floats


class Marginals(NamedTuple):
    """What belief propagation finds.

    Attributes:
        coupling: the pairs and their probabilities.
        log_weights: the log of the total weight of each row of A, as if no other row competed.
        log_total: the log of the total weight of all pairings.
        unpaired: the probability that each row of B has no partner.
    """

    coupling: Coupling
    log_weights: Floats
    log_total: float
    unpaired: Floats


def couple(
    A: Floats,
    variances: Floats,
    B: Floats,
    log_odds: Floats,
    degrees: float,
    unpaired: Floats | None = None,
    labels: tuple[Pairing, Pairing] | None = None,
) -> Marginals:
    """Return the marginal probabilities over all partial pairings of A with B.

    A pairing weighs the product of its pairs' weights, and the pair (j, i) weighs

        exp(log_odds[i] - decay(|A[j] - B[i]|^2 / variances[j])) / variances[j]^(p / 2).

    Args:
        A: one set, in units where the noise is round.
        variances: the predictive variance of each row of A. An infinite one leaves the row out.
        B: the other set. With at most 8 columns, it must be in order of the first.
        log_odds: the log weight of an exact pair with each row of B; -inf leaves the row out.
        degrees: the noise's degrees of freedom.
        unpaired: a first guess at the probability that each row of B has no partner.
        labels: the label of each row of A and of B, if only equal labels may pair.
    """
    if unpaired is None:
        unpaired = np.full(len(B), 0.01)
    products = A @ B.T if A.shape[1] > _MAX_LOOP_COLUMNS else np.zeros((0, 0))
    room = min(len(B), max(_MAX_EDGES // len(A), _LEAST_EDGES_A_ROW))
    Bt = np.ascontiguousarray(B.T)
    starts, columns, squares, logs = _edges(
        A, variances, Bt, products, log_odds, degrees, room, labels or _NO_LABELS
    )
    probabilities, log_weights, log_total, unpaired = _propagate(starts, columns, logs, unpaired)
    coupling = Coupling(starts, columns, squares, probabilities)
    return Marginals(coupling, log_weights, log_total, unpaired)


@reordering_kernel
def _edges(
    A: Floats,
    variances: Floats,
    Bt: Floats,
    products: Floats,
    log_odds: Floats,
    degrees: float,
    room: int,
    labels: tuple[Pairing, Pairing],
) -> tuple[Pairing, NDArray[np.uint32], Floats, Floats]:
    """Find at most `room` pairs for each row, with their squared distances and log weights.

    `Bt` is the transpose of B, and `products` is either `A @ Bt` or empty.
    """
    p, n = Bt.shape
    labels_a, labels_b = labels
    starts = np.zeros(len(A) + 1, np.int64)
    columns = np.empty(len(A) * room + 1, np.uint32)
    squares = np.empty(len(columns))
    logs = np.empty(len(columns))
    row = np.empty(n)
    norms = np.zeros(n)
    for d in range(p if len(products) else 0):
        for i in range(n):
            norms[i] += Bt[d, i] ** 2
    # Heavy tails reach far, but past the spacing they only add pairs of no weight.
    window = 2 * _NEGLIGIBLE * (1 if degrees == np.inf else 1 + 3 * (p + 2) / degrees)
    gate = 3 * p + 2 * window
    size = 0
    for j in range(len(A)):
        starts[j + 1] = size
        if variances[j] == np.inf:
            continue

        # Fill `row` with the squared distances to rows `low` to `high` of B.
        low = 0
        high = n
        if len(products):
            norm = 0.0
            for d in range(p):
                norm += A[j, d] ** 2
            for i in range(n):
                row[i] = abs(norm + norms[i] - 2 * products[j, i])
        else:
            radius = np.sqrt(gate * variances[j])
            low = np.searchsorted(Bt[0], A[j, 0] - radius)
            high = np.searchsorted(Bt[0], A[j, 0] + radius)
            for d in range(p):
                x = A[j, d]
                strip = Bt[d, low:high]
                for i in range(high - low):
                    row[i] = (row[i] if d else 0.0) + (x - strip[i]) ** 2
        for i in range(high - low if len(labels_a) else 0):
            row[i] = row[i] if labels_a[j] == labels_b[low + i] else np.inf

        # The least is found among the bit patterns, because a float minimum does not vectorise.
        bits = row.view(np.int64)
        least_bits = np.int64(_INFINITY_BITS)
        for i in range(high - low):
            least_bits = min(least_bits, bits[i])
        least = np.int64(least_bits).view(np.float64)

        # Narrow the window until the row's pairs fit their room.
        limit = min(least + window * variances[j], gate * variances[j])
        for _ in range(20):
            count = 0
            for i in range(high - low):
                count += row[i] <= limit
            if count <= room:
                break
            limit = (least + limit) / 2

        first = size
        end = size + min(count, room)
        for i in range(high - low):
            if size == end:
                break
            columns[size] = low + i
            squares[size] = row[i]
            size += (row[i] <= limit) & (log_odds[low + i] > -np.inf)
        log_volume = p / 2 * np.log(variances[j])
        precision = 1 / variances[j]
        for e in range(first, size):
            squares[e] *= precision
            logs[e] = log_odds[columns[e]] - log_volume - decay(squares[e], degrees, p)
        starts[j + 1] = size
    return starts, columns[:size], squares[:size], logs[:size]


@kernel
def _propagate(
    starts: Pairing, columns: NDArray[np.uint32], weights: Floats, unpaired: Floats
) -> tuple[Floats, Floats, float, Floats]:
    """Run belief propagation. `weights` come as logs, and are overwritten by the probabilities.

    Two messages pass along each edge. An offer tells the row how free the column is, and a claim
    tells the column how much the row wants it.
    """
    m = len(starts) - 1
    # Scale each row's weights so that the largest is 1. `alone` is then that of having no partner.
    peaks = np.zeros(m)
    alone = np.empty(m)
    for j in range(m):
        row = weights[starts[j] : starts[j + 1]]
        for e in range(len(row)):
            peaks[j] = max(peaks[j], row[e])
        for e in range(len(row)):
            row[e] -= peaks[j]
        alone[j] = np.exp(-min(peaks[j], _MAX_LOG_ODDS))
    exponentiate(weights, 1.0)

    offers = np.empty(len(columns))
    claims = np.empty(len(columns))
    row_totals = np.empty(m)
    column_totals = np.empty(len(unpaired))
    for e in range(len(columns)):
        offers[e] = unpaired[columns[e]]
    for sweep in range(_SWEEPS):
        column_totals[:] = 0
        for j in range(m):
            edges = slice(starts[j], starts[j + 1])
            row_totals[j] = _claim(weights[edges], offers[edges], alone[j], claims[edges])
        for e in range(len(columns)):
            column_totals[columns[e]] += claims[e]
        balance = _balance(alone, row_totals, column_totals) if sweep < _SWEEPS - 1 else 1.0
        for e in range(len(columns)):
            offers[e] = column_totals[columns[e]]
        for e in range(len(columns)):
            offers[e] = 1 / (1 + balance * max(offers[e] - claims[e], 0.0))

    # Bethe's approximation has a term for each column and each row, less one for each edge.
    column_totals += 1
    log_total = 0.0
    for i in range(len(column_totals)):
        if column_totals[i] > 1:
            log_total += np.log(column_totals[i])
    log_weights = np.empty(m)
    for j in range(m):
        total = 0.0
        weight = 0.0
        edge_terms = 1.0
        for e in range(starts[j], starts[j + 1]):
            total += weights[e] * offers[e]
            weight += weights[e]
            edge_terms *= 1 + claims[e] * offers[e]
        log_weights[j] = peaks[j] + np.log(weight) if weight else -np.inf
        if weight:
            clipped = max(peaks[j] - _MAX_LOG_ODDS, 0) * total / (total + alone[j])
            log_total += np.log((1 + total / alone[j]) / edge_terms) + clipped
        for e in range(starts[j], starts[j + 1]):
            weights[e] *= offers[e] / (total + alone[j])
    return weights, log_weights, log_total, 1 / column_totals


@reordering_kernel
def _balance(alone: Floats, row_totals: Floats, column_totals: Floats) -> float:
    """Return the factor on all claims at which rows and columns count equally many pairs.

    Plain sweeps correct this error slowest of all, so it gets a damped Newton step.
    """
    surplus = 0.0
    slope = 1.0
    for j in range(len(alone)):
        unpaired = alone[j] / row_totals[j]
        surplus += 1 - unpaired
        slope += unpaired * (1 - unpaired)
    for i in range(len(column_totals)):
        unpaired = 1 / (1 + column_totals[i])
        surplus -= 1 - unpaired
        slope += unpaired * (1 - unpaired)
    return np.exp(min(max(surplus / slope, -1.5), 1.5))


@reordering_kernel
def _claim(weights: Floats, offers: Floats, alone: float, claims: Floats) -> float:
    """Write one row's claims, and return its total weight."""
    total = alone
    for e in range(len(weights)):
        total += weights[e] * offers[e]
    for e in range(len(weights)):
        claims[e] = weights[e] / max(total - weights[e] * offers[e], alone)
    return total
