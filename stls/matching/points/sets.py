"""Two point sets, with the facts about them that every EM step reads."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...checks import Floats, Mask, Pairing
from ...numerics import neighbours
from ...numerics.whitening import taper
from ...transforms import AFFINE, Family
from ...transforms.family import Domain
from ..sets import LARGEST_IN_A_PART, Sets
from . import contours, labelled
from .background import Hull, background_log_density, hull_of, standard_normal_log_density
from .config import PointConfig

# A set is large if it has this many times the rows of a part.
_LARGE = 1.5
# The spacing at a row is its distance to this neighbour.
_SPACING_NEIGHBOUR = 3


@dataclass(frozen=True, eq=False)
class PointSets(Sets):
    """White sets in order of their first column, which the E-step relies on.

    Attributes:
        config: the matcher's settings.
        family: the family that the caller names, or None for any.
        zoom: how far all rows were enlarged, if these are a part of the sets.
        by_shape: whether lining up the shapes counts as evidence, against a normal background.
    """

    config: PointConfig
    family: Family | None = None
    zoom: float = 1
    by_shape: bool = False

    @property
    def spatial(self) -> bool:
        """Whether rows have true neighbourhoods, so that a map can be found locally and grown."""
        return self.rank in (2, 3)

    @property
    def large(self) -> bool:
        """Whether there are too many rows to compare all pairs of them."""
        return self.more_rows > _LARGE * self.config.part_rows

    def crowded(self, variance: float) -> bool:
        """Whether EM would be too slow at this noise.

        That is so if the sets are large, and each row has more than one other within the noise.
        """
        if not self.large or self.rank > 3:
            return self.large
        volume = (2 * np.pi * variance) ** (self.rank / 2)
        return bool(len(self.Y) * np.exp(self.log_density.mean()) * volume > 1)

    @cached_property
    def domain(self) -> Domain:
        """X, as the families of maps take it."""
        return Domain(self.X, self.frames)

    @cached_property
    def core_x(self) -> Mask:
        """The rows of X that are not far from the rest."""
        return taper(self.X) > 0

    @cached_property
    def core_y(self) -> Mask:
        """The rows of Y that are not far from the rest."""
        return taper(self.Y) > 0

    @cached_property
    def log_density(self) -> Floats:
        """The log density of each row of Y if it has no partner."""
        return self._null_log_density(self.Y)

    @cached_property
    def log_density_x(self) -> Floats:
        """The same for each row of X."""
        return self._null_log_density(self.X)

    @cached_property
    def log_background(self) -> Floats:
        """The log density of each row of Y, together with its label, if it has no partner."""
        if self.labels is None:
            return self.log_density
        return self.log_density + labelled.log_shares(self.labels[1])

    @cached_property
    def label_evidence(self) -> float:
        """The evidence for each pair that the labels give by themselves, whatever the map."""
        return labelled.evidence_of_a_pair(*self.labels) if self.labels else 0

    @cached_property
    def hull(self) -> Hull:
        """The region that Y covers."""
        return hull_of(self.Y)

    @cached_property
    def spacing(self) -> Floats:
        """About the distance between rows, at each row of X."""
        return np.sqrt(neighbours.squared_spacing(self.X, _SPACING_NEIGHBOUR))

    @cached_property
    def patches(self) -> Pairing:
        """Each row of X, followed by its nearest others."""
        return neighbours.nearest(self.X, self.X, self.config.patch_rows)[0]

    @cached_property
    def contour(self) -> bool:
        """Whether the rows of X lie along curves."""
        return self.spatial and contours.is_contour(self.X, self.patches)

    def enlarged(self, zoom: float) -> PointSets:
        """Return the sets with every row multiplied by a factor."""
        return replace(
            self,
            X=np.clip(zoom * self.X, -LARGEST_IN_A_PART, LARGEST_IN_A_PART),
            Y=np.clip(zoom * self.Y, -LARGEST_IN_A_PART, LARGEST_IN_A_PART),
            known_x=zoom * self.known_x,
            known_y=zoom * self.known_y,
            guessed=None if self.guessed is None else zoom * self.guessed,
            zoom=zoom * self.zoom,
        )

    def leading(self, rank: int) -> PointSets:
        """Return the longest axes alone. On them a map is affine, and may or may not mirror."""
        return replace(
            self,
            X=np.ascontiguousarray(self.X[:, :rank]),
            Y=np.ascontiguousarray(self.Y[:, :rank]),
            known_x=np.ascontiguousarray(self.known_x[:, :rank]),
            known_y=np.ascontiguousarray(self.known_y[:, :rank]),
            frames=replace(self.frames.leading(rank), mirror=None),
            guessed=None if self.guessed is None else self.guessed[:, :rank],
            family=AFFINE,
        )

    def _null_log_density(self, rows: Floats) -> Floats:
        """Return the log density of each of a set's rows if none has a partner."""
        if self.by_shape:
            return standard_normal_log_density(rows)
        return background_log_density(rows)
