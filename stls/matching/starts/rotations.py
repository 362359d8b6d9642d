"""Starts in few dimensions: iterate closest points (Besl and McKay 1992) from many rotations.

White sets of one shape differ by a rotation or a mirror. The worst fits are dropped as they go.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...checks import Floats
from ...jit import reordering_kernel
from ...model import polar
from .. import neighbours
from ..hypothesis import Start
from ..sets import Sets

_ROTATIONS = {2: 48, 3: 400, 4: 1000, 5: 2000}
_PROBES = 64
_KEPT = 3
_SHARP = 0.08  # a typical squared gap, over the squared distance to a third neighbour
# Each step is a closest-point fit, held to the last map this firmly; then the worst 40% go.
_FIRMNESS = (12.0, 6.0, 3.0, 1.5, 1.0, 0.5, 0.5, 0.5, 0.5, 0.5)


def rotations(sets: Sets, rng: np.random.Generator, effort: int) -> Iterator[Start]:
    p = sets.rank
    # They are slow, so each size of problem leaves one pass to a quicker source.
    if p not in _ROTATIONS or effort == (0 if p > 3 else 1) or sets.large:
        return
    # These maps run from Y to X, with the offset as a last row.
    maps = _starts(sets, _ROTATIONS[p] * (1 + effort) ** 2, rng, effort)
    probe = _probe(sets.Y[sets.cores[1]], rng, to_the_rim=effort == 0)
    columns = np.ascontiguousarray(np.clip(sets.X.T, -1e9, 1e9), np.float32)
    spacing = neighbours.gaps(sets.X, 3)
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
            yield Start(R, -M[p] @ R, 2 * np.sqrt(square / p) + 1e-3)


def _probe(Y: Floats, rng: np.random.Generator, to_the_rim: bool) -> Floats:
    """Some rows, with a 1 appended. At the rim points stand apart, but so do outliers."""
    squares = np.sum(Y**2, axis=1) / Y.shape[1]
    odds = (
        np.minimum(squares, 2) ** 2 + 0.05
        if to_the_rim
        else np.where(squares < 3, squares, 0) + 0.2
    )
    rows = rng.choice(len(Y), min(_PROBES, len(Y)), replace=False, p=odds / odds.sum())
    return np.column_stack([Y[rows], np.ones(len(rows))])


def spread_rotations(sets: Sets, count: int, rng: np.random.Generator) -> Floats:
    """Rotations and mirrors: evenly spaced in the plane, and at random in more dimensions."""
    p, mirror = sets.rank, np.full(count, sets.hand) if sets.hand else (-1.0) ** np.arange(count)
    if p == 2:
        angles = 2 * np.pi * (np.arange(count) + rng.random()) / count
        cos, sin = np.cos(angles), np.sin(angles)
        return np.stack([cos, sin, -sin * mirror, cos * mirror], axis=1).reshape(-1, 2, 2)
    Q = np.linalg.qr(rng.standard_normal((count, p, p)))[0] * rng.choice([-1, 1], (count, 1, p))
    Q[:, 0] *= (np.sign(np.linalg.det(Q)) * mirror)[:, None]
    return Q


def _starts(sets: Sets, count: int, rng: np.random.Generator, effort: int) -> Floats:
    p = sets.rank
    tried = spread_rotations(sets, count, rng)
    if len(sets.known_x):
        tried[::3] = polar(tried[::3] + 3 * sets.known_y.T @ sets.known_x)
    maps = np.concatenate([tried, np.zeros((count, 1, p))], axis=1)
    # Outliers and missing rows whiten the sets a little differently.
    return maps + 0.04 * effort * rng.standard_normal(maps.shape)


@reordering_kernel
def _closest_points(
    maps: Floats, probe: Floats, columns: NDArray[np.float32], spacing: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Pair the mapped probe with its closest columns.

    Returns for each map the two sides of a robust least-squares fit, a score that is low when
    rows meet, and their typical squared distance.
    """
    (p, n), count = columns.shape, len(probe)
    moments, targets = np.zeros((len(maps), p + 1, p + 1)), np.zeros((len(maps), p + 1, p))
    scores, typical = np.empty(len(maps)), np.empty(len(maps))
    squares, gaps, partners = np.empty(n, np.float32), np.empty(count), np.empty(count, np.int64)
    bits = squares.view(np.int32)
    for m in range(len(maps)):
        product, roots = 1.0, 0.0
        for i in range(count):
            for d in range(p):
                x = np.float32(0)
                for e in range(p + 1):
                    x += np.float32(probe[i, e] * maps[m, e, d])
                for j in range(n):
                    squares[j] = (squares[j] if d else np.float32(0)) + (x - columns[d, j]) ** 2
            least, partner = np.int32(0x7FFFFFFF), np.int32(n)
            for j in range(n):  # as integers, because a float minimum does not vectorise
                least = min(least, bits[j])
            for j in range(n):
                partner = min(partner, np.int32(j) if bits[j] == least else np.int32(n))
            partners[i] = partner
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
