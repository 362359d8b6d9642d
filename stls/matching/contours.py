"""Rows that lie along curves, where a map can slide and still look right."""

import numpy as np

from ..checks import Floats, Pairing
from ..jit import kernel

_SAMPLE = 16


def is_contour(points: Floats, patches: Pairing) -> bool:
    """Whether most patches are long and thin."""
    spreads = np.linalg.eigvalsh(_scatters(points, patches[:: len(patches) // _SAMPLE + 1]))
    return bool(
        len(points) > 2 * patches.shape[1] and np.mean(spreads[:, -2] < spreads[:, -1] / 10) > 0.5
    )


def tangents(points: Floats, patches: Pairing) -> Floats:
    """Unit rows, which point the same way all along each curve."""
    return _oriented(np.linalg.eigh(_scatters(points, patches))[1][:, :, -1].copy(), patches)


def _scatters(points: Floats, patches: Pairing) -> Floats:
    around = points[patches] - points[patches].mean(axis=1, keepdims=True)
    return around.transpose(0, 2, 1) @ around


@kernel
def _oriented(tangents: Floats, patches: Pairing) -> Floats:
    """Each takes its sign from a neighbour's, as Hoppe and others (1992) orient normals."""
    queue, seen = np.empty(len(patches), np.int64), np.zeros(len(patches), np.bool_)
    head, tail = 0, 0
    for root in range(len(patches)):
        if not seen[root]:
            queue[tail], seen[root], tail = root, True, tail + 1
        while head < tail:
            row, head = queue[head], head + 1
            for other in patches[row]:
                if not seen[other]:
                    queue[tail], seen[other], tail = other, True, tail + 1
                    if (tangents[row] * tangents[other]).sum() < 0:
                        tangents[other] *= -1
    return tangents
