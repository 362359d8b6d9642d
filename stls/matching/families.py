"""The M-step: the families of maps, each fitted to weighted pairs and priced by its parameters.

Every family starts from one Bayesian regression, `targets ~ design @ coefficients`. Its posterior
gives each row's leverage, and Occam's price, half the log determinant of posterior over prior
precision (MacKay 1992). A family with more or fewer parameters scales both.
"""

from collections.abc import Callable
from math import log, log1p, sqrt
from typing import NamedTuple

import numpy as np

from ..checks import Floats
from ..jit import kernel, reordering_kernel
from ..maps import Map, Warp
from .cholesky import whitener
from .hypothesis import Estimate, Pairs
from .sets import Sets
from .settings import SETTINGS

# A pair may decide no more of its own prediction than this, or nothing is left to judge it by.
_MAX_INFLUENCE = 0.9
_GAUSS_NEWTON_STEPS = 3


class Moments(NamedTuple):
    """The weighted means of the paired rows, and sums of products about them."""

    x: Floats
    y: Floats
    xx: Floats
    xy: Floats
    yy: Floats

    @classmethod
    def of(cls, X: Floats, pairs: Pairs) -> "Moments":
        weights = pairs.weights + 1e-100
        x, y = weights @ X / weights.sum(), weights @ pairs.targets / weights.sum()
        dx, dy = X - x, pairs.targets - y
        weighted = dx.T * weights
        return cls(x, y, weighted @ dx, weighted @ dy, dy.T * weights @ dy + pairs.scatter)


def _translation(sets: Sets, moments: Moments) -> Floats:
    return np.eye(len(sets.first.centre))


def rigid(sets: Sets, moments: Moments) -> Floats:
    """Orthogonal Procrustes in the caller's axes (Umeyama 1991)."""
    back_x, back_y = (back / np.abs(back).max() for back in (sets.first.back, sets.second.back))
    U, _, Vt = np.linalg.svd(back_x.T @ moments.xy @ back_y)
    mirror = bool(sets.mirror) if sets.rank < len(U) else sets.mirror  # a flat set has no hand
    if mirror is not None and (np.linalg.det(U @ Vt) < 0) != mirror:
        U[:, -1] *= -1
    return U @ Vt


def _similarity(sets: Sets, moments: Moments) -> Floats:
    return horn_scale(sets, moments) * rigid(sets, moments)


def horn_scale(sets: Sets, moments: Moments) -> float:
    """The symmetric scale of Horn (1987), which noise in X does not shrink."""
    sizes = []
    for back, scatter in ((sets.first.back, moments.xx), (sets.second.back, moments.yy)):
        unit = np.abs(back).max()
        sizes.append(unit * np.sqrt(max(np.vdot(scatter @ (back / unit), back / unit), 1e-100)))
    return sizes[1] / sizes[0]


class Family(NamedTuple):
    """`linear` gives R in the caller's axes, for the families that depend on true lengths."""

    parameters: Callable[[int], int]
    linear: Callable[[Sets, Moments], Floats] | None = None


