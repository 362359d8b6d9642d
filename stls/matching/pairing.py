"""From the chosen map to one pairing of all rows: the likeliest, with outliers left unpaired."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, fdtri

from ..assignment import solve
from ..assignment.sparse import distinct
from ..checks import Floats, Pairing
from ..fit import spare
from . import families, neighbours, noise
from .auction import auction
from .coupling import Coupling
from .evidence import log_odds_of_a_pair, log_pairings, summed
from .hypothesis import Estimate, Hypothesis, Pairs
from .noise import Noise, decay
from .search import lifted
from .sets import Sets
from .settings import SETTINGS

_CANDIDATES, _ROUNDS = 8, 20
# A pair at odds of 1 to e is still worth showing, since its confidence goes with it.
_LENIENCE = 1


class Odds:
    """The log odds that two rows are partners, against both being outliers.

    `X` and `Y` are the sets side by side, in units where the noise is round.
    """

    def __init__(self, sets: Sets, estimate: Estimate, noise: Noise, prior: float) -> None:
        self.sets, self.estimate, self.noise, self.prior = sets, estimate, noise, prior
        self.X, self.Y = estimate.predicted @ noise.whitener, sets.Y @ noise.whitener
        # In a crowd no one pair is likely, yet the row is no outlier: count all its candidates.
        self._candidates = np.logaddexp(0, np.log(len(sets.X)) + sets.log_density - noise.log_peak)

    @classmethod
    def of(cls, hypothesis: Hypothesis, sets: Sets) -> "Odds":
        """For the whole sets, though the hypothesis may have seen only a part."""
        estimate, noise = hypothesis.estimate, hypothesis.noise
        if (part := hypothesis.sets) is not sets:
            fitted = estimate.map(part.zoom * sets.X) / part.zoom
            estimate = Estimate.of(lifted(hypothesis), sets.X)._replace(
                fitted=fitted, predicted=fitted
            )
            noise = noise.scaled(part.zoom**-2)
        v1 = max(hypothesis.inside.mean() * len(sets.X), 1)
        v2 = max(hypothesis.inside_y.mean() * len(sets.Y), 1)
        prior = log_odds_of_a_pair(v1, v2, hypothesis.share * min(v1, v2)) + np.log(
            v2 / len(sets.Y)
        )
        return cls(sets, estimate, noise, prior)

    def __call__(self, rows: Pairing, partners: Pairing) -> Floats:
        """For rows of Y, and rows of X in an array of the same shape."""
        return self.log_ratios(rows, partners) + self.prior + self._candidates[rows]

    def log_ratios(self, rows: Pairing, partners: Pairing) -> Floats:
        residuals = self.sets.Y[rows] - self.estimate.predicted[partners]
        densities = self.noise.log_density(residuals, self.estimate.widths[partners])
        return densities - self.sets.log_density[rows]

    def summed(self, pairing: Pairing) -> Pairs:
        """Each pair counts by the chance that it is no outlier, so a slip counts for nothing."""
        rows = np.flatnonzero(pairing >= 0)
        rows = rows[np.argsort(pairing[rows])]
        partners, widths = pairing[rows], np.ones(len(self.X))
        starts = np.searchsorted(partners, np.arange(len(self.X) + 1))
        squares, chances = self.squares(rows, partners), self.inlier(rows, partners) + 1e-30
        coupling = Coupling(starts, rows.astype(np.uint32), squares, chances, widths, 0, widths)
        return summed(self.sets.Y, coupling, widths, self.noise.degrees)

    def refitted(self, pairing: Pairing, family: str) -> "Odds":
        """With the map and the noise's shape from these pairs, which would understate its size."""
        pairs, variance = self.summed(pairing), self.noise.variance
        estimate = families.fit(self.sets, family, pairs, variance, self.estimate)
        widths = np.where(estimate.widths < np.inf, estimate.widths, self.estimate.widths)
        scatter = pairs.voters * families.residual_covariance(pairs, estimate)
        shape = noise.estimate(scatter, pairs.voters * (1 - estimate.influence), 1, 0, self.noise)
        sized = shape.scaled(variance / shape.variance)._replace(degrees=self.noise.degrees)
        return Odds(self.sets, estimate._replace(widths=widths), sized, self.prior)

    def squares(self, rows: Pairing, partners: Pairing) -> Floats:
        return (
            np.sum((self.Y[rows] - self.X[partners]) ** 2, axis=-1) / self.estimate.widths[partners]
        )

    def inlier(self, rows: Pairing, partners: Pairing) -> Floats:
        return expit(self(rows, partners))

    def contradicts(self, rows: Pairing, partners: Pairing) -> NDArray[np.bool_]:
        """Whether the residuals are so large that not one in ten thousand true pairs has them."""
        p, degrees = self.sets.rank, min(self.noise.degrees, 1e6)
        return self.squares(rows, partners) > p * fdtri(p, degrees, 1 - 1e-4)


