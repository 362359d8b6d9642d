"""How far the model that judges links is from the data, which no number of rows makes up for."""

import numpy as np

from ..checks import Floats

_ROWS = 20_000


def misfit(X: Floats, Y: Floats, weights: Floats) -> float:
    """The share of the residuals' variance that curvature, uneven noise and skewness explain.

    The first two are as in the tests of Ramsey (1969) and of Breusch and Pagan (1979), less chance.
    """
    X, Y, weights = (each[:: len(X) // _ROWS + 1] for each in (X, Y, weights))
    shares, roots = weights / weights.sum(), np.sqrt(weights / weights.sum())[:, None]
    linear = np.column_stack([np.ones(len(X)), X])
    fitted = linear @ np.linalg.lstsq(linear * roots, Y * roots)[0]
    z = ((Y - fitted) / np.sqrt(shares @ (Y - fitted) ** 2 + 1e-20)).clip(-3, 3)
    basis = np.linalg.qr(np.column_stack([linear, fitted**2, X.clip(-3, 3) ** 2]) * roots)[0]
    targets = np.hstack([z, np.abs(z)])
    targets = (targets - shares @ targets) * roots
    explained = np.sum((basis.T @ targets) ** 2) / (np.sum(targets**2) + 1e-20)
    skewness = np.mean((shares @ (z * z * z)) ** 2) / 24
    chance = (basis.shape[1] + 2 * np.sqrt(basis.shape[1])) * (shares @ shares)
    return max(float(explained + skewness - chance), 0)
