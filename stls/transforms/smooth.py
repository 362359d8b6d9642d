"""The smooth family: an affine map plus a spline, which bends as much as the data ask."""

import numpy as np

from .family import Domain, Family, Prior, WhiteFit
from .map import Map
from .moments import SoftPairs
from .regression import regress
from .spline import Warp

# The first guess at how far a map bends, as a share of the set's size.
_FIRST_BEND = 0.03


class Smooth(Family):
    """An affine map plus a cubic spline.

    The spline's coefficients c have a normal prior of variance `bending`. Each fit estimates that
    anew, by MacKay's (1992) rule with one imaginary coefficient at the last value:

        bending = (|c|^2 + last bending) / (p * used + 1),

    where `used` is the effective number of basis functions that the pairs determine.
    """

    name = "smooth"
    local = True

    def n_parameters(self, p: int) -> int:
        """Return the least number of parameters. The data may use many more."""
        return p * (p + 2)

    def fit(self, domain: Domain, pairs: SoftPairs, prior: Prior) -> WhiteFit:
        """Return the best smooth map between the white sets."""
        p = domain.X.shape[1]
        spline = domain.spline
        bending = prior.bending or _FIRST_BEND**2 * prior.squared_scale
        ridge = np.full(spline.design.shape[1], prior.variance / bending)
        ridge[: p + 1] = prior.affine_ridge
        coefficients, root, penalty = regress(spline.design, pairs, ridge, prior.map.matrix[:, :p])

        bends = coefficients[p + 1 :]
        bend_root = root[p + 1 :].T
        used = max(len(bends) - np.vdot(bend_root * ridge[p + 1 :], bend_root), 0)
        energy = np.vdot(bends, bends)
        penalty += energy / bending / 2

        matrix = Map.affine(coefficients[:p], coefficients[p]).matrix
        return WhiteFit(
            map=Map(self.name, matrix, Warp(np.eye(p), spline.knots, spline.mixing @ bends)),
            fitted=spline.design @ coefficients,
            leverage_root=spline.design @ root,
            freedom=1.0,
            occam_penalty=penalty,
            bending=(energy + bending) / (p * used + 1),
        )
