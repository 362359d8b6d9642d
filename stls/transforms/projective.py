"""The projective family: homographies, such as relate two photographs of a plane."""

import numpy as np

from ..checks import Floats
from .family import LEAST_DEPTH, Domain, MatrixFamily, Prior
from .map import Map
from .moments import SoftPairs

_GAUSS_NEWTON_STEPS = 3
# Rows with less weight are left out of the fit.
_LEAST_WEIGHT = 1e-3


class Projective(MatrixFamily):
    """The maps `(x @ R + offset) / (x @ tilt + 1)`.

    They are fitted by Gauss-Newton steps on the transfer error (Hartley and Zisserman 2004,
    chapter 4).
    """

    name = "projective"

    def n_parameters(self, p: int) -> int:
        return p * (p + 2)

    def white_map(self, domain: Domain, pairs: SoftPairs, prior: Prior, affine: Floats) -> Map:
        """Improve on the last map if that has a tilt, and otherwise on the affine map."""
        matrix = prior.map.matrix.copy()
        if not matrix[:-1, -1].any():
            matrix = Map.affine(affine[:-1], affine[-1]).matrix
        rows = pairs.weights > _LEAST_WEIGHT
        design = domain.design[rows]
        if len(design) > domain.X.shape[1] + 2:
            for _ in range(_GAUSS_NEWTON_STEPS):
                _improve(matrix, design, pairs.targets[rows], pairs.weights[rows])
        return Map(self.name, matrix)


def _improve(matrix: Floats, design: Floats, targets: Floats, weights: Floats) -> None:
    """Take one Gauss-Newton step, and change the matrix in place."""
    n, p = targets.shape
    scaled = design @ matrix
    depths = np.maximum(scaled[:, p:], LEAST_DEPTH)
    fitted = scaled[:, :p] / depths
    affine_slopes = design / depths
    tilt_slopes = (-fitted[:, :, None] * affine_slopes[:, None, :p]).reshape(n, -1)

    # The map is linear in R and the offset, so these are regressed out of the other columns.
    columns = np.hstack([targets - fitted, tilt_slopes])
    weighted = affine_slopes.T * weights
    gram = weighted @ affine_slopes
    explained = np.linalg.solve(gram + 1e-12 * gram.trace() * np.eye(p + 1), weighted @ columns)
    rest = (columns - affine_slopes @ explained) * np.sqrt(weights)[:, None]
    tilt_change = np.linalg.lstsq(rest[:, p:].reshape(-1, p), rest[:, :p].ravel(), 1e-8)[0]
    matrix[:, :p] += explained[:, :p] - explained[:, p:].reshape(p + 1, p, p) @ tilt_change
    matrix[:p, p] += tilt_change
