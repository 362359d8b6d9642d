"""A map from the space of Y1 to the space of Y2, of any family."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .checks import Floats, as_points
from .errors import InputError
from .jit import kernel

# Rows per block, so that the memory for a spline or for double precision does not grow with rows.
_BLOCK = 2**12


@dataclass(frozen=True, eq=False)
class Warp:
    """Duchon's (1977) cubic spline, `sum_k |x @ metric - knots[k]|^3 weights[k]`."""

    metric: Floats
    knots: Floats
    weights: Floats

    def __call__(self, points: Floats) -> Floats:
        return cubed_distances(points @ self.metric, self.knots) @ self.weights


@dataclass(frozen=True, eq=False)
class Map:
    """`[y w, w] = [x, 1] @ matrix`, plus any warp. Call it on rows to carry them across.

    Attributes:
        family: translation, rigid, similarity, affine, projective or smooth.
        matrix: in homogeneous coordinates. Unless the map is projective, w is 1.
        warp: what a smooth map adds to its affine part.

    >>> Map.affine(2 * np.eye(2), np.array([0, 1]))([[1, 1]])
    array([[2., 3.]])
    """

    family: str
    matrix: Floats
    warp: Warp | None = None

    @classmethod
    def affine(cls, R: Floats, offset: Floats | float, family: str = "affine") -> "Map":
        matrix = np.zeros((R.shape[0] + 1, R.shape[1] + 1))
        matrix[:-1, :-1], matrix[-1, :-1], matrix[-1, -1] = R, offset, 1
        return cls(family, matrix)

    def __call__(self, points: ArrayLike) -> Floats:
        points, p = as_points(points, "points", single=True), len(self.matrix) - 1
        if points.shape[1] != p:
            raise InputError(f"points must have shape (n, {p}), not {points.shape}")
        blocks = np.split(points, range(_BLOCK, len(points), _BLOCK))
        return np.vstack([self._moved(block).astype(points.dtype) for block in blocks])

    def _moved(self, points: Floats) -> Floats:
        scaled = points @ self.matrix[:-1] + self.matrix[-1]
        moved = scaled[:, :-1] / scaled[:, -1:]
        return moved + self.warp(points) if self.warp else moved


@kernel
def cubed_distances(A: Floats, B: Floats) -> Floats:
    cubes = np.zeros((len(A), len(B)))
    columns = np.ascontiguousarray(B.T)
    for i in range(len(A)):
        for d in range(len(columns)):
            for j in range(len(B)):
                cubes[i, j] += (A[i, d] - columns[d, j]) ** 2
        for j in range(len(B)):
            cubes[i, j] *= np.sqrt(cubes[i, j])
    return cubes
