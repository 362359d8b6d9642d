"""Parts of the sets that both agree on without knowing the map, for when the whole is crowded."""

from collections.abc import Iterator

import numpy as np

from ..checks import Floats, Pairing
from .neighbours import farthest_points
from .sets import Sets
from .settings import SETTINGS

_SAMPLE, _WORK = 8000, 20_000_000


def parts(sets: Sets, rng: np.random.Generator) -> Iterator[Sets]:
    yield from _one_of_each_cluster(sets, rng)
    for shell in _shells(sets, rng) if sets.large else ():
        yield from _one_of_each_cluster(shell, rng)
        yield shell


def wide_parts(sets: Sets) -> Iterator[tuple[int, Sets]]:
    """Each pass's effort and rows. A sample of a large set would share few rows with the other's.

    The parts are the rows whose nearest neighbour stands out most; those in dense regions, short of
    the densest, which hold a vocabulary's unused tokens; and the rim, which suits even sets.
    """
    if sets.even and max(len(sets.X), len(sets.Y)) > 2 * SETTINGS.quick_rows:
        yield 0, _rim(sets, SETTINGS.quick_rows)
    keys = [None, _standing_out] if sets.even else [_standing_out, None]
    for effort, key in enumerate([*keys, _fairly_dense]):
        if sets.large and key:
            yield (
                effort,
                _highest(sets, [key(own.scores) for own in sets.alike], sets.part_rows).reframed(),
            )
        else:
            yield effort, _rim(sets, sets.part_rows) if sets.large else sets


def _standing_out(scores: Floats) -> Floats:
    return scores[:, :2].mean(axis=1) - scores[:, -1]


def _fairly_dense(scores: Floats) -> Floats:
    return -np.abs(np.argsort(np.argsort(scores.mean(axis=1))) / len(scores) - 0.75)


def _rim(sets: Sets, size: int) -> Sets:
    return _highest(sets, [np.einsum("ij,ij->i", rows, rows) for rows in (sets.X, sets.Y)], size)


def _highest(sets: Sets, keys: list[Floats], size: int) -> Sets:
    x, y = (np.sort(np.argsort(-key)[:size]) for key in keys)
    return sets.part(x, y)


def _shells(sets: Sets, rng: np.random.Generator) -> Iterator[Sets]:
    """The rim, where rows stand apart; the heart, where outliers are rare; and a sample."""
    rows = [np.flatnonzero(core) for core in sets.cores]
    radii = np.linalg.norm(sets.X[rows[0]], axis=1), np.linalg.norm(sets.Y[rows[1]], axis=1)
    share, size = min(sets.part_rows / max(map(len, rows)), 1), 3 * sets.part_rows // 2
    low, high = np.quantile(np.concatenate(radii), [share, 1 - share])
    for least, most in ((high, np.inf), (0, low), (0, np.inf)):
        x, y = (
            np.sort(rng.permutation(own[(least <= radius) & (radius <= most)])[:size])
            for own, radius in zip(rows, radii, strict=True)
        )
        if min(len(x), len(y)) > sets.rank + 1 or (least, most) == (0, np.inf):
            yield sets.part(x, y, zoom=1 / np.clip(np.sqrt(np.mean(sets.Y[y] ** 2)), 1e-3, 1))


def _one_of_each_cluster(sets: Sets, rng: np.random.Generator) -> Iterator[Sets]:
    """If points were each measured many times, only the clusters can be told apart."""
    least = 2 * sets.rank + 4
    if len(x := _representatives(sets.X, rng)) >= least <= len(y := _representatives(sets.Y, rng)):
        yield sets.part(x, y)


def _representatives(points: Floats, rng: np.random.Generator) -> Pairing:
    """The rows that cover the set at the finest radius where halving it needs hardly any more."""
    rows = np.sort(rng.permutation(len(points))[:_SAMPLE])
    count = min(len(rows) // 2, _WORK // (len(rows) * points.shape[1]))
    chosen, squares = farthest_points(points[rows], max(count, 1))
    # Along a line, halving only doubles the count, which chance can hide; so there it is quartered.
    halved = np.searchsorted(-squares, -squares / max(16 ** (1 / points.shape[1]), 4))
    flat = (halved <= 1.2 * np.arange(1, len(squares) + 1)) & (halved < len(squares))
    return np.sort(rows[chosen[: halved[flat].max(initial=0)]])
