"""Draws of the pairing, the coefficients and the noise, pooled as imputations (Rubin 1987).

The estimate is the mean over the draws of least squares on each drawn pairing. Its covariance is
that of one such fit, plus the covariance between the draws.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import logit

from ..checks import Floats, Mask, Pairing
from ..jit import reordering_kernel
from ..numerics.noise import Noise, irls_weight
from . import diagnostics, sampler, tails
from .estimate import Estimate, Links
from .inputs import Linked
from .links import corrected
from .mixture import MixtureModel, unexplained
from .scales import Scale, as_given, normal_scores
from .weighted import weighted_least_squares

SWEEPS = 200
_FIRST_SWEEPS = 8
# About this many links are kept in all, in 60 to 400 pairings.
_KEPT_LINKS = 2_000_000
# The covariance within a draw, and the likelihood, are averaged over this many draws.
_SUMMARISED_DRAWS = 5
_BATCHES = 10
# The draws must be worth this many independent ones, or their covariance cannot be trusted.
_LEAST_EFFECTIVE_DRAWS = 12
# A wrong model biases the estimate through the links that are in doubt. So these may add at most
# this share to the variance that known links would give.
_MOST_ADDED_VARIANCE = 0.5
# With more loose rows than this within the noise of each other, none can be linked anew.
_CROWD = 20
# Without blocks, links are changed only if wrong ones gain this many nats over none.
_CLEARLY_WRONG = 8


class ChainStart(NamedTuple):
    """Where the chain begins, in white units.

    Attributes:
        coef, noise: the slopes and the noise.
        loose: the rows that are loose.
        share: the probability that a row is loose.
        share_is_known: whether that is held fixed.
    """

    coef: Floats
    noise: Noise
    loose: Mask
    share: float
    share_is_known: bool


class Chained(NamedTuple):
    """What the chain finds.

    Attributes:
        estimate: the pooled estimate.
        links: the corrected links.
        draws: the white slopes of least squares on each drawn pairing.
        stands_alone: whether its covariance can be trusted. For that the chain must have settled,
            its model must describe the last pairing, and the pairing must be in little doubt.
        likelihood: the mean log likelihood ratio to unrelated files.
    """

    estimate: Estimate
    links: Links
    draws: Floats
    stands_alone: bool
    likelihood: float


def chain_from_mixture(
    data: Linked, model: MixtureModel, rng: np.random.Generator
) -> Chained | None:
    """Link the rows anew if some are clearly wrong, and the noise is low enough to place them."""
    n, q = data.Y.shape
    mixture = model.best
    crowd = mixture.noise.variance ** (q / 2) * max(n * mixture.share, 5 * _CROWD)
    if crowd >= _CROWD or not model.finds_wrong_links(_CLEARLY_WRONG):
        return None
    loose = mixture.share if model.known else None
    return run_chain(data, model.scale, _start_from(model, loose, rng), _sweeps(n), rng)


def chain_in_blocks(
    data: Linked, first: Estimate, loose: float | None, rng: np.random.Generator
) -> Chained:
    """Run the chain on each scale, and return the likelier run.

    Args:
        data: the table.
        first: the estimate to begin with if all rows are loose.
        loose: the probability that a row is loose, or None to learn it.
        rng: the source of the draws.
    """
    n = len(data.X)
    runs = []
    for scale in filter(None, (as_given(data, rng), normal_scores(data, rng))):
        if loose == 1:
            slopes = (np.eye(len(data.x_noise)) - data.x_noise) @ first.coef[:-1]
            start = all_loose(n, slopes @ data.y.forward @ (data.Y.T @ scale.Y / n), 0.05)
        else:
            start = _start_from(MixtureModel(data, scale, None), loose, rng)
        runs.append(run_chain(data, scale, start, _sweeps(n), rng))
    return max(runs, key=lambda each: each.likelihood)


def all_loose(n: int, coef: Floats, least_variance: float) -> ChainStart:
    """Return the start at which all n rows are loose."""
    return ChainStart(coef, unexplained(coef, least_variance), np.ones(n, bool), 1, True)


def _start_from(model: MixtureModel, loose: float | None, rng: np.random.Generator) -> ChainStart:
    """Return the start at which the rows that the mixture doubts are loose."""
    mixture = model.best
    rows = rng.random(len(mixture.right)) > mixture.right
    share = loose or float(np.clip(mixture.share, 0.01, 0.95))
    return ChainStart(mixture.coef[:-1], mixture.noise, rows, share, loose is not None)


def _sweeps(n: int) -> int:
    """Return the number of sweeps. A small table can afford more."""
    return SWEEPS * int(np.clip(1000 // n, 1, 4))


def run_chain(
    data: Linked, scale: Scale, start: ChainStart, sweeps: int, rng: np.random.Generator
) -> Chained:
    """Draw the pairing, the noise, the slopes and the share in turn, and pool the draws."""
    order = np.argsort(data.blocks.labels, kind="stable")
    back = np.argsort(order)
    X = data.X[order]
    Y = scale.Y[order]
    given = data.Y[order]
    n, p = X.shape
    q = Y.shape[1]
    coef, noise, loose, share, _ = start
    blocks = data.blocks.labels[order]
    W = noise.whitener
    state = sampler.first_state(X @ coef @ W, Y @ W, blocks, loose[order], rng)
    sampler.seed_sweeps(rng.integers(2**32))

    warm_up = sweeps // 6
    keep_every = -(-sweeps // int(np.clip(_KEPT_LINKS // n, 60, 400)))
    draws = np.empty((sweeps, p, q))
    pairings = []
    within = []
    likelihoods = []
    for step in range(-warm_up, sweeps):
        log_odds = float(np.clip(logit(share), -sampler.CERTAIN, sampler.CERTAIN))
        W = noise.whitener
        for _ in range(_FIRST_SWEEPS if step == -warm_up else 1):
            sampler.sweep(X @ (coef @ W), Y @ W, float(noise.degrees), log_odds, state)
        slopes, squares, scatter = _refit(X, Y, state.owners, W, float(noise.degrees))

        if step >= 0:
            draws[step] = slopes if scale.Y is data.Y else X.T @ given[state.owners] / n
            if step % keep_every == 0:
                pairings.append(order[state.partners][back].astype(np.int32))
            if step % (sweeps // _SUMMARISED_DRAWS) == 0:
                relinked = data.design.Y[order[state.owners]][back]
                within.append(weighted_least_squares(data, np.ones(n), relinked).covariance)
                likelihoods.append(noise.log_density_at(squares).sum() - scale.marginal.sum())

        if step < 0 and step % 10 == 0:
            noise = tails.with_best_tails(noise, squares, np.sum)
        else:
            noise = Noise.of(scatter * n * q / rng.chisquare((n - p - 1) * q), noise.degrees)
        root = noise.covariance @ noise.whitener
        coef = slopes + rng.standard_normal((p, q)) @ root.T / np.sqrt(n)
        if not start.share_is_known:
            n_loose = state.n_loose.sum()
            share = rng.beta(n_loose + 0.5, n - n_loose + 0.5)

    effective = _effective_draws(draws)
    fitted = X @ slopes
    fits = diagnostics.model_fits(fitted, tails.levels(noise, Y[state.owners] - fitted))
    mean_within = np.mean(within, axis=0)
    estimate = _pooled(data, draws, mean_within, effective)
    variances = [
        each[:, :p, :p].trace(axis1=1, axis2=2) for each in (estimate.covariance, mean_within)
    ]
    little_doubt = bool(np.all(variances[0] <= (1 + _MOST_ADDED_VARIANCE) * variances[1]))
    return Chained(
        estimate=estimate,
        links=corrected(np.array(pairings), data.blocks.labels),
        draws=draws,
        stands_alone=fits and little_doubt and effective >= _LEAST_EFFECTIVE_DRAWS,
        likelihood=float(np.mean(likelihoods)),
    )


def _pooled(data: Linked, draws: Floats, within: Floats, effective: float) -> Estimate:
    """Pool the draws by Rubin's rules, and undo the attenuation from any errors in X."""
    p = draws.shape[1]
    slopes = np.linalg.solve(np.eye(p) - data.x_noise, draws) @ data.y.back
    deviations = (slopes - slopes.mean(axis=0)).transpose(2, 1, 0)
    between = deviations @ deviations.transpose(0, 2, 1) / len(draws)
    covariance = within.copy()
    covariance[:, :p, :p] += between * (1 + 2 / effective)
    coef = np.vstack([slopes.mean(axis=0), data.y.centre])
    return Estimate(coef, covariance, len(data.X) - p - 1)


