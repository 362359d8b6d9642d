"""Find the rotations and mirrors that most nearly carry a white set onto itself.

A symmetry keeps inner products. So a beam search finds the images of a few outer rows, called
anchors, whose inner products match theirs best, and Procrustes analysis gives the map.
"""

from collections.abc import Iterator

import numpy as np

from ..checks import Floats, Pairing
from .linalg import determinant_sign, polar
from .neighbours import nearest

# A set's pairing with itself is sought among at most this many of its outermost rows.
MAX_ROWS = 500
_OUTER_ROWS = 48
_MAX_ANCHORS = 10
_BEAM = 64
_PROBES = 12
_SYMMETRIES = 2
# Two orthogonal maps are the same if the squares of their differences sum to less than this.
_SAME_MAP = 0.2
# In many axes, each map needs the images of all outer rows, so only this many are tried.
_MAX_COMPLETED = 8


def near_symmetries(white: Floats, with_mirrors: bool) -> Iterator[tuple[Floats, float]]:
    """Yield the best orthogonal maps but the identity, each with its misfit.

    The misfit is the mean squared distance from a moved row to the nearest row.
    """
    p = white.shape[1]
    outer = white[np.argsort(-np.sum(white**2, axis=1))[: max(_OUTER_ROWS, 3 * p)]]
    gram = outer @ outer.T
    anchors = _anchors(gram, min(p + 2, _MAX_ANCHORS, len(outer)))
    images = _anchor_images(gram, anchors)
    if len(anchors) < p + 2:
        # The anchors are too few to fix a map, but their inner products tell other rows apart.
        completed = [
            _completed(gram, anchors, each, slice(None)) for each in images[:_MAX_COMPLETED]
        ]
        anchors = list(range(len(outer)))
        images = np.reshape(completed, (-1, len(outer))).astype(int)
    maps = polar(outer[anchors].T @ outer[images])
    maps = maps[with_mirrors | (determinant_sign(maps) > 0)]

    probes = outer[:: len(outer) // _PROBES + 1]
    squares = nearest((probes @ maps).reshape(-1, p), white, 1)[1].reshape(-1, len(probes))
    misfits = squares.mean(axis=1)
    last = np.eye(p)
    for _ in range(_SYMMETRIES):
        misfits[np.sum((maps - last) ** 2, axis=(1, 2)) < _SAME_MAP] = np.inf
        if misfits.min(initial=np.inf) < np.inf:
            last = maps[misfits.argmin()]
            yield last, float(misfits.min())


def self_pairing(rows: Floats) -> Pairing | None:
    """Return a pairing of a set with itself that keeps most of its inner products, if any does.

    It must move most rows, since near copies can always swap. No map is fitted, so this is quick
    in any number of axes.
    """
    gram = rows.astype(np.float64) @ rows.T
    gram -= gram.mean()
    anchors = _anchors(gram, min(_MAX_ANCHORS, len(rows)))
    probes = np.arange(0, len(rows), len(rows) // _OUTER_ROWS + 1)
    # Rows of one length keep their own inner products under any pairing, so those do not count.
    others = 1 - np.eye(len(probes))
    before = gram[np.ix_(probes, probes)] * others
    best = None
    most_kept = 0.0
    for anchor_images in _anchor_images(gram, anchors):
        images = _completed(gram, anchors, anchor_images, probes)
        moved = images != probes
        changes = gram[np.ix_(images, images)] * others - before
        kept = np.sum(before[moved] ** 2) / 2 - np.sum(changes[moved] ** 2)
        if kept > most_kept and 2 * np.count_nonzero(moved) > len(probes):
            best = anchor_images
            most_kept = kept
    return None if best is None else _completed(gram, anchors, best, slice(None))


def _completed(gram: Floats, anchors: list[int], images: Pairing, rows: Pairing | slice) -> Pairing:
    """Return the images of some rows, by their inner products with the anchors."""
    return nearest(gram[:, anchors][rows], gram[:, images], 1)[0][:, 0]


def _anchors(gram: Floats, count: int) -> list[int]:
    """Choose rows that lie far apart, among the outermost third."""
    norms = gram.diagonal()
    anchors = [0]
    while len(anchors) < count:
        squares = np.min(norms - 2 * gram[anchors] + norms[anchors, None], axis=0)
        anchors.append(int(squares[: max(len(gram) // 3, count)].argmax()))
    return anchors


def _anchor_images(gram: Floats, anchors: list[int]) -> Pairing:
    """Return the likeliest images of the anchors, with a row for each choice, the best first."""
    images = np.zeros((1, 0), int)
    costs = np.zeros(1)
    for k, anchor in enumerate(anchors):
        misses = np.sum((gram[images] - gram[anchors[:k], anchor][:, None]) ** 2, axis=1)
        totals = costs[:, None] + misses + (gram.diagonal() - gram[anchor, anchor]) ** 2 / 2
        # The identity would fill the beam, so only a few anchors may stay where they are.
        like_identity = np.sum(images == anchors[:k], axis=1) > len(anchors) // 4
        totals[like_identity, anchor] = np.inf
        best = np.argpartition(totals, min(_BEAM, totals.size - 1), axis=None)[:_BEAM]
        best = best[np.argsort(totals.ravel()[best])]
        parents, rows = np.divmod(best, len(gram))
        images = np.column_stack([images[parents], rows])
        costs = totals.ravel()[best]
    return images
