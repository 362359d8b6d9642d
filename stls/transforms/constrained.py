"""The linear families that constrain R in the caller's units: translation, rigid and similarity."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from ..checks import Floats
from .family import Domain, FinalMap, MatrixFamily, Prior
from .map import Map
from .moments import Moments, SoftPairs


class ConstrainedFamily(MatrixFamily):
    """A family of maps `x @ R + offset` in which R has a special form.

    A subclass gives `name`, `n_parameters` and `linear_part`.

    Attributes:
        fits_scale: whether the family can enlarge a set.
    """

    linear = True
    needs_equal_widths = True
    fits_scale: ClassVar[bool] = True

    @abstractmethod
    def linear_part(self, moments: Moments) -> Floats:
        """Return the best R for pairs with these moments, in the caller's units.

        R must be finite even along flat axes, and must mirror as `moments.frames.mirror` asks.
        Noise in X must not shrink it, as it does least squares, or the family wins unfairly.
        """

    def white_map(self, domain: Domain, pairs: SoftPairs, prior: Prior, affine: Floats) -> Map:
        """Return the best map, between the white sets."""
        moments = Moments.of(domain.X, pairs, domain.frames)
        R = np.clip(domain.frames.to_white(self.linear_part(moments)), -1e20, 1e20)
        return Map.affine(R, moments.y - moments.x @ R, self.name)

    def final_map(self, domain: Domain, pairs: SoftPairs, map: Map, fitted: Floats) -> FinalMap:
        """Return the best map for the final pairs, in the caller's units."""
        moments = Moments.of(domain.X, pairs, domain.frames)
        R = self.linear_part(moments)
        offset = moments.offset(R)
        return FinalMap(Map.affine(R, offset, self.name), R, offset)


class Translation(ConstrainedFamily):
    """A shift."""

    name = "translation"
    can_mirror = False
    fits_scale = False

    def n_parameters(self, p: int) -> int:
        return p

    def linear_part(self, moments: Moments) -> Floats:
        return np.eye(moments.frames.first.width)


class Rigid(ConstrainedFamily):
    """A rotation or a mirror, and a shift."""

    name = "rigid"
    fits_scale = False

    def n_parameters(self, p: int) -> int:
        return p * (p + 1) // 2

    def linear_part(self, moments: Moments) -> Floats:
        return moments.rotation


class Similarity(ConstrainedFamily):
    """A rigid map with one scale."""

    name = "similarity"

    def n_parameters(self, p: int) -> int:
        return p * (p + 1) // 2 + 1

    def linear_part(self, moments: Moments) -> Floats:
        return moments.scale * moments.rotation
