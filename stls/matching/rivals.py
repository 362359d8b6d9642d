"""Starts made to beat the winner: its symmetric twins, its slides, and a map of what it leaves."""

from collections.abc import Iterator

import numpy as np

from ..checks import Floats
from ..model import matrix_power, polar
from . import contours, neighbours
from .annealing import anneal
from .hypothesis import LINEAR, Hypothesis, Start
from .settings import SETTINGS
from .starts import codes
from .starts.profiles import affinity

_OUTER_ROWS, _BEAM, _DEPTH, _TWINS = 48, 64, 10, 2
_ANCHORS, _PATCH = 12, 9
_TWIN_ROWS = 500


def twins(winner: Hypothesis, rng: np.random.Generator) -> Iterator[Start]:
    """The winner, followed by each of the pattern's likeliest rotational or mirror symmetries."""
    sets, p = winner.sets, winner.sets.rank
    # Where most rows are paired the rest are missing from one set, and fill gaps in the pattern.
    whole = winner.share > 0.7
    rows = winner.inside if whole else winner.pairs.chances > 0.5
    missing = np.flatnonzero(winner.inside_y & (winner.free > 0.5) & whole)
    pattern = np.vstack([winner.estimate.fitted[rows], sets.Y[missing]])
    if len(pattern) < p + 2:
        return
    centre, (R, offset, covariance, *_) = pattern.mean(axis=0), winner.affine
    scatter = (pattern - centre).T @ (pattern - centre) / len(pattern) + 1e-12 * np.eye(p)
    root, whitener = matrix_power(scatter, 0.5), matrix_power(scatter, -0.5)
    for Q, misfit in _symmetries((pattern - centre) @ whitener, sets.mirror is None):
        M = whitener @ Q @ root
        yield Start(R @ M, (offset - centre) @ M + centre, covariance + misfit / p * scatter)


