"""Canonical correlation analysis (Hotelling 1936), and the linear maps that it gives.

With Wx and Wy the whiteners of two paired sets, let `Wx' xy Wy = U diag(s) V'`, where s holds the
canonical correlations. The maps are `R = Wx U diag(s^power) V' Wy^-1`. A power of 1 would be
ordinary least squares.
"""

import numpy as np

from ..checks import Floats
from .linalg import determinant_sign, matrix_power, procrustes


class CanonicalCorrelation:
    """The analysis of two paired sets.

    Args:
        whitener_x, whitener_y: for each set, any W with `W' scatter W = I`.
        xy: the sum of products of the centred sets.
    """

    def __init__(self, whitener_x: Floats, xy: Floats, whitener_y: Floats) -> None:
        self._whitener_x = whitener_x
        self._whitener_y = whitener_y
        self._correlations = whitener_x.T @ xy @ whitener_y

    def weakest(self) -> float:
        """Return the smallest canonical correlation."""
        return np.linalg.svd(self._correlations, compute_uv=False)[-1]

    def total_least_squares(self, sign: int) -> Floats:
        """Return the map of power 0, which is TLS in axes where the noise is round.

        `sign` is the sign that its determinant must have, or 0 for either.
        """
        return self._unwhitened(procrustes(self._correlations, sign))

    def half_shrunk(self, sign: int) -> Floats:
        """Return the map of power 1/2, which suits new rows best when the axes are many."""
        M = self._correlations
        # The smaller Gram matrix gives this sooner than a singular value decomposition does.
        if len(M) >= M.shape[1]:
            M = M @ matrix_power(M.T @ M, -0.25)
        else:
            M = matrix_power(M @ M.T, -0.25) @ M
        if sign and determinant_sign(M) != sign:
            # The weakest pair of axes is the cheapest to mirror.
            U, weights, Vt = np.linalg.svd(M)
            M -= 2 * weights[-1] * np.outer(U[:, -1], Vt[-1])
        return self._unwhitened(M)

    def _unwhitened(self, M: Floats) -> Floats:
        return np.linalg.solve(self._whitener_y.T, (self._whitener_x @ M).T).T
