"""A model in which each link is right, or holds a random response (Slawski and others 2021).

    y | x  ~  (1 - share) t(y - x B; covariance, degrees)  +  share * density(y)

Whatever this model misses passes for wrong links, so it is used only if it passes a test of fit.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import ndtri

from ..checks import Floats
from ..numerics.linalg import squared_norms
from ..numerics.noise import Noise, irls_weight
from . import diagnostics, tails
from .corners import Share
from .inputs import Linked
from .scales import Scale

# Wrong links are found only if they gain this many nats over none, which is a test at about 2%.
_LEAST_GAIN = 2
# The likelihood's curvature is measured between shares this many binomial standard errors apart.
_PROFILE_STEP = 3
_FIRST_DEGREES = 6
_MAX_STEPS = 60
# EM has converged when a step gains less than this many nats.
_TOLERANCE = 3e-3
_LEAST_VARIANCE = 1e-12


@dataclass(frozen=True, eq=False)
class Mixture:
    """One state of EM, in white units.

    Attributes:
        coef: the coefficients, with the intercept as the last row.
        noise: the distribution of the residuals of right links.
        share: the share of wrong links.
        right: the probability that each link is right.
        squares: the squared Mahalanobis distance of each residual.
        likelihood: the log likelihood ratio to unrelated files.
    """

    coef: Floats
    noise: Noise
    share: float
    right: Floats
    squares: Floats
    likelihood: float

    def parameters(self) -> Floats:
        """Return the coefficients, the covariance and the share as one vector."""
        return np.r_[self.coef.ravel(), self.noise.covariance.ravel(), self.share]


class MixtureModel:
    """The model, fitted on one scale.

    Args:
        data: the table.
        scale: the responses that the model describes.
        share: the share of wrong links, or None to estimate it.

    Attributes:
        best: the likeliest state.
    """

    def __init__(self, data: Linked, scale: Scale, share: float | None) -> None:
        self.regressors = data.regressors
        self.scale = scale
        self.known = share is not None
        self.best = self._fit(share)

    def finds_wrong_links(self, gain: float = _LEAST_GAIN) -> bool:
        """Whether the share is given, or beats a share of zero by this many nats."""
        if self.known:
            return True
        return self.best.share > 0 and self.best.likelihood > self._fit(0).likelihood + gain

    def fits(self) -> bool:
        """Whether the model describes the data."""
        best = self.best
        Y = self.scale.Y
        fitted = self.regressors @ best.coef
        if_right = tails.levels(best.noise, Y - fitted)
        if_wrong = (np.argsort(np.argsort(Y, axis=0), axis=0) + 0.5) / len(Y)
        return diagnostics.model_fits(fitted, (1 - best.share) * if_right + best.share * if_wrong)

    def share(self, level: float) -> Share:
        """Return the share, with its range from the curvature of the profile likelihood."""
        best = self.best
        if self.known:
            return Share(best.share, best.share, best.share)
        step = _PROFILE_STEP * np.sqrt(best.share * (1 - best.share) / len(best.right))
        ends = []
        for sign in (-1, 1):
            tried = float(np.clip(best.share + sign * step, 0, 1 - 1e-6))
            loss = max(best.likelihood - self._at_share(tried).likelihood, 1e-9)
            distance = (tried - best.share) * ndtri((1 + level) / 2) / np.sqrt(2 * loss)
            ends.append(float(np.clip(best.share + distance, 0, 1 - 1e-6)))
        return Share(best.share, *ends)

    def _at_share(self, share: float) -> Mixture:
        """Return the likeliest state with another share."""
        return self._climb(self._state(self.best.coef, self.best.noise, share), share_is_free=False)

    def _fit(self, share: float | None) -> Mixture:
        """Fit with normal noise, and then with heavy tails if they gain enough."""
        is_free = share is None
        Y = self.scale.Y
        as_linked = self.regressors.T @ Y / len(Y)
        # Wrong links shrink least squares by their share, which the signal's size limits.
        signal = np.linalg.norm(as_linked, 2)
        few_and_many = np.maximum([0.3 * (1 - signal), 1 - signal / 0.85], 0.02)
        guesses = few_and_many if share is None else np.array([share])
        fits = []
        for guess in np.minimum(guesses, 0.98):
            coef = as_linked / max(1 - guess, signal)
            fits.append(self._climb(self._state(coef, unexplained(coef, 0.02), guess), is_free))
        normal = max(fits, key=lambda each: each.likelihood)

        noise = normal.noise._replace(degrees=_FIRST_DEGREES)
        tailed = self._state(normal.coef, noise, normal.share)
        for _ in range(3):
            tailed = self._climb(tailed, is_free)
            merit = partial(self._likelihood, tailed.share)
            noise = tails.with_best_tails(tailed.noise, tailed.squares, merit)
            if noise.degrees in (tailed.noise.degrees, np.inf):
                break
            tailed = self._state(tailed.coef, noise, tailed.share)
        return tailed if tailed.likelihood > normal.likelihood + tails.TAIL_GAIN else normal

    def _ratios(self, log_densities: Floats, share: float) -> Floats:
        """Return each link's likelihood ratio of being right, times its prior probability."""
        return (1 - share) * np.exp(np.minimum(log_densities - self.scale.marginal, 600))

    def _likelihood(self, share: float, log_densities: Floats) -> float:
        return float(np.log(self._ratios(log_densities, share) + share + 1e-300).sum())

    def _state(self, coef: Floats, noise: Noise, share: float) -> Mixture:
        """Run the E-step at these parameters."""
        squares = squared_norms((self.scale.Y - self.regressors @ coef) @ noise.whitener)
        ratios = self._ratios(noise.log_density_at(squares), share)
        totals = ratios + (share + 1e-300)
        return Mixture(coef, noise, share, ratios / totals, squares, float(np.log(totals).sum()))

    def _step(self, last: Mixture, share_is_free: bool) -> Mixture:
        """Run one EM step and return the updated mixture."""
        Y = self.scale.Y
        n, q = Y.shape
        degrees = last.noise.degrees
        weights = last.right * irls_weight.py_func(last.squares, degrees, q) + 1e-12
        weighted = self.regressors.T * weights
        coef = np.linalg.solve(weighted @ self.regressors, weighted @ Y)
        residuals = Y - self.regressors @ coef
        scatter = residuals.T * weights @ residuals + _LEAST_VARIANCE * n * np.eye(q)
        scatter += 1e-13 * scatter.trace() * np.eye(q)
        count = last.right.sum()
        freedom = weights.sum() * max(1 - (len(coef) + q) / (count + 1e-9), 0.2)
        share = 1 - count / n if share_is_free else last.share
        return self._state(coef, Noise.of(scatter / freedom, degrees), share)

    def _climb(self, state: Mixture, share_is_free: bool) -> Mixture:
        """Run EM until it converges."""
        for _ in range(_MAX_STEPS):
            last = state
            state = self._accelerated_step(last, share_is_free)
            if abs(state.likelihood - last.likelihood) < _TOLERANCE:
                break
        return state

    def _accelerated_step(self, state: Mixture, share_is_free: bool) -> Mixture:
        """Take two steps and extrapolate them (Varadhan and Roland 2008), since plain EM crawls."""
        once = self._step(state, share_is_free)
        twice = self._step(once, share_is_free)
        velocity = once.parameters() - state.parameters()
        bend = twice.parameters() - once.parameters() - velocity
        length = min(np.linalg.norm(velocity) / (np.linalg.norm(bend) + 1e-300), 100)
        while length > 1.2:
            far = state.parameters() + 2 * length * velocity + length**2 * bend
            coef = far[: state.coef.size].reshape(state.coef.shape)
            covariance = far[state.coef.size : -1].reshape(state.noise.covariance.shape)
            covariance = (covariance + covariance.T) / 2
            if 0 < far[-1] < 1 and np.linalg.eigvalsh(covariance)[0] > _LEAST_VARIANCE / 2:
                noise = Noise.of(covariance, state.noise.degrees)
                leap = self._step(self._state(coef, noise, far[-1]), share_is_free)
                if leap.likelihood > twice.likelihood:
                    return leap
            length /= 3
        return twice


def unexplained(coef: Floats, floor: float) -> Noise:
    """Return the noise that white coefficients leave of Y's variance, which no shuffle changes."""
    variances, axes = np.linalg.eigh(np.eye(coef.shape[1]) - coef.T @ coef)
    return Noise.of(axes * np.maximum(variances, floor) @ axes.T)
