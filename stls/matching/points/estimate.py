"""A fitted map, with what it predicts for each row."""

from typing import NamedTuple

import numpy as np

from ...checks import Floats
from ...transforms import AFFINE, Family, Map
from ..starts import Start


class Estimate(NamedTuple):
    """A white map, and its predictions for the rows of X.

    Attributes:
        family, map: the map and its family.
        fitted: the image of each row.
        predicted: the image that each row would have if its own pair were left out of the fit.
        predictive_variances: the variance of a partner about that, in units of the noise. It is
            infinite at rows that the map does not reach yet.
        influence: the mean share of its own fitted value that a pair decides.
        occam_penalty: minus the log of the Occam factor, in nats.
        bending: the variance of a smooth map's coefficients, or 0.
    """

    family: Family
    map: Map
    fitted: Floats
    predicted: Floats
    predictive_variances: Floats
    influence: float = 0
    occam_penalty: float = 0
    bending: float = 0

    @classmethod
    def of(cls, start: Start, X: Floats) -> Estimate:
        """Return a start as an estimate. A local start reaches only its own rows."""
        fitted = X @ start.R + start.offset if start.moved is None else start.moved
        variances = np.full(len(X), np.inf)
        variances[start.rows if start.local else slice(None)] = 1
        return cls(AFFINE, Map.affine(start.R, start.offset), fitted, fitted, variances)
