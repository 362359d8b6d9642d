"""What the stages hand on: starts, soft pairs, fitted maps, and hypotheses made of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..checks import Floats, Pairing
from ..maps import Map
from .closeness import Closeness, closeness
from .noise import Noise
from .sets import Sets
from .settings import SETTINGS

LINEAR = ("translation", "rigid", "similarity", "affine")


class Start(NamedTuple):
    """A guess that `y = x @ R + offset` between the white sets.

    Attributes:
        spread: how far it may be off along each axis, or the covariance of that.
        rows: for a seed, the rows of X at which it holds; None if it holds everywhere.
        moved: where it puts each row of X, if it bends away from R and the offset.
    """

    R: Floats
    offset: Floats | float = 0.0
    spread: Floats | float = 0.3
    rows: Pairing | None = None
    moved: Floats | None = None

    @property
    def covariance(self) -> Floats:
        given = self.spread if np.ndim(self.spread) else self.spread**2 * np.eye(len(self.R))
        return given + (SETTINGS.resolution**2 + 1e-12 * np.trace(given)) * np.eye(len(self.R))


@dataclass(frozen=True)
class Pairs:
    """Soft pairs, as the sums that least squares needs. Arrays have an entry for each row of X."""

    chances: Floats  # that the row has a partner
    partners: Pairing  # its candidate that is more likely than not, or -1
    targets: Floats  # the weighted mean of its candidates
    weights: Floats  # in the fit of the map
    votes: Floats  # in the estimate of the noise, where a row whose place is in doubt has few
    scatter: Floats  # of all candidates about their targets, by votes; p x p
    kurtosis: float  # of the residuals, relative to a Gaussian's
    count: float
    voters: float  # the effective number of pairs behind the votes
    softness: float  # the share of the pairs that are spread over several candidates


class Estimate(NamedTuple):
    """A fitted map, and what it predicts for each row of X."""

    map: Map
    fitted: Floats
    predicted: Floats  # as `fitted`, had the row's own pair been left out
    widths: Floats  # the variance about that, in units of the noise; infinite out of reach
    influence: float = 0  # the mean share of its own fit that a pair decides
    price: float = 0  # Occam's, in nats
    bending: float = 0  # the prior variance of a smooth map's coefficients

    @classmethod
    def of(cls, start: Start, X: Floats) -> "Estimate":
        fitted = X @ start.R + start.offset if start.moved is None else start.moved
        widths = np.full(len(X), np.inf)
        widths[slice(None) if start.rows is None else start.rows] = 1
        return cls(Map.affine(start.R, start.offset), fitted, fitted, widths)


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """A map and a noise, with the pairs and the evidence that follow from them.

    Attributes:
        free: the chance that each row of Y has no partner.
        inside, inside_y: the rows of X and of Y that lie in the overlap.
        evidence: the log odds that this explains Y better than its own density does.
        scores: each row of X's own log likelihood ratio.
        steps: of EM, on the way here.
        met: how many known pairs it agrees with.
    """

    sets: Sets
    estimate: Estimate
    noise: Noise
    pairs: Pairs
    free: Floats
    inside: NDArray[np.bool_]
    inside_y: NDArray[np.bool_]
    evidence: float
    scores: Floats
    steps: int
    met: int

    @property
    def family(self) -> str:
        return self.estimate.map.family

    @property
    def share(self) -> float:
        """Of the overlap's rows that have a partner, in the set that has fewer there."""
        fewer = min(int(np.count_nonzero(self.inside)), int(np.count_nonzero(self.inside_y)))
        return min(self.pairs.count / max(fewer, 1), 1)

    @property
    def coverage(self) -> float:
        """The share of the smaller set that has a partner."""
        return self.pairs.count / min(len(self.sets.X), len(self.sets.Y))

    @property
    def error(self) -> float:
        """The map's relative standard error."""
        freedom = max(self.pairs.count * (1 - self.estimate.influence), 1)
        return float(np.sqrt(self.noise.covariance.trace() / freedom))

    @property
    def roughness(self) -> float:
        """Of the evidence, even with no noise: Occam's price is good only to about 1%."""
        return 2 + abs(self.estimate.price) / 100

    @cached_property
    def affine(self) -> Start:
        """The nearest affine map where there are pairs, as a start."""
        matrix = self.estimate.map.matrix[:, :-1]
        if self.family not in LINEAR:
            weighted = self.sets.design.T * (self.pairs.chances + 1e-9)
            gram, moments = weighted @ self.sets.design, weighted @ self.estimate.fitted
            matrix = np.linalg.lstsq(gram, moments)[0]
        return Start(matrix[:-1], matrix[-1], self.noise.covariance)

    @cached_property
    def mirrored(self) -> bool | None:
        """None if the data do not tell, because the sets are flat or an axis is all noise."""
        R = self.affine.R @ self.noise.whitener
        if not self.sets.unmirrored or np.linalg.svd(R, compute_uv=False)[-1] < 0.5:
            return None
        return bool(np.linalg.slogdet(R)[0] != self.sets.unmirrored)

    @property
    def allowed(self) -> bool:
        return self.sets.mirror is None or self.mirrored in (None, self.sets.mirror)

    @cached_property
    def closeness(self) -> Closeness:
        parts = self.estimate.predicted[self.inside], self.sets.Y[self.inside_y]
        return closeness(*(part @ self.noise.whitener for part in parts))

    @property
    def genuine(self) -> bool:
        """Whether it beats chance, and brings the rows together as well as the shapes."""
        return self.evidence > SETTINGS.convincing and self.closeness.significant

    def gaps(self, other: "Hypothesis") -> Floats:
        """The squared distance between two maps at each row, per axis and in units of the noise."""
        gaps = self.estimate.fitted - other.estimate.fitted
        precision = np.linalg.inv(self.noise.covariance + other.noise.covariance)
        return np.einsum("ij,ij->i", gaps @ precision, gaps) / len(precision)

    def separation(self, other: "Hypothesis") -> float:
        """The mean gap where this one has pairs."""
        weights = self.pairs.chances + 1e-100
        return float(self.gaps(other) @ weights / weights.sum())

    def agreement(self, other: "Hypothesis") -> float:
        """The share of this one's likely pairs that the other has too."""
        own = self.pairs.partners
        shared = np.count_nonzero((own >= 0) & (own == other.pairs.partners))
        return float(shared / max(int(np.count_nonzero(own >= 0)), self.pairs.count / 2, 1))

    def within(self, other: "Hypothesis") -> bool:
        """Whether the other has nearly all of these pairs, or differs by less than the noise."""
        return self.agreement(other) > 0.9 or self.separation(other) < 0.15

    def differs(self, other: "Hypothesis") -> bool:
        """Whether this is another answer, and not the other with a few rows paired otherwise."""
        if self.agreement(other) > 0.5 or self.separation(other) < 0.6:
            return False
        gaps = np.linalg.norm(self.estimate.fitted - other.estimate.fitted, axis=1)
        spacing = self.sets.spacing * np.linalg.norm(self.affine.R) / np.sqrt(self.sets.rank)
        return bool(self.pairs.chances @ gaps >= self.pairs.chances @ spacing / 20)
