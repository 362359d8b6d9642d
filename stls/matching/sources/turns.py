"""Starts in few dimensions: try many turns, and keep those that bring rows together."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...checks import Floats
from ...jit import reordering_kernel
from ...model import matrix_power, polar
from .. import neighbours
from ..guess import Guess, View

_TURNS = {1: 2, 2: 48, 3: 400, 4: 1000, 5: 2000}
_PROBES = 64
_KEPT = 3
_SHARP = 0.08  # a typical squared gap, over the squared distance to a third neighbour
# Each step is a closest-point fit, held to the last map this firmly; then the worst 40% go.
_FIRMNESS = (12.0, 6.0, 3.0, 1.5, 1.0, 0.5, 0.5, 0.5, 0.5, 0.5)


def turns(view: View, rng: np.random.Generator, effort: int) -> Iterator[Guess]:
    p = view.rank
    if p not in _TURNS or (p > 3 and effort == 0):
        return
    # These maps run from Y to X, with the offset as a last row.
    maps = _starts(view, _TURNS[p] * (1 + effort) ** 2, rng, effort)
    probe = _probe(view.Y, rng, to_the_rim=effort == 0)
    columns, spacing = np.ascontiguousarray(view.X.T, np.float32), neighbours.spacing(view.X, 3)
    for firmness in _FIRMNESS:
        moments, targets, scores, typical = _closest_points(maps, probe, columns, spacing)
        best = np.argsort(scores)[: max(int(len(maps) * 0.6), 8 * _KEPT)]
        ridge = firmness * len(probe) / _PROBES * np.eye(p + 1)
        maps = np.linalg.solve(moments[best] + ridge, targets[best] + ridge @ maps[best])
    taken: list[Floats] = []
    for M, square, score in zip(maps, typical[best], scores[best], strict=True):
        # In two or three dimensions, later passes leave broad fits to `density`.
        broad = effort > 0 and p in (2, 3) and score > _SHARP ** len(probe)
        if len(taken) == _KEPT or broad:
            return
        sane = np.linalg.svd(M[:p], compute_uv=False)[-1] > 0.1
        if sane and all(np.sum((M - other) ** 2) > 0.1 for other in taken):
            taken.append(M)
            R = np.linalg.inv(M[:p])
            yield Guess.rough(R, 2 * np.sqrt(square / p) + 1e-3, -M[p] @ R)


def _probe(Y: Floats, rng: np.random.Generator, to_the_rim: bool) -> Floats:
    """Some rows, with a 1 appended. At the rim points stand apart, but so do strays."""
    squares = np.sum(Y**2, axis=1) / Y.shape[1]
    odds = (
        np.minimum(squares, 2) ** 2 + 0.05
        if to_the_rim
        else np.where(squares < 3, squares, 0) + 0.2
    )
    rows = rng.choice(len(Y), min(_PROBES, len(Y)), replace=False, p=odds / odds.sum())
    return np.column_stack([Y[rows], np.ones(len(rows))])


def spread_turns(p: int, count: int, rng: np.random.Generator) -> Floats:
    """Turns and mirrors: evenly spaced in one or two dimensions, and at random in more."""
    mirror = (-1.0) ** np.arange(count)
    if p == 1:
        return mirror.reshape(-1, 1, 1)
    if p == 2:
        angles = 2 * np.pi * (np.arange(count) + rng.random()) / count
        cos, sin = np.cos(angles), np.sin(angles)
        return np.stack([cos, sin, -sin * mirror, cos * mirror], axis=1).reshape(-1, 2, 2)
    return np.linalg.qr(rng.standard_normal((count, p, p)))[0] * rng.choice([-1, 1], (count, 1, p))


def _starts(view: View, count: int, rng: np.random.Generator, effort: int) -> Floats:
    p = view.rank
    turns = spread_turns(p, count, rng)
    if len(view.known_x):
        turns[::3] = polar(turns[::3] + 3 * view.known_y.T @ view.known_x)
    maps = np.concatenate([turns, np.zeros((count, 1, p))], axis=1)
    if effort == 0:
        return maps
    # Strays and missing rows whiten the sets differently: turn about their bulk, and jitter.
    (y, spread_y), (x, spread_x) = _bulk(view.Y), _bulk(view.X)
    maps += 0.04 * effort * rng.standard_normal(maps.shape)
    maps[:, :p] = np.linalg.inv(spread_y) @ maps[:, :p] @ spread_x
    maps[:, p] += x - y @ maps[:, :p]
    return maps


def _bulk(points: Floats) -> tuple[Floats, Floats]:
    """A centre and a root covariance that heed the outer rows little."""
    p = points.shape[1]
    centre = np.zeros(p)
    spread: Floats = np.eye(p)
    for _ in range(4):
        squares = np.sum(np.linalg.solve(spread, (points - centre).T) ** 2, axis=0)
        weights = np.exp(-((squares / (4 * np.median(squares) + 1e-9)) ** 2)) + 1e-9
        centre = np.average(points, axis=0, weights=weights)
        scatter = (points - centre).T * weights @ (points - centre) / weights.sum()
        spread = matrix_power(scatter + 1e-4 * np.eye(p), 0.5)
    return centre, spread


@reordering_kernel
def _closest_points(
    maps: Floats, probe: Floats, columns: NDArray[np.float32], spacing: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Pair the mapped probe with its closest columns, of which there are at most 4,096.

    Returns for each map the two sides of a robust least-squares fit, a score that is low when
    rows meet, and their typical squared distance.
    """
    (p, n), count = columns.shape, len(probe)
    moments, targets = np.zeros((len(maps), p + 1, p + 1)), np.zeros((len(maps), p + 1, p))
    scores, typical = np.empty(len(maps)), np.empty(len(maps))
    squares, gaps, partners = np.empty(n, np.float32), np.empty(count), np.empty(count, np.int64)
    for m in range(len(maps)):
        product, roots = 1.0, 0.0
        for i in range(count):
            for d in range(p):
                x = np.float32(0)
                for e in range(p + 1):
                    x += np.float32(probe[i, e] * maps[m, e, d])
                for j in range(n):
                    squares[j] = (squares[j] if d else np.float32(0)) + (x - columns[d, j]) ** 2
            least = np.int32(0x7FFFFFFF)
            for j in range(n):  # the index rides in the low bits, so one minimum finds both
                least = min(least, np.int32(np.float32(squares[j]).view(np.int32) & ~0xFFF | j))
            partners[i] = least & 0xFFF
            gaps[i] = squares[partners[i]]
            product *= 0.01 + min(gaps[i] / spacing[partners[i]], 2.0)
            roots += np.sqrt(np.sqrt(gaps[i]))
        scores[m], typical[m] = product, (roots / count) ** 4 + 1e-12
        for i in range(count):
            weight = 1 / (1 + gaps[i] / (4 * typical[m])) ** 2
            for e in range(p + 1):
                for d in range(p + 1):
                    moments[m, e, d] += weight * probe[i, e] * probe[i, d]
                for d in range(p):
                    targets[m, e, d] += weight * probe[i, e] * columns[d, partners[i]]
    return moments, targets, scores, typical