# Simplest first. A smooth map has at least this many parameters, and more as the data ask.
FAMILIES = {
    "translation": Family(lambda p: p, _translation),
    "rigid": Family(lambda p: p * (p + 1) // 2, rigid),
    "similarity": Family(lambda p: p * (p + 1) // 2 + 1, _similarity),
    "affine": Family(lambda p: p * (p + 1)),
    "projective": Family(lambda p: p * (p + 2)),
    "smooth": Family(lambda p: p * (p + 2)),
}


def fit(
    sets: Sets,
    family: str,
    pairs: Pairs,
    variance: float,
    last: Estimate,
    trust: Floats | None = None,
) -> Estimate:
    """The family's best map for these pairs. Where they say little, `last` holds.

    `variance` is the noise's, and `trust` the chance that each row's pairs are of any use.
    """
    p, weights = sets.rank, pairs.weights
    if trust is not None:
        weights = weights * trust / (1 + (1 - trust) * np.minimum(last.widths - 1, 1e9))
    design = sets.spline.design if family == "smooth" else sets.design
    prior = last.map.matrix[:, :p]
    scale = max(float(np.vdot(prior[:p], prior[:p])) / p, 1e-6)  # squared; about 1 for like sets
    bending = last.bending or SETTINGS.warp**2 * scale
    ridge = np.full(design.shape[1], variance / bending)
    ridge[: p + 1] = variance * p / max(scale, 1)
    weighted = design.T * weights
    moments = weighted @ pairs.targets
    root, price = _posterior(weighted @ design, ridge, moments, prior.copy())
    coefficients, spread, ratio = root @ (root.T @ moments), design @ root, 1.0

    if family == "smooth":
        bends, rest = coefficients[p + 1 :], root[p + 1 :]
        used, energy = len(bends) - np.vdot(rest.T * ridge[p + 1 :], rest.T), np.vdot(bends, bends)
        price += energy / bending / 2 + log1p(max(used, 0))
        price += p * (p + 1) / 2 * log((pairs.count + 1) / (weights.sum() + 1))  # as if all trusted
        warp = Warp(np.eye(p), sets.spline.knots, sets.spline.mixing @ bends)
        map = Map(family, Map.affine(coefficients[:p], coefficients[p]).matrix, warp)
        fitted, bending = design @ coefficients, (energy + bending) / (p * max(used, 0) + 1)
    else:
        ratio = FAMILIES[family].parameters(p) / (p * (p + 1))
        map = _parametric(sets, family, pairs, coefficients, last.map)
        scaled = design @ map.matrix
        fitted, bending = scaled[:, :p] / np.maximum(scaled[:, p:], 1e-3), 0  # or past the horizon
    reach = SETTINGS.reach * sqrt(scale / variance) * sets.spacing if sets.spatial else np.zeros(0)
    predicted, widths, influence, paid = _leave_out(
        fitted, pairs.targets, weights, pairs.votes, spread, ratio, reach
    )
    return Estimate(map, fitted, predicted, widths, influence, price * ratio - paid, bending)


@kernel
def _posterior(gram: Floats, ridge: Floats, moments: Floats, prior: Floats) -> tuple[Floats, float]:
    """Add the prior to the sums, in place. Returns the root of the covariance, and the price."""
    log_prior = 0.0
    for k in range(len(gram)):
        ridge[k] += 1e-12 * gram[k, k]
        gram[k, k] += ridge[k]
        log_prior += np.log(ridge[k])
    for k in range(len(prior)):
        for d in range(prior.shape[1]):
            moments[k, d] += ridge[k] * prior[k, d]
    root, log_posterior = whitener(gram)
    return root, prior.shape[1] / 2 * (log_posterior - log_prior)


@reordering_kernel
def _leave_out(
    fitted: Floats,
    targets: Floats,
    weights: Floats,
    votes: Floats,
    spread: Floats,
    ratio: float,
    reach: Floats,
) -> tuple[Floats, Floats, float, float]:
    """Predict each row as if its own pair were left out, so that no pair can vouch for itself.

    Returns the predictions, their widths, the mean influence, and how much of Occam's price this
    has paid. A row is out of reach if its doubt, in units of the noise, exceeds both `reach` and 1.
    """
    n, p = fitted.shape
    predicted, widths, mean, total, paid = np.empty((n, p)), np.empty(n), 0.0, 1e-100, 0.0
    for j in range(n):
        leverage = 0.0
        for k in range(spread.shape[1]):
            leverage += ratio * spread[j, k] ** 2
        influence = min(weights[j] * leverage, _MAX_INFLUENCE)
        for d in range(p):
            predicted[j, d] = (fitted[j, d] - influence * targets[j, d]) / (1 - influence)
        doubt = leverage / (1 - influence)
        widths[j] = np.inf if len(reach) and doubt > max(reach[j] ** 2, 1) else 1 + doubt
        mean, total = mean + votes[j] * influence, total + votes[j]
        paid += p / 2 * (influence * (1 - influence) - np.log(1 - influence))
    return predicted, widths, mean / total, paid


def _parametric(sets: Sets, family: str, pairs: Pairs, affine: Floats, last: Map) -> Map:
    """`affine` is the regression's R, with its offset as a last row."""
    if family == "projective":
        return _projective(
            sets, pairs, last if last.family == family else Map.affine(affine[:-1], affine[-1])
        )
    if linear := FAMILIES[family].linear:
        moments = Moments.of(sets.X, pairs)
        R = np.clip(sets.first.back @ linear(sets, moments) @ sets.second.forward, -1e20, 1e20)
        return Map.affine(R, moments.y - moments.x @ R, family)
    return Map.affine(affine[:-1], affine[-1])


def _projective(sets: Sets, pairs: Pairs, start: Map) -> Map:
    """Gauss-Newton on the transfer error (Hartley and Zisserman 2004, chapter 4)."""
    p, rows = sets.rank, pairs.weights > 1e-3
    X, targets, weights = sets.design[rows], pairs.targets[rows], pairs.weights[rows]
    matrix = start.matrix.copy()
    for _ in range(_GAUSS_NEWTON_STEPS if len(X) > p + 2 else 0):
        scaled = X @ matrix
        depth = np.maximum(scaled[:, p:], 0.05)
        fitted, design = scaled[:, :p] / depth, X / depth
        # The affine part is linear, so regress it out of the residuals and the other derivatives.
        slopes = (-fitted[:, :, None] * design[:, None, :p]).reshape(len(X), -1)
        columns, weighted = np.hstack([targets - fitted, slopes]), design.T * weights
        gram = weighted @ design
        parts = np.linalg.solve(gram + 1e-12 * gram.trace() * np.eye(p + 1), weighted @ columns)
        rest = (columns - design @ parts) * np.sqrt(weights)[:, None]
        change = np.linalg.lstsq(rest[:, p:].reshape(-1, p), rest[:, :p].ravel(), 1e-8)[0]
        matrix[:, :p] += parts[:, :p] - parts[:, p:].reshape(p + 1, p, p) @ change
        matrix[:p, p] += change
    return Map("projective", matrix)


def residual_covariance(pairs: Pairs, estimate: Estimate) -> Floats:
    """The mean squared residual, with weights scaled as Kent, Tyler and Vardi (1994) do."""
    gaps = pairs.targets - estimate.fitted
    return (gaps.T * pairs.votes @ gaps + pairs.scatter) / (pairs.votes.sum() + 1e-100)
