"""Each link on its own: right, or a random response (Slawski, Diao and Ben-David 2021).

    y | x  ~  (1 - share) t(y - x B; width(x) covariance, degrees)  +  share density(y)

Heavy tails and uneven noise would pass for wrong links, so the degrees and the widths are learnt.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import fdtri

from ..checks import Floats
from ..numerics.noise import Noise, irls_weight
from .inputs import Linked
from .scales import Scale

_DEGREES = (np.inf, 20, 10, 6, 4, 3)
# Heavy tails must gain this many nats over the normal, since they blur the share.
_TAILS = 2
_SHARES = (0, 0.003, 0.01, 0.03, 0.06, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
# The squared z-score at which the noise is taken as uneven.
_UNEVEN = 9
_STEPS, _TOLERANCE = 60, 3e-3
_FLOOR = 1e-12


@dataclass(frozen=True, eq=False)
class Mixture:
    """In white units. `coef` has the intercept as its last row; `chances` are of right links."""

    coef: Floats
    noise: Noise
    share: float
    chances: Floats
    squares: Floats
    likelihood: float


def best_degrees(noise: Noise, squares: Floats, merit: Callable[[Floats], float]) -> Noise:
    """The tails whose log densities have the most merit, with the middle residual kept in place."""
    q = len(noise.covariance)
    middles = {v: fdtri(q, min(v, 1e6), 0.7) for v in _DEGREES}
    factors = {v: middles[noise.degrees] / middles[v] for v in _DEGREES}
    noises = {v: noise.scaled(factors[v])._replace(degrees=v) for v in _DEGREES}
    merits = {
        v: merit(noises[v].log_density_at(squares / factors[v])) - _TAILS * (v < np.inf)
        for v in _DEGREES
    }
    return noises[max(merits, key=merits.__getitem__)]


class Model:
    def __init__(self, data: Linked, scale: Scale) -> None:
        self.data, (self.Y, self.marginal) = data, scale
        self.design = np.column_stack([data.X, np.ones(len(data.X))])
        self.widths = np.ones(len(data.X))  # of each row's noise, as a factor on its covariance
        self.baseline = self.marginal  # what a row's log density at width 1 has to beat

    def fit(self, share: float | None) -> Mixture:
        """At this share, or the likeliest."""
        coef, q = self.design.T @ self.Y / len(self.Y), self.Y.shape[1]
        # Wrong links shrink least squares by their share, which the signal's size limits.
        signal = np.linalg.norm(coef, 2)
        guesses = [share] if share is not None else [0.3 * (1 - signal), 1 - signal / 0.85]
        fits = []
        for guess in np.clip(guesses, 0.02 * (share is None), 0.98):
            start = coef / max(1 - guess, signal)
            values, axes = np.linalg.eigh(np.eye(q) - start.T @ start)
            noise = Noise.of(axes * np.maximum(values, 0.02) @ axes.T)
            fits.append(self._climb(self._weighed(start, noise, guess), share is None))
        best = max(fits, key=lambda each: each.likelihood)
        tailed = self._weighed(best.coef, best.noise._replace(degrees=6), best.share)
        for _ in range(3):
            tailed = self._climb(tailed, share is None)
            noise = best_degrees(tailed.noise, tailed.squares, partial(self._merit, tailed.share))
            if noise.degrees in (tailed.noise.degrees, np.inf):
                break
            tailed = self._weighed(tailed.coef, noise, tailed.share)
        return tailed if tailed.likelihood > best.likelihood + _TAILS else best

    def spread(self, fit: Mixture, free: bool) -> Mixture:
        """Let the log of the noise's variance be linear in the fitted value, if it clearly is."""
        index = self.data.X @ np.linalg.svd(fit.coef[:-1], full_matrices=False)[0][:, 0]
        index, q = index.clip(-3, 3), self.Y.shape[1]
        for step in range(6):  # of Fisher's scoring
            centred = index - fit.chances @ index / (fit.chances.sum() + 1e-9)
            gaps = fit.chances * (
                irls_weight.py_func(fit.squares, fit.noise.degrees, q) * fit.squares - q
            )
            if (gaps @ centred) ** 2 <= (1 if step else _UNEVEN) * (gaps**2 @ centred**2):
                break
            self.widths *= np.exp(
                np.clip(gaps @ centred / (q * fit.chances @ centred**2), -0.5, 0.5) * index
            )
            self.baseline = self.marginal + q / 2 * np.log(self.widths)
            fit = self._climb(self._weighed(fit.coef, fit.noise, fit.share), free)
        return self.fit(None if free else fit.share) if step else fit

    def path(self, like: Mixture) -> list[Mixture]:
        """The fits at rising shares from none, until they have become unlikely."""
        fits = [like]
        for share in _SHARES:
            start = fits[-1].coef * (1 - fits[-1].share) / (1 - share)
            fits.append(self._climb(self._weighed(start, fits[-1].noise, share), False))
            if share > like.share and fits[-1].likelihood < like.likelihood - 6:
                break
        return fits[1:]

    def _mixed(self, own: Floats, share: float) -> tuple[Floats, float]:
        """The chance that each link is right, and the log likelihood ratio to unrelated files."""
        right = (1 - share) * np.exp(np.minimum(own - self.baseline, 600))
        total = right + (share + 1e-300)
        return right / total, float(np.log(total).sum())

    def _merit(self, share: float, own: Floats) -> float:
        return self._mixed(own, share)[1]

    def _weighed(self, coef: Floats, noise: Noise, share: float) -> Mixture:
        residuals = (self.Y - self.design @ coef) @ noise.whitener
        squares = np.einsum("ij,ij->i", residuals, residuals) / self.widths
        chances, likelihood = self._mixed(noise.log_density_at(squares), share)
        return Mixture(coef, noise, share, chances, squares, likelihood)

    def _step(self, last: Mixture, free: bool) -> Mixture:
        """Of EM."""
        (n, q), degrees = self.Y.shape, last.noise.degrees
        weights = last.chances * irls_weight.py_func(last.squares, degrees, q) + 1e-12
        total, weights = weights.sum(), weights / self.widths
        weighted = self.design.T * weights
        coef = np.linalg.solve(weighted @ self.design, weighted @ self.Y)
        residuals, count = self.Y - self.design @ coef, last.chances.sum()
        scatter = residuals.T * weights @ residuals + _FLOOR * n * np.eye(q)
        freedom = total * max(1 - (len(coef) + q) / (count + 1e-9), 0.2)
        return self._weighed(
            coef, Noise.of(scatter / freedom, degrees), 1 - count / n if free else last.share
        )

    def _climb(self, fit: Mixture, free: bool) -> Mixture:
        """EM, extrapolated as by Varadhan and Roland (2008), since it crawls on a weak signal."""
        for _ in range(_STEPS):
            once = self._step(fit, free)
            twice = self._step(once, free)
            a, b, c = (
                np.r_[each.coef.ravel(), each.noise.covariance.ravel(), each.share]
                for each in (fit, once, twice)
            )
            first, second = b - a, c - 2 * b + a
            length = min(np.linalg.norm(first) / (np.linalg.norm(second) + 1e-300), 100)
            while length > 1.2:
                far = a + 2 * length * first + length**2 * second
                coef, covariance = (
                    far[: fit.coef.size],
                    far[fit.coef.size : -1].reshape(fit.noise.covariance.shape),
                )
                if 0 < far[-1] < 1 and np.linalg.eigvalsh(covariance)[0] > _FLOOR / 2:
                    noise = Noise.of(covariance, fit.noise.degrees)
                    leap = self._step(
                        self._weighed(coef.reshape(fit.coef.shape), noise, far[-1]), free
                    )
                    if leap.likelihood > twice.likelihood:
                        twice = leap
                        break
                length /= 3
            gain, fit = abs(twice.likelihood - fit.likelihood), twice
            if gain < _TOLERANCE:
                break
        return fit
