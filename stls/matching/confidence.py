"""The probability that each pair is right under one map, by sampling pairings from the posterior.

A Metropolis chain swaps the partners of neighbouring rows, and draws the
noise's scale anew after each sweep. Belief propagation would be as quick, but is sure of itself in
exactly the two-row toss-ups that matter.
"""

import numpy as np

from ..assignment.scan import squared_distance
from ..checks import Floats, Pairing
from ..jit import reordering_kernel
from . import neighbours
from .noise import pull
from .pairing import Odds
from .swaps import cost, swap

_NEIGHBOURS, _WITNESSES = 10, 1000
_MAX_SWEEPS, _MIN_SWEEPS, _WORK = 450, 60, 24_000_000
# A row whose every swap costs this many nats is left where it is.
_HOPELESS = 7


def confidence(
    odds: Odds, pairing: Pairing, known: Pairing, rng: np.random.Generator
) -> tuple[Floats, float]:
    """The chance of each pair, and the factor by which the noise's covariance should change."""
    X, Y, paired = odds.X, odds.Y, np.flatnonzero(pairing >= 0)
    inlier = np.zeros(len(Y))
    inlier[paired] = odds.inlier(paired, pairing[paired])
    fixed = paired[(known[paired] >= 0) | (inlier[paired] < 0.01)]
    if len(fixed) == len(paired):
        return inlier, 1.0
    partners, owners = pairing.copy(), np.full(len(X), -1)
    owners[pairing[paired]] = paired
    rows, near, squares = _neighbourhoods(Y, fixed)
    # Crowded rows take too long to forget where they began, so the roomiest measure the noise.
    witnesses = rows[np.argsort(-squares[:, -1] * (pairing[rows] >= 0))[:_WITNESSES]]
    widths, degrees = np.minimum(odds.estimate.widths, 1e100), odds.noise.degrees
    model = X, Y, widths, degrees
    swaps = [_movable(*model, near, partners, True), np.zeros((0, 0), np.int64)]
    if len(paired) < len(X):  # swapping rows of Y never reaches a spare row of X
        swaps[1] = _movable(*model, _neighbourhoods(X, pairing[fixed])[1], owners, False)
    sweeps = min(max(_WORK // Y.size, _MIN_SWEEPS), _MAX_SWEEPS)
    hits, scales, warm_up = np.zeros(len(Y)), np.ones(sweeps + sweeps // 3), sweeps // 3
    variances = np.ones(len(scales))
    batch = max(1, 200_000 // len(Y))  # between batches, Python can act on Ctrl-C
    for first in range(0, len(scales), batch):
        span = first, min(first + batch, len(scales)), warm_up
        state = partners, owners, hits, scales, variances
        _chain(
            X, Y, widths, degrees, *swaps, witnesses, pairing, *state, *span, rng.integers(2**32)
        )
    return hits / sweeps * inlier, float(np.median(variances[warm_up:]))


def _neighbourhoods(points: Floats, fixed: Pairing) -> tuple[Pairing, Pairing, Floats]:
    """The rows that may move, their nearest among them, and how far off those are."""
    free = np.delete(np.arange(len(points)), fixed)
    points = points[free] + 1e-6 * np.sin(np.outer(free, np.arange(1, points.shape[1] + 1)))
    near, squares = neighbours.nearest(points, points, _NEIGHBOURS + 1)
    return free, np.column_stack([free, free[near[:, 1:]]]), squares


@reordering_kernel
def _movable(
    X: Floats,
    Y: Floats,
    widths: Floats,
    degrees: float,
    near: Pairing,
    partners: Pairing,
    of_y: bool,
) -> Pairing:
    """The rows of `near` whose first row could swap with one of the rest at tolerable odds."""
    kept, size = np.empty_like(near), 0
    for rows in near:
        for other in rows[1:]:
            own, others = (rows[0], other), (partners[rows[0]], partners[other])
            (i, k), (j, m) = (own, others) if of_y else (others, own)
            if max(others) >= 0 and cost(X, Y, widths, degrees, 1.0, i, j, k, m) < _HOPELESS:
                for t in range(len(rows)):
                    kept[size, t] = rows[t]
                size += 1
                break
    return kept[:size]


@reordering_kernel
def _chain(
    X: Floats,
    Y: Floats,
    widths: Floats,
    degrees: float,
    swaps_y: Pairing,
    swaps_x: Pairing,
    witnesses: Pairing,
    pairing: Pairing,
    partners: Pairing,
    owners: Pairing,
    hits: Floats,
    scales: Floats,
    variances: Floats,
    first: int,
    last: int,
    warm_up: int,
    seed: int,
) -> None:
    np.random.seed(seed)
    p = Y.shape[1]
    for sweep in range(first, last):
        scale = scales[max(sweep - 1, 0)]
        for t in range(len(swaps_y) + len(swaps_x)):
            draw = np.random.random()
            if t < len(swaps_y):
                draw *= swaps_y.shape[1] - 1
                i, k = swaps_y[t, 0], swaps_y[t, 1 + int(draw)]
                j, m = partners[i], partners[k]
            else:
                draw *= swaps_x.shape[1] - 1
                j, m = swaps_x[t - len(swaps_y), 0], swaps_x[t - len(swaps_y), 1 + int(draw)]
                i, k = owners[j], owners[m]
            rise = cost(X, Y, widths, degrees, scale, i, j, k, m)
            swap(rise, draw % 1, i, j, k, m, partners, owners)
        total, plain, count = 0.0, 0.0, 0
        for i in witnesses:
            if partners[i] >= 0:
                square = squared_distance(Y, i, X, partners[i]) / widths[partners[i]]
                plain += square
                total, count = total + square * pull(square / scale, degrees, p), count + 1
        if sweep >= warm_up // 4 and count * p > 2:
            scale = max(total / np.random.chisquare(count * p), 1e-6)
        scales[sweep], variances[sweep] = scale, max(plain / max(count * p, 1), 1e-6)
        if sweep >= warm_up:
            for i in range(len(Y)):
                hits[i] += partners[i] == pairing[i]
