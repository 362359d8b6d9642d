"""Draws of the pairing, the coefficients and the noise, pooled as imputations (Rubin 1987).

Each row is *loose* with some chance, and a block's loose rows are shuffled among themselves. A row
comes loose by swapping with a random loose row, and is restored by the reverse, as in the Chinese
restaurant process. The prior's factorials then cancel, whatever the blocks' sizes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..assignment import solve
from ..checks import Floats, Pairing
from ..jit import reordering_kernel
from ..numerics.metropolis import swap_cost, try_swap
from ..numerics.neighbours import nearest
from ..numerics.noise import Noise, irls_weight
from .estimate import Estimate, least_squares
from .inputs import Linked
from .mixture import best_degrees
from .scales import Scale

_KEPT = 2_000_000  # links; from 60 to 400 pairings are kept
_THIN = 10
# Random swaps are slow in a larger block, so it starts assigned, and swaps neighbours too.
_SMALL_BLOCK, _NEIGHBOURS = 30, 10


class Start(NamedTuple):
    """In white units. `share` is the chance that a row is loose, and is held if `fixed`."""

    coef: Floats
    noise: Noise
    loose: NDArray[np.bool_]
    share: float
    fixed: bool


class Draws(NamedTuple):
    estimate: Estimate
    coefs: Floats  # least squares on each sweep's pairing, in white units
    pairings: NDArray[np.int32]  # of some of the sweeps
    effective: float  # how many independent draws the sweeps are worth
    likelihood: float  # the mean log ratio to that of unrelated files


def sample(
    data: Linked, scale: Scale, start: Start, sweeps: int, rng: np.random.Generator
) -> Draws:
    order = np.argsort(data.blocks, kind="stable")
    X, Y, blocks, loose = data.X[order], scale.Y[order], data.blocks[order], start.loose[order]
    (n, p), q, noise, coef, share = X.shape, Y.shape[1], start.noise, start.coef.copy(), start.share
    edges, counts = np.r_[0, np.cumsum(data.sizes)], np.bincount(blocks, loose).astype(np.int64)
    members = np.lexsort((~loose, blocks))  # each block's loose rows first
    places, partners = np.argsort(members), np.arange(n)
    near = np.zeros((n if data.sizes.max() > _SMALL_BLOCK else 0, _NEIGHBOURS), np.int64)
    for block in np.flatnonzero(data.sizes > _SMALL_BLOCK):
        rows = members[edges[block] : edges[block + 1]]
        own = Y[rows] @ noise.whitener
        near[rows] = rows[
            nearest(own, own + 1e-6 * rng.random(own.shape), _NEIGHBOURS + 1)[0][:, 1:]
        ]
        rows, own = rows[: counts[block]], own[: counts[block]]
        if len(rows):
            partners[rows] = rows[solve(own, X[rows] @ coef @ noise.whitener)[0]]
    owners = np.argsort(partners)
    state = partners, owners, members, places, counts, blocks, edges, near

    warm_up, every = sweeps // 6, -(-sweeps // int(np.clip(_KEPT // n, 60, 400)))
    coefs, pairings, squared = np.empty((sweeps, p, q)), [], np.zeros((n, q))
    given, likelihood = data.Y[order], 0.0
    _seed(rng.integers(2**32))
    for sweep in range(-warm_up, sweeps):
        log_odds = np.log(share / (1 - share)) if 0 < share < 1 else (2 * share - 1) * 1e9
        model = X, Y, coef, noise.whitener, noise.degrees
        _sweep(*model, log_odds, 8 if sweep == -warm_up else 1, *state)
        fitted, residuals, squares, scatter = _refit(X, Y, owners, noise.whitener, noise.degrees)
        last = noise
        scatter *= n / rng.chisquare((n - p - 1) * q) * q
        if sweep < 0 and sweep % 10 == 0:
            noise = best_degrees(noise, squares, np.sum)
        else:
            noise = Noise.of(scatter, noise.degrees)
        coef = fitted + rng.standard_normal((p, q)) @ (noise.covariance @ noise.whitener).T / n**0.5
        if not start.fixed:
            share = rng.beta(counts.sum() + 0.5, n - counts.sum() + 0.5)
        if sweep >= 0:
            if scale.Y is not data.Y:
                fitted, residuals = _refit(X, given, owners, noise.whitener, np.inf)[:2]
            coefs[sweep] = fitted
            if sweep % _THIN == 0:
                squared += (residuals @ data.y.back) ** 2 * (_THIN / sweeps)
                likelihood += np.sum(last.log_density_at(squares) - scale.marginal) * (
                    _THIN / sweeps
                )
            if sweep % every == 0:
                pairings.append(order[partners].astype(np.int32))

    back, own = np.argsort(order), (coefs @ data.y.back).transpose(2, 1, 0)
    within = least_squares(data, own.mean(axis=2).T, squared[back])
    gaps, effective = own - own.mean(axis=2, keepdims=True), _effective(coefs)
    between = gaps @ gaps.transpose(0, 2, 1) / sweeps * (1 + 2 / effective)
    estimate = within._replace(covariance=within.covariance + between)
    return Draws(estimate, coefs, np.array(pairings)[:, back], effective, likelihood)


def _effective(coefs: Floats) -> float:
    """By the means of ten batches of the sweeps."""
    batches = np.array([each.mean(axis=0) for each in np.array_split(coefs, 10)])
    return float(
        10 * (coefs.var(axis=0).sum() + 1e-20) / (batches.var(axis=0, ddof=1).sum() + 1e-21)
    )


@reordering_kernel
def _seed(seed: int) -> None:
    np.random.seed(seed)


@reordering_kernel
def _sweep(
    X: Floats,
    Y: Floats,
    coef: Floats,
    whitener: Floats,
    degrees: float,
    log_odds: float,
    rounds: int,
    partners: Pairing,
    owners: Pairing,
    members: Pairing,
    places: Pairing,
    counts: Pairing,
    blocks: Pairing,
    edges: Pairing,
    near: Pairing,
) -> None:
    """Each row tries to come loose or be restored, and a loose one tries a swap."""
    X, Y, widths = X @ (coef @ whitener), Y @ whitener, np.ones(len(X))
    for _ in range(rounds):
        for i in range(len(Y)):
            block = blocks[i]
            first, size = edges[block], edges[block + 1] - edges[block]
            loose = places[i] < first + counts[block]
            if log_odds < 1e8:
                draw = np.random.random() * (1 if loose else counts[block] + 1)
                k = (
                    owners[i]
                    if loose
                    else members[first + int(draw)]
                    if draw < counts[block]
                    else i
                )
                j, m = partners[i], partners[k]
                rise = swap_cost(X, Y, widths, degrees, 1.0, (i, j, k, m)) + (
                    log_odds if loose else -log_odds
                )
                if try_swap(rise, draw % 1, (i, j, k, m), partners, owners):
                    place, loose = first + counts[block] - loose, not loose
                    other, counts[block] = members[place], counts[block] + (1 if loose else -1)
                    members[places[i]], members[place] = other, i
                    places[other], places[i] = places[i], place
            for move in range((1 if size <= _SMALL_BLOCK else 2) * (loose and counts[block] > 1)):
                draw = np.random.random() * (_NEIGHBOURS if move else counts[block])
                k = near[i, int(draw)] if move else members[first + int(draw)]
                if k != i and places[k] < first + counts[block]:
                    j, m = partners[i], partners[k]
                    rise = swap_cost(X, Y, widths, degrees, 1.0, (i, j, k, m))
                    try_swap(rise, draw % 1, (i, j, k, m), partners, owners)


@reordering_kernel
def _refit(
    X: Floats, Y: Floats, owners: Pairing, whitener: Floats, degrees: float
) -> tuple[Floats, Floats, Floats, Floats]:
    """Least squares, its residuals, their standardised squares, and the next noise covariance."""
    n, q = Y.shape
    residuals, squares = np.empty((n, q)), np.zeros(n)
    for j in range(n):
        for d in range(q):
            residuals[j, d] = Y[owners[j], d]
    coef = X.T @ residuals / n
    residuals -= X @ coef
    white, weighted, total = residuals @ whitener, np.empty((n, q)), 0.0
    for j in range(n):
        for d in range(q):
            squares[j] += white[j, d] ** 2
        weight = irls_weight(squares[j], degrees, q)
        total += weight
        for d in range(q):
            weighted[j, d] = weight * residuals[j, d]
    return coef, residuals, squares, weighted.T @ residuals / total + 1e-12 * np.eye(q)
