"""Starts from features of each row that no rotation or mirror changes.

Both sets hold the same latent points, so even a round cloud has irregularities that they share.
Rows are coupled softly by their features, and the coupling's cross-moment gives the rotation.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from ...checks import Floats
from ...model import matrix_power
from ..annealing import anneal
from ..coupling import couple
from ..hypothesis import Start
from ..sets import Sets

_DEGREES = 7
_NOISE = (0.28, 0.4, 0.2)


def features(sets: Sets, rng: np.random.Generator, effort: int) -> Iterator[Start]:
    if sets.wide:  # the first thing to try if axes are alike, and else the second
        turn, rows_an_axis = (0, 1.5) if sets.even else (1, 8)
        if effort == turn and min(len(sets.X), len(sets.Y)) > rows_an_axis * sets.rank:
            yield _annealed(sets, rng)
        return
    # In the plane all rotations can be tried, and in space these are worth one try.
    if sets.large or sets.rank < 3 or (sets.rank == 3 and effort != 1):
        return
    effort *= sets.rank > 3
    X, Y, noise = sets.X[sets.cores[0]], sets.Y[sets.cores[1]], _NOISE[effort]
    A, B = _comparable_features(X, Y, noise, rng)
    A, B = _anchored(A, B, Y @ _directions(sets.known_y), X @ _directions(sets.known_x), noise)
    P = _coupled(A, B)
    yield from _rotations(X.T @ P.T @ Y, unsure=1 + effort)
    # Trust one pair at a time. A row's second-best partner is its twin if the shape is symmetric.
    sure = np.sort(P, axis=1)[:, -2:].sum(axis=1) * np.linalg.norm(Y, axis=1)
    for i in np.argsort(-sure)[effort**2 : (effort + 1) ** 2]:
        for j in np.argsort(-P[i])[:2]:
            anchored = _anchored(A, B, Y @ _directions(Y[[i]]), X @ _directions(X[[j]]), noise)
            yield from _rotations(X.T @ _coupled(*anchored).T @ Y, unsure=0)


def _annealed(sets: Sets, rng: np.random.Generator) -> Start:
    B, A = _comparable_features(sets.X.clip(-6, 6), sets.Y.clip(-6, 6), _NOISE[0], rng)
    A, B = A.astype(np.float32), B.astype(np.float32)
    return anneal(
        sets, A @ B.T - (np.sum(A**2, axis=1)[:, None] + np.sum(B**2, axis=1)) / 2, sets.rank, 0
    )


def _features(points: Floats, mean: float, spread: float) -> Floats:
    """The norm, and sums of powers of the cosines to the other rows, weighted by their norms."""
    radii = np.linalg.norm(points, axis=1, keepdims=True) + 1e-9
    directions = (points / radii).astype(np.float32)
    cosines = directions @ directions.T
    np.fill_diagonal(cosines, 0)
    cosines[np.abs(cosines) < 1e-4] = 0  # their powers would be subnormal, and slow
    weights = np.exp(np.clip((radii - mean) / spread, -3, 3) * [0, 0.5, 1]).astype(np.float32)
    columns, powers = [radii], np.ones_like(cosines)
    for _ in range(_DEGREES):
        powers *= cosines
        sums = powers @ (weights / weights.sum(axis=0))
        columns.append((sums - sums.mean(axis=0)) * radii)
    return np.hstack(columns)


def _comparable_features(
    X: Floats, Y: Floats, noise: float, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The features of Y and X, each weighted by how well it survives a dose of noise."""
    radii = np.linalg.norm(np.vstack([X, Y]), axis=1)
    scale = radii.mean(), max(radii.std(), noise)
    clean = [_features(points, *scale) for points in (Y, X)]
    changes = np.vstack(
        [
            _features(_disturbed(points, noise, rng), *scale) - own
            for points, own in zip((Y, X), clean, strict=True)
        ]
    )
    units = np.vstack(clean).std(axis=0) + changes.std(axis=0) + 1e-12
    change = np.cov(changes / units, rowvar=False) + 1e-5 * np.eye(len(units))
    W = matrix_power(change, -0.5)
    spreads, axes = np.linalg.eigh(W @ np.cov(np.vstack(clean) / units, rowvar=False) @ W)
    correlations = np.clip(1 - 0.5 / np.maximum(spreads, 0.5), 0, 1)
    W = W @ axes * np.sqrt(2 * correlations / (1 + correlations)) / units[:, None]
    return clean[0] @ W, clean[1] @ W


def _disturbed(points: Floats, noise: float, rng: np.random.Generator) -> Floats:
    """With noise added, and the mean and second moments put back, as whitening would."""
    noisy = points + noise * rng.standard_normal(points.shape)
    noisy += points.mean(axis=0) - noisy.mean(axis=0)
    ridge = 1e-6 * np.eye(points.shape[1])
    return (
        noisy @ matrix_power(noisy.T @ noisy + ridge, -0.5) @ matrix_power(points.T @ points, 0.5)
    )


def _directions(anchors: Floats) -> Floats:
    """Columns along which the two sets agree, given rows that are partners."""
    anchors = anchors[: 2 * anchors.shape[1]]
    return anchors.T @ matrix_power(anchors @ anchors.T + np.eye(len(anchors)), -0.5)


def _anchored(A: Floats, B: Floats, a: Floats, b: Floats, noise: float) -> tuple[Floats, Floats]:
    return np.hstack([A, a / (1.5 * noise)]), np.hstack([B, b / (1.5 * noise)])


def _coupled(A: Floats, B: Floats) -> Floats:
    """As a dense matrix. With over 20 features, `couple` needs no order in B."""
    found = couple(A, np.ones(len(A)), B, np.full(len(B), 2.0 * A.shape[1]), np.inf)
    P = np.zeros((len(A), len(B)))
    P[np.repeat(np.arange(len(A)), np.diff(found.starts)), found.columns] = found.probabilities
    return P


def _rotations(moment: Floats, unsure: int) -> Iterator[Start]:
    """The nearest orthogonal map, then its mirrors along the axes that the moment fixes least."""
    U, _, Vt = np.linalg.svd(moment)
    unsure = min(unsure, len(U))
    for signs in product([1, -1], repeat=unsure):
        yield Start(U * [*[1] * (len(U) - unsure), *signs] @ Vt, spread=0.4)
