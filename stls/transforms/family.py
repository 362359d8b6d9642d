"""What a family of maps has to provide, and what it is given."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from ..checks import Floats
from .frames import Frames
from .map import Map
from .moments import Moments, SoftPairs
from .regression import regress
from .spline import Basis, Warp, spline_basis

# A row beyond the horizon of a projective map is given this depth, which sends it far away.
LEAST_DEPTH = 1e-3


@dataclass(frozen=True, eq=False)
class Domain:
    """The white rows X that maps are fitted on, with the features that families regress on."""

    X: Floats
    frames: Frames

    @cached_property
    def design(self) -> Floats:
        """X in homogeneous coordinates, that is, with a column of ones appended."""
        return np.column_stack([self.X, np.ones(len(self.X))])

    @cached_property
    def spline(self) -> Basis:
        """The basis for smooth maps of X."""
        return spline_basis(self.X)


class Prior(NamedTuple):
    """What is known before a fit.

    Attributes:
        map: the last white map, which holds where the pairs say little.
        squared_scale: the mean squared stretch of that map, which is about 1 for sets of one size.
        bending: the variance of its spline's coefficients, or 0 if it has none.
        variance: the variance of the noise.
    """

    map: Map
    squared_scale: float
    bending: float
    variance: float

    @classmethod
    def of(cls, map: Map, bending: float, variance: float) -> Prior:
        """Return the prior that is centred on this map."""
        R = map.matrix[:-1, :-1]
        return cls(map, max(float(np.vdot(R, R)) / len(R), 1e-6), bending, variance)

    @property
    def affine_ridge(self) -> float:
        """The ridge on R and the offset. Each column of R may change by about its length."""
        return self.variance * (len(self.map.matrix) - 1) / max(self.squared_scale, 1)


class WhiteFit(NamedTuple):
    """A fitted map between the white sets.

    Attributes:
        map: the map.
        fitted: its image of each row of X.
        leverage_root: the leverage of a row is `freedom` times the squared norm of its row here.
        freedom: the family's parameters, as a share of those of the regression behind the fit.
        occam_penalty: minus the log of the Occam factor, in nats.
        bending: the variance of a spline's coefficients, or 0.
    """

    map: Map
    fitted: Floats
    leverage_root: Floats
    freedom: float
    occam_penalty: float
    bending: float = 0


class FinalMap(NamedTuple):
    """A map in the caller's units, with the R and the offset of the nearest affine map."""

    map: Map
    R: Floats
    offset: Floats


class Family(ABC):
    """A family of maps. Most are easier to write as a `ConstrainedFamily` or a `MatrixFamily`.

    Attributes:
        name: what users pass as `family`, and read in `fit.family`.
        linear: whether every map has the form `x @ R + offset`.
        local: whether a map can bend in one place without moving elsewhere.
        can_mirror: whether the family has maps that mirror.
        needs_equal_widths: whether Y1 and Y2 must have equally many columns.
    """

    name: ClassVar[str]
    linear: ClassVar[bool] = False
    local: ClassVar[bool] = False
    can_mirror: ClassVar[bool] = True
    needs_equal_widths: ClassVar[bool] = False

    @abstractmethod
    def n_parameters(self, p: int) -> int:
        """Return the number of free parameters of a map in p dimensions, with the offset's."""

    @abstractmethod
    def fit(self, domain: Domain, pairs: SoftPairs, prior: Prior) -> WhiteFit:
        """Return the family's best map between the white sets. This is the M-step of EM."""

    def suits(self, frames: Frames) -> bool:
        """Whether the family has maps between these sets that mirror as the caller asks."""
        if self.needs_equal_widths and not frames.equal_widths:
            return False
        return self.can_mirror or not frames.mirror

    def final_map(self, domain: Domain, pairs: SoftPairs, map: Map, fitted: Floats) -> FinalMap:
        """Return the answer in the caller's units.

        Args:
            domain: the white rows.
            pairs: the final pairs. The nearest affine map is fitted where they lie.
            map: the white map that was fitted to them.
            fitted: its image of each row.
        """
        frames = domain.frames
        moments = Moments.of(domain.X, replace(pairs, targets=fitted), frames)
        R = frames.from_white(np.linalg.lstsq(moments.xx, moments.xy)[0])
        off_plane = frames.off_plane(R)
        R += off_plane

        first = frames.first
        second = frames.second
        into_white = Map.affine(first.forward, -first.centre @ first.forward).matrix
        matrix = into_white @ map.matrix @ Map.affine(second.back, second.centre).matrix
        matrix[:, :-1] += Map.affine(off_plane, -first.centre @ off_plane).matrix[:, :-1]
        warp = None
        if map.warp:
            knots = map.warp.knots - into_white[-1, :-1]
            warp = Warp(first.forward, knots, map.warp.weights @ second.back)
        return FinalMap(Map(self.name, matrix, warp), R, moments.offset(R))


class MatrixFamily(Family):
    """A family whose maps are each one homogeneous matrix, with a fixed number of parameters.

    Its leverages and its Occam penalty are those of the affine regression, scaled by the ratio
    of the two families' numbers of parameters.
    """

    @abstractmethod
    def white_map(self, domain: Domain, pairs: SoftPairs, prior: Prior, affine: Floats) -> Map:
        """Return the best white map. `affine` is the regression's R, with its offset below."""

    def fit(self, domain: Domain, pairs: SoftPairs, prior: Prior) -> WhiteFit:
        """Return the family's best map between the white sets."""
        p = domain.X.shape[1]
        ridge = np.full(p + 1, prior.affine_ridge)
        affine = regress(domain.design, pairs, ridge, prior.map.matrix[:, :p])
        map = self.white_map(domain, pairs, prior, affine.coefficients)
        scaled = domain.design @ map.matrix
        fitted = scaled[:, :p] / np.maximum(scaled[:, p:], LEAST_DEPTH)
        freedom = self.n_parameters(p) / (p * (p + 1))
        leverage_root = domain.design @ affine.root
        return WhiteFit(map, fitted, leverage_root, freedom, affine.occam_penalty * freedom)
