"""Rows that lie along curves, where a map can slide and still look right."""

import numpy as np

from ...checks import Floats, Pairing
from ...jit import kernel

_SAMPLED_PATCHES = 16
# A patch is thin if the variance along its longest axis is this many times that along the next.
_THIN = 10


def is_contour(points: Floats, patches: Pairing) -> bool:
    """Whether most patches are long and thin. Each row of `patches` lists a few nearby points."""
    if len(points) <= 2 * patches.shape[1]:
        return False
    sample = patches[:: len(patches) // _SAMPLED_PATCHES + 1]
    variances = np.linalg.eigvalsh(_scatters(points, sample))
    return bool(np.mean(variances[:, -2] < variances[:, -1] / _THIN) > 0.5)


def tangents(points: Floats, patches: Pairing) -> Floats:
    """Return a unit tangent at each point. They point the same way all along each curve."""
    _, axes = np.linalg.eigh(_scatters(points, patches))
    return _oriented(axes[:, :, -1].copy(), patches)


def _scatters(points: Floats, patches: Pairing) -> Floats:
    """Return the scatter matrix of each patch."""
    centred = points[patches] - points[patches].mean(axis=1, keepdims=True)
    return centred.transpose(0, 2, 1) @ centred


@kernel
def _oriented(tangents: Floats, patches: Pairing) -> Floats:
    """Give each tangent the sign of a neighbour's, as Hoppe and others (1992) orient normals."""
    queue = np.empty(len(patches), np.int64)
    seen = np.zeros(len(patches), np.bool_)
    head = 0
    tail = 0
    for root in range(len(patches)):
        if not seen[root]:
            seen[root] = True
            queue[tail] = root
            tail += 1
        while head < tail:
            row = queue[head]
            head += 1
            for other in patches[row]:
                if not seen[other]:
                    seen[other] = True
                    queue[tail] = other
                    tail += 1
                    if (tangents[row] * tangents[other]).sum() < 0:
                        tangents[other] *= -1
    return tangents
