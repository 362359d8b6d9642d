"""The odds that two given rows are partners under the winning map, against both being outliers.

    log odds = log t(y - predicted(x)) - log background(y) + prior
               + log(1 + the number of rows of X within the noise of y)

The last term is for crowds. There no one pair is likely, yet the row is no outlier.
"""

import numpy as np
from scipy.special import expit, fdtri

from ...checks import Floats, Mask, Pairing
from ...numerics.coupling import Coupling
from ...numerics.noise import Noise
from ...transforms import Family
from .candidate import PointCandidate
from .e_step import log_odds_of_a_pair
from .estimate import Estimate
from .m_step import fit_map
from .noise_fit import fit_noise
from .pair_sums import PairSums, sum_pairs
from .sets import PointSets

# A known pair is contradicted if fewer true pairs than this share would lie as far apart.
_CONTRADICTION_LEVEL = 1e-4


class Odds:
    """One map on the whole sets. Methods take rows of Y, and rows of X in an array of that shape.

    Attributes:
        sets, estimate, noise: the sets, the map and the distribution of its residuals.
        prior: the prior log odds of a pair.
        X, Y: the predictions for X, and Y, in units where the noise is round.
    """

    def __init__(self, sets: PointSets, estimate: Estimate, noise: Noise, prior: float) -> None:
        self.sets = sets
        self.estimate = estimate
        self.noise = noise
        self.prior = prior
        self.X, self.Y = sets.apart_by_label(
            estimate.predicted @ noise.whitener, sets.Y @ noise.whitener
        )
        self._crowding = np.logaddexp(0, np.log(len(sets.X)) + sets.log_background - noise.log_peak)

    @classmethod
    def of(cls, candidate: PointCandidate, sets: PointSets) -> Odds:
        """Return the odds on the whole sets, though the candidate may have seen only a part."""
        estimate = candidate.estimate
        noise = candidate.noise
        if candidate.sets is not sets:
            estimate = Estimate.of(candidate.start_on(sets), sets.X)
            noise = noise.scaled(candidate.sets.zoom**-2)
        v1 = max(candidate.overlap.mean() * len(sets.X), 1)
        v2 = max(candidate.overlap_y.mean() * len(sets.Y), 1)
        prior = log_odds_of_a_pair(v1, v2, candidate.paired_share * min(v1, v2))
        return cls(sets, estimate, noise, prior + np.log(v2 / len(sets.Y)))

    def log_odds(self, rows: Pairing, partners: Pairing) -> Floats:
        """Return the posterior log odds of each pair."""
        return self.log_ratios(rows, partners) + self.prior + self._crowding[rows]

    def log_ratios(self, rows: Pairing, partners: Pairing) -> Floats:
        """Return the log likelihood ratio of each pair."""
        residuals = self.sets.Y[rows] - self.estimate.predicted[partners]
        densities = self.noise.log_density(residuals, self.estimate.predictive_variances[partners])
        if self.sets.labels:
            labels_x, labels_y = self.sets.labels
            densities[labels_x[partners] != labels_y[rows]] = -np.inf
        return densities - self.sets.log_background[rows]

    def inlier_probabilities(self, rows: Pairing, partners: Pairing) -> Floats:
        """Return the probability that each pair is no pair of outliers."""
        return expit(self.log_odds(rows, partners))

    def squares(self, rows: Pairing, partners: Pairing) -> Floats:
        """Return the squared Mahalanobis distance of each pair."""
        squares = np.sum((self.Y[rows] - self.X[partners]) ** 2, axis=-1)
        return squares / self.estimate.predictive_variances[partners]

    def contradicts(self, rows: Pairing, partners: Pairing) -> Mask:
        """Return the pairs whose residuals are too large for true pairs, by an F test."""
        p = self.sets.rank
        degrees = min(self.noise.degrees, 1e6)
        return self.squares(rows, partners) > p * fdtri(p, degrees, 1 - _CONTRADICTION_LEVEL)

    def sums(self, pairing: Pairing) -> PairSums:
        """Sum over a pairing. Each pair counts as far as it is an inlier, even if it is known."""
        rows = np.flatnonzero(pairing >= 0)
        rows = rows[np.argsort(pairing[rows])]
        partners = pairing[rows]
        coupling = Coupling(
            starts=np.searchsorted(partners, np.arange(len(self.X) + 1)),
            columns=rows.astype(np.uint32),
            squares=self.squares(rows, partners),
            probabilities=self.inlier_probabilities(rows, partners) + 1e-30,
        )
        return sum_pairs(self.sets.Y, coupling, np.ones(len(self.X)), self.noise.degrees)

    def refitted(self, pairing: Pairing, family: Family) -> Odds:
        """Return the odds with the map and the noise's shape fitted to a pairing.

        The noise keeps its size and its tails, since the best pairing would understate them.
        """
        sums = self.sums(pairing)
        estimate = fit_map(self.sets, family, sums, self.noise.variance, self.estimate)
        shape = fit_noise(sums, estimate, self.noise)
        noise = shape.scaled(self.noise.variance / shape.variance)
        return Odds(self.sets, estimate, noise._replace(degrees=self.noise.degrees), self.prior)
