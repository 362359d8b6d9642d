"""What the point matcher's sources of starts share."""

import numpy as np

from ....checks import Floats
from ....numerics.linalg import determinant_sign
from ...starts import Initializer
from ..sets import PointSets


class PointInitializer(Initializer[PointSets]):
    """A source of starts for the point matcher."""

    sets_class = PointSets


def spread_rotations(sets: PointSets, count: int, rng: np.random.Generator) -> Floats:
    """Return orthogonal maps that are evenly spaced in the plane, and random in more dimensions.

    Every second one mirrors, unless the caller asks for one sign of the determinant.
    """
    p = sets.rank
    required = sets.frames.required_sign
    signs = np.full(count, required) if required else (-1.0) ** np.arange(count)
    if p == 2:
        angles = 2 * np.pi * (np.arange(count) + rng.random()) / count
        cos = np.cos(angles)
        sin = np.sin(angles)
        return np.stack([cos, sin, -sin * signs, cos * signs], axis=1).reshape(-1, 2, 2)
    Q = np.linalg.qr(rng.standard_normal((count, p, p)))[0]
    Q *= rng.choice([-1, 1], (count, 1, p))
    Q[:, 0] *= (determinant_sign(Q) * signs)[:, None]
    return Q


def squared_differences(maps: Floats, one: Floats) -> Floats:
    """Return the sum of the squared differences between each of a stack of maps and one map."""
    return np.sum((maps - one) ** 2, axis=(1, 2))