def _effective_draws(draws: Floats) -> float:
    """Return how many independent draws these are worth, by the method of batch means."""
    means = np.array([batch.mean(axis=0) for batch in np.array_split(draws, _BATCHES)])
    variance = draws.var(axis=0).sum() + 1e-20
    return float(_BATCHES * variance / (means.var(axis=0, ddof=1).sum() + 1e-21))


@reordering_kernel
def _refit(
    X: Floats, Y: Floats, owners: Pairing, whitener: Floats, degrees: float
) -> tuple[Floats, Floats, Floats]:
    """Return least squares on a pairing, its squared Mahalanobis residuals, and their scatter."""
    n, q = Y.shape
    residuals = np.empty((n, q))
    for j in range(n):
        for d in range(q):
            residuals[j, d] = Y[owners[j], d]
    coef = X.T @ residuals / n
    residuals -= X @ coef
    white = residuals @ whitener
    squares = np.zeros(n)
    weighted = np.empty((n, q))
    total = 0.0
    for j in range(n):
        for d in range(q):
            squares[j] += white[j, d] ** 2
        weight = irls_weight(squares[j], degrees, q)
        total += weight
        for d in range(q):
            weighted[j, d] = weight * residuals[j, d]
    return coef, squares, weighted.T @ residuals / total + 1e-12 * np.eye(q)