def pair(odds: Odds, known: Pairing, coverage: float, rng: np.random.Generator) -> Pairing:
    """The likeliest pairing that keeps the known pairs. `coverage` is the hypothesis's."""
    n, whole = len(odds.Y), None
    if len(odds.X) == n and coverage > SETTINGS.nearly_all:
        rows, columns = np.flatnonzero(known < 0), spare(known, n)
        whole = known.copy()
        whole[rows] = columns[solve(odds.Y[rows], odds.X[columns])[0]]
        if np.minimum(odds.log_ratios(rows, whole[rows]) + np.log(n), 0).sum() > -np.sqrt(n) / 6:
            return whole
    partial = _partial(odds, known, rng)
    if whole is None:
        return partial
    gain = _log_posterior(odds, partial, known) - _log_posterior(odds, whole, known)
    return partial if gain > SETTINGS.convincing else whole


def _log_posterior(odds: Odds, pairing: Pairing, known: Pairing) -> float:
    rows, n = np.flatnonzero((pairing >= 0) & (known < 0)), int(np.count_nonzero(known < 0))
    total = np.sum(odds.log_ratios(rows, pairing[rows]))
    return total - log_pairings(n, n, len(rows)) - 2 * np.log1p(n - len(rows))


def _partial(odds: Odds, known: Pairing, rng: np.random.Generator) -> Pairing:
    """Rows bid for their nearest rows. Those crowded out are offered the nearest that are left."""
    pairing, X, Y = known.copy(), odds.X, odds.Y
    rows, reachable = np.flatnonzero(known < 0), odds.estimate.widths < np.inf
    for _ in range(_ROUNDS):
        columns = spare(pairing, len(X))
        columns = columns[reachable[columns]]
        if len(rows) == 0 or len(columns) == 0:
            break
        # Repeated rows would all be offered the same few, so they are shaken apart.
        A, B = (_shaken(points, rng) for points in (Y[rows], X[columns]))
        near = columns[neighbours.nearest(A, B, _CANDIDATES)[0]]
        gains = _gains(odds, rows[:, None], near)
        pairing[rows] = auction(near, gains, len(X))
        rows = rows[(pairing[rows] < 0) & (gains.min(axis=1) > 0)]
    return pairing


def _gains(odds: Odds, rows: Pairing, partners: Pairing) -> Floats:
    """The log odds at the peak and where they reach zero, and a parabola between.

    A large residual usually comes from a local warp that its neighbours share. Squared distances
    pair such rows rightly, where heavy tails would favour one exact pair and one wild one.
    """
    gains, v, p = odds(rows, partners) + _LENIENCE, odds.noise.degrees, odds.sets.rank
    if v == np.inf:
        return gains
    squares = odds.squares(rows, partners)
    peak = np.clip(gains + decay.py_func(squares, v, p), 1e-9, 100 * p)
    return peak * (1 - squares / (v * np.expm1(2 * peak / (v + p))))


def _shaken(points: Floats, rng: np.random.Generator) -> Floats:
    labels = distinct(points).labels
    repeated = np.bincount(labels)[labels] > _CANDIDATES // 2
    return (
        points + repeated[:, None] * rng.standard_normal(points.shape) if repeated.any() else points
    )
