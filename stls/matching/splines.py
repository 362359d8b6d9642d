"""A basis for smooth maps: a cubic spline of low rank (Wood 2003), on knots spread over the set."""

from typing import NamedTuple

import numpy as np

from ..checks import Floats
from ..maps import cubed_distances
from .neighbours import farthest_points
from .settings import SETTINGS


class Basis(NamedTuple):
    """`design` is `[X, 1, cubed_distances(X, knots) @ mixing]`.

    The bending energy of a warp is the sum of squares of its coefficients in the last columns.
    """

    knots: Floats
    mixing: Floats
    design: Floats


def basis(X: Floats) -> Basis:
    n, p = X.shape
    knots = X[farthest_points(X, min(SETTINGS.knots, max(n // 2, p + 2)))[0]]
    # Weights must be orthogonal to every affine function, or the energy is not defined.
    free = np.linalg.qr(np.column_stack([knots, np.ones(len(knots))]), "complete")[0][:, p + 1 :]
    energies, modes = np.linalg.eigh(free.T @ cubed_distances(knots, knots) @ free)
    kept = energies > 1e-10 * energies.max(initial=0)
    mixing = free @ (modes[:, kept] / np.sqrt(energies[kept]))
    return Basis(
        knots, mixing, np.column_stack([X, np.ones(n), cubed_distances(X, knots) @ mixing])
    )
