"""Estimates that need no model of the noise, as a check on those that do.

The response's mean is that of its possible partners, so it can be regressed on theirs (Lahiri and
Larsen 2005; Chambers 2009). That is unbiased for any data, but wastes what single rows say.
"""

import numpy as np
from scipy.optimize import brentq
from scipy.special import chdtrc

from ..checks import Floats, Pairing
from ..numerics.linalg import matrix_power
from .estimate import Estimate, outer, sandwich
from .inputs import Linked

# A squared gap counts from this many times what chance gives on average.
_BEYOND = 2.8
# The largest squared bias, as a share of the squared coefficients, of a model that fits well.
_MOST = 0.03


def _wrong_links(sizes: Pairing, loose: float) -> Floats:
    """The number to expect in each block. One of its loose rows stays put, on average."""
    return loose * sizes - 1 + (1 - loose) ** sizes


def wrong_share(sizes: Pairing, loose: float) -> float:
    """The share of wrong links if rows are loose with this chance."""
    return float(np.sum(_wrong_links(sizes, loose)) / sizes.sum())


def loose_share(sizes: Pairing, wrong: float) -> float:
    if wrong == 0 or wrong >= wrong_share(sizes, 1):
        return float(wrong > 0)
    return float(brentq(lambda loose: wrong_share(sizes, loose) - wrong, 0, 1))


def block_means(data: Linked, values: Floats) -> Floats:
    """For each block."""
    return (
        np.column_stack([np.bincount(data.blocks, each) for each in values.T]) / data.sizes[:, None]
    )


def links_tell(data: Linked) -> bool:
    """Whether, within blocks, the links as given are any better than chance."""
    x, y = (own - block_means(data, own)[data.blocks] for own in (data.X, data.Y))
    cross = matrix_power(x.T @ x + 1e-9 * np.eye(x.shape[1]), -0.5) @ (x.T @ y)
    statistic = np.sum((cross @ matrix_power(y.T @ y + 1e-9 * np.eye(y.shape[1]), -0.5)) ** 2)
    return bool(chdtrc(cross.size, statistic * (len(x) - len(data.sizes))) < 1e-3)


def by_means(data: Linked, loose: float, x_noise: Floats) -> Estimate | None:
    """None if the means vary too little to fix it. A chance of 1 is safe for any true one."""
    sizes, (n, p) = data.sizes, data.X.shape
    Y: Floats = data.Y @ data.y.back
    wrong = _wrong_links(sizes, loose)
    kept = 1 - wrong / np.maximum(sizes - 1, 1)  # of a row's own gap from its block's mean
    Z = means = block_means(data, data.X)
    if loose == 1:  # each block is one observation
        roots = np.sqrt(sizes)[:, None]
        Z, Y = means * roots, block_means(data, Y) * roots
    else:
        Z = data.X + (1 - kept[data.blocks, None]) * (means[data.blocks] - data.X)
    errors = len(sizes) - 1 + (sizes - 1) @ kept**2
    gram = Z.T @ Z - errors * x_noise
    if len(Z) < 2 * p + 5 or np.linalg.eigvalsh(gram)[0] < 1e-6 * n:
        return None
    weights = Z @ np.linalg.inv(gram)
    coef = weights.T @ Y
    leverages = np.minimum(np.einsum("ij,ij->i", weights, Z), 0.9)
    return Estimate(coef, sandwich(weights, ((Y - Z @ coef) / (1 - leverages[:, None])) ** 2))


def reconciled(modelled: Estimate, safe: Estimate, bias: Floats) -> Estimate:
    """Move towards the safe estimate as far as the gap exceeds chance (Hausman 1978).

    `bias` is what the modelled one may be off by even so, as a covariance.
    """
    gaps = safe.coef - modelled.coef
    chance = np.trace(safe.covariance, axis1=1, axis2=2)
    chance = np.maximum(chance - np.trace(modelled.covariance, axis1=1, axis2=2), chance / 4)
    excess = np.maximum(np.sum(gaps**2, axis=0) - _BEYOND * chance, 0)
    # However wild a noisy safe estimate is, the model's bias has a limit.
    excess = np.minimum(
        excess, _MOST * np.sum(modelled.coef**2, axis=0) + 4 * bias.trace(axis1=1, axis2=2)
    )
    moves = excess / (excess + _BEYOND * chance + 1e-300)
    share = moves[:, None, None]
    covariance = (1 - share) * (modelled.covariance + bias) + share * safe.covariance
    covariance += share * (1 - share) * outer(gaps)
    return Estimate(modelled.coef + moves * gaps, covariance)
