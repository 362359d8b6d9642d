"""Features of each row of a white set that no rotation or mirror changes.

Two sets that hold the same latent points share their irregularities, even if the cloud is round.
With r the norm of a row and u its direction, its features are r, and for k = 1 to 7

    r * (the weighted mean over the other rows of (u . u_other)^k, less its mean over all rows),

under three weightings of the other rows by their norms.
"""

import numpy as np

from ..checks import Floats
from .linalg import matrix_power

_MAX_POWER = 7
# A row weighs exp(rate * z), where z is its standardised norm.
_WEIGHT_RATES = [0, 0.5, 1]


def invariant_features(
    X: Floats, Y: Floats, noise: float, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return features of X and of Y, scaled so that partners' features differ by about unit noise.

    A dose of noise is added to each set to see how far it moves the features. Combinations that
    it moves as much as they vary get no weight.

    Args:
        X, Y: white sets with equally many columns.
        noise: the standard deviation of that dose.
        rng: the source of that dose.
    """
    radii = np.linalg.norm(np.vstack([X, Y]), axis=1)
    mean_radius = radii.mean()
    spread = max(radii.std(), noise)
    features_y = _features(Y, mean_radius, spread)
    features_x = _features(X, mean_radius, spread)
    changes_y = _features(_disturbed(Y, noise, rng), mean_radius, spread) - features_y
    changes_x = _features(_disturbed(X, noise, rng), mean_radius, spread) - features_x
    features = np.vstack([features_y, features_x])
    changes = np.vstack([changes_y, changes_x])

    units = features.std(axis=0) + changes.std(axis=0) + 1e-12
    change_covariance = np.cov(changes / units, rowvar=False) + 1e-5 * np.eye(len(units))
    whitener = matrix_power(change_covariance, -0.5)
    variances, axes = np.linalg.eigh(whitener @ np.cov(features / units, rowvar=False) @ whitener)
    correlations = np.clip(1 - 0.5 / np.maximum(variances, 0.5), 0, 1)
    weights = np.sqrt(2 * correlations / (1 + correlations))
    projection = whitener @ axes * weights / units[:, None]
    return features_x @ projection, features_y @ projection


def _features(points: Floats, mean_radius: float, spread: float) -> Floats:
    """Return the raw features of each row."""
    radii = np.linalg.norm(points, axis=1, keepdims=True) + 1e-9
    directions = (points / radii).astype(np.float32)
    cosines = directions @ directions.T
    np.fill_diagonal(cosines, 0)
    # The powers of tiny cosines would be subnormal numbers, which are slow.
    cosines[np.abs(cosines) < 1e-4] = 0
    standardised = np.clip((radii - mean_radius) / spread, -3, 3)
    weights = np.exp(standardised * _WEIGHT_RATES).astype(np.float32)
    weights /= weights.sum(axis=0)
    columns = [radii]
    powers = np.ones_like(cosines)
    for _ in range(_MAX_POWER):
        powers *= cosines
        means = powers @ weights
        columns.append((means - means.mean(axis=0)) * radii)
    return np.hstack(columns)


def _disturbed(points: Floats, noise: float, rng: np.random.Generator) -> Floats:
    """Add noise, and then restore the mean and second moments, as whitening would."""
    noisy = points + noise * rng.standard_normal(points.shape)
    noisy += points.mean(axis=0) - noisy.mean(axis=0)
    ridge = 1e-6 * np.eye(points.shape[1])
    white = noisy @ matrix_power(noisy.T @ noisy + ridge, -0.5)
    return white @ matrix_power(points.T @ points, 0.5)
