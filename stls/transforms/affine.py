"""The affine family, in which R is any matrix."""

import numpy as np

from ..checks import Floats
from ..numerics.cca import CanonicalCorrelation
from ..numerics.linalg import matrix_power
from .family import Domain, FinalMap, MatrixFamily, Prior
from .map import Map
from .moments import Moments, SoftPairs

# A canonical correlation is noise if it is within this many standard errors of zero.
_SIGNIFICANT_Z = 2


class Affine(MatrixFamily):
    """Any map `x @ R + offset`.

    EM fits it by least squares, which predicts best. The final map is total least squares, which
    the noise in X does not shrink.
    """

    name = "affine"
    linear = True

    def n_parameters(self, p: int) -> int:
        return p * (p + 1)

    def white_map(self, domain: Domain, pairs: SoftPairs, prior: Prior, affine: Floats) -> Map:
        """Return the regression's map."""
        return Map.affine(affine[:-1], affine[-1])

    def final_map(self, domain: Domain, pairs: SoftPairs, map: Map, fitted: Floats) -> FinalMap:
        """Return the best map for the final pairs, in the caller's units."""
        frames = domain.frames
        moments = Moments.of(domain.X, pairs, frames)
        R = frames.from_white(_total_least_squares(moments, pairs.count))
        R += frames.off_plane(R)
        offset = moments.offset(R)
        return FinalMap(Map.affine(R, offset, self.name), R, offset)


def _total_least_squares(moments: Moments, count: float) -> Floats:
    """Return the white R that total least squares gives for this many pairs."""
    ridge = 1e-30 * np.eye(len(moments.xx))
    whitener_x = matrix_power(moments.xx + ridge, -0.5)
    whitener_y = matrix_power(moments.yy + ridge, -0.5)
    analysis = CanonicalCorrelation(whitener_x, moments.xy, whitener_y)
    sign = moments.frames.required_sign
    squared = analysis.weakest() ** 2
    if not sign and count * squared < _SIGNIFICANT_Z**2 * (1 - squared):
        # The weakest axis is noise, so nothing speaks for a mirror.
        sign = moments.frames.unmirrored_sign
    return analysis.total_least_squares(sign)