def _symmetries(white: Floats, mirrors: bool) -> Iterator[tuple[Floats, float]]:
    """Orthogonal maps, each with its typical squared distance from a moved row to the nearest row.

    A symmetry keeps inner products, so a beam search finds the images of a few outer rows.
    """
    p = white.shape[1]
    outer = white[np.argsort(-np.sum(white**2, axis=1))[: max(_OUTER_ROWS, 3 * p)]]
    gram, depth = outer @ outer.T, min(p + 2, _DEPTH, len(outer))
    anchors = [0]
    while len(anchors) < depth:  # far apart, among the outermost
        gaps = np.min(gram.diagonal() - 2 * gram[anchors] + gram.diagonal()[anchors, None], axis=0)
        anchors.append(int(gaps[: max(len(outer) // 3, depth)].argmax()))
    images, costs = np.zeros((1, 0), int), np.zeros(1)
    for k, anchor in enumerate(anchors):
        misses = np.sum((gram[images] - gram[anchors[:k], anchor][:, None]) ** 2, axis=1)
        totals = costs[:, None] + misses + (gram.diagonal() - gram[anchor, anchor]) ** 2 / 2
        like_identity = np.sum(images == anchors[:k], axis=1) > depth // 4
        totals[like_identity, anchor] = np.inf
        best = np.argsort(totals, axis=None)[:_BEAM]
        states, rows = np.divmod(best, len(outer))
        images, costs = np.column_stack([images[states], rows]), totals.ravel()[best]
    images = images[: 2048 // (p + 30)]
    if depth < p + 2:  # too few to fix a map, but their inner products tell the other rows apart
        full = [
            neighbours.nearest(gram[:, anchors], gram[:, each], 1)[0][:, 0] for each in images[:8]
        ]
        anchors, images = list(range(len(outer))), np.reshape(full, (-1, len(outer))).astype(int)
    maps = polar(outer[anchors].T @ outer[images])
    maps = maps[mirrors | (np.linalg.det(maps) > 0)]
    probe = outer[:: len(outer) // 12 + 1]
    squares = neighbours.nearest((probe @ maps).reshape(-1, p), white, 1)[1].reshape(-1, len(probe))
    misfits = np.sort(squares, axis=1)[:, : 5 * len(probe) // 6 + 1].mean(axis=1)
    last = np.eye(p)
    for _ in range(_TWINS):
        misfits[np.sum((maps - last) ** 2, axis=(1, 2)) < 0.2] = np.inf
        if misfits.min(initial=np.inf) < np.inf:
            yield (last := maps[misfits.argmin()]), misfits.min()


def slid(winner: Hypothesis, rng: np.random.Generator) -> Iterator[Start]:
    """The winner one row further along a contour, each way."""
    sets, affine = winner.sets, winner.affine
    if not sets.contour:
        return
    lengths = np.linalg.norm(sets.X[sets.patches] - sets.X[:, None], axis=2)
    gaps = np.median(lengths[:, 1:3].mean(axis=1)[sets.patches], axis=1, keepdims=True)
    steps = gaps * contours.tangents(sets.X, sets.patches)
    spread = winner.noise.covariance + (np.median(gaps) / 5) ** 2 * affine.R.T @ affine.R
    for sign in (1, -1):
        moved = winner.estimate.map(sets.X + sign * steps)
        yield affine._replace(spread=spread, moved=moved)
        if winner.family in LINEAR:
            matrix = np.linalg.lstsq(sets.design, moved)[0]
            yield Start(matrix[:-1], matrix[-1], spread)


def shifted(winner: Hypothesis, rng: np.random.Generator) -> Iterator[Start]:
    """The winner one row further along a lattice, as seeds where X repeats best."""
    sets, paired = winner.sets, np.flatnonzero(winner.pairs.partners >= 0)
    if sets.rank > 3 or len(paired) < _PATCH:
        return
    X, p = sets.X, sets.rank
    patches = neighbours.nearest(X[rng.choice(paired, _ANCHORS)], X, _PATCH)[0]
    steps = X[patches[:, 1 : 2 * p + 1]] - X[patches[:, :1]]
    moved = X[patches][:, None] + steps[:, :, None]
    misses = neighbours.nearest(moved.reshape(-1, p), X, 1)[1].reshape(moved.shape[:3])
    shortest = np.sum(steps[:, :1] ** 2, axis=2) + 1e-100
    misfits = np.sort(misses, axis=2)[:, :, 2 * _PATCH // 3] / shortest
    anchor = np.sort(misfits, axis=1)[:, 1].argmin()
    rows, map = patches[anchor], winner.estimate.map
    for step, misfit in zip(steps[anchor], misfits[anchor], strict=True):
        if misfit < 0.15:
            centre, length = X[rows[0]], np.sqrt(shortest[anchor, 0])
            image = map(centre + step + np.vstack([np.zeros(p), length * np.eye(p)]))
            R = (image[1:] - image[0]) / length
            spread = winner.noise.covariance + max(misfit, 0.01) * length**2 * R.T @ R / p
            yield Start(R, image[0] - centre @ R, spread, rows)


def leftover(winner: Hypothesis, rng: np.random.Generator) -> Iterator[Start]:
    """A search of the overlap's unpaired rows, which may follow a map of their own."""
    sets, x = winner.sets, np.flatnonzero(winner.inside & (winner.pairs.chances < 0.5))
    y = np.flatnonzero(winner.inside_y & (winner.free > 0.5))
    if min(len(x), len(y)) >= max(SETTINGS.second_map * winner.pairs.count, 2 * sets.rank + 2):
        for seed in codes(sets.part(x, y), rng, 0):
            yield seed._replace(rows=x[seed.rows])


def barred(winner: Hypothesis, rng: np.random.Generator) -> Iterator[Start]:
    """Anneal again without the winner's pairs. If the sets have a symmetry, that finds its twin."""
    if not winner.genuine:
        return
    sets, partners = winner.sets, winner.pairs.partners
    # A symmetry keeps each row's distance from the centre, so the outermost hold their own twins.
    radii = np.einsum("ij,ij->i", sets.X, sets.X) * (partners >= 0)
    rows = np.sort(np.argsort(-radii)[: min(_TWIN_ROWS, np.count_nonzero(partners >= 0))])
    if len(rows) >= SETTINGS.least_wide_rows // 2:
        part = sets.part(rows, partners[rows])
        yield anneal(part, affinity(part), 8, 0.35, np.arange(len(rows)))


RIVALS, WIDE_RIVALS = (twins, slid, shifted, leftover), (barred,)
