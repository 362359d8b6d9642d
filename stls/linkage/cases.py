"""The three ways in which links go wrong, and how each is fitted."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from ..checks import Floats, Pairing
from ..matching import match
from ..numerics.linalg import polar
from ..numerics.noise import Noise
from . import chain, links, moments
from .doubt import Doubt
from .estimate import Estimate, averaged, least_squares, outer, unattenuated
from .inputs import Linked
from .misfit import misfit
from .mixture import Mixture, Model
from .reweighting import reweighted
from .scales import Scale, scales

_SWEEPS = 200
# With more loose rows than this within the noise of each other, none can be linked anew.
_CROWD = 20
# The share has a normal estimate if it beats none by this many nats, and has this standard error.
_CLEAR, _PRECISE = 8, 0.06
# With this many links that no tail explains, there is no need to try the fit with none.
_PLAINLY_WRONG = 40
# A priori no link is wrong with this chance, and otherwise the share is beta(1, 3).
_NONE = 0.6
# The largest standard error of the share of right links, relative to it, for intervals to hold.
_VAGUE = 0.25
# The same by likelihood: the shares within this many nats of the best may differ by this factor.
_PLAUSIBLE, _OPEN = 3, 3
# Neither scale is true, so one leads only by its gain in likelihood over this many nats a row.
_TEMPER = 0.005
# The squared bias of a coefficient, over the noise's variance and the misfit, as on real tables.
_BIAS = 0.18
_LEAST_DRAWS = 12


class Fitted(NamedTuple):
    """`doubt` says why the intervals cannot be trusted, and is None if they can."""

    estimate: Estimate
    pairing: Pairing
    confidence: Floats
    wrong: float
    doubt: Doubt | None = None
    likelihood: float = 0
    misfit: float = 0


def fit(data: Linked, seed: int) -> Fitted:
    rng, n = np.random.default_rng(seed), len(data.X)
    loose = None if data.wrong is None else moments.loose_share(data.sizes, data.wrong)
    if loose == 0 or data.sizes.max() == 1:
        return Fitted(unattenuated(data, _as_linked(data)), np.arange(n), np.ones(n), 0)
    if not data.blocks.any() and loose == 1:
        return _all_shuffled(data, seed, rng)
    case = _in_blocks if data.blocks.any() else _anywhere
    fits = [
        case(data, scale, loose, rng)
        for scale in scales(data.Y, data.Y @ data.y.back, bool(data.discrete), rng)
    ]
    # A priori the responses as given lead by a nat.
    weights = softmax([each.likelihood / (1 + _TEMPER * n) - k for k, each in enumerate(fits)])
    estimate = unattenuated(data, averaged([each.estimate for each in fits], weights))
    found = fits[weights.argmax()]._replace(estimate=estimate)
    # A wrong model moves the estimate through the doubtful links alone.
    noise = np.maximum(np.sum(data.y.back**2, axis=0) - np.sum(estimate.coef**2, axis=0), 0)
    size = _BIAS * max(found.misfit, fits[0].misfit) * np.mean(1 - found.confidence) ** 0.5
    bias = size * noise[:, None, None] * np.eye(data.X.shape[1])
    if safe := moments.by_means(data, loose or 1, data.x_noise):
        estimate = safe if found.doubt else moments.reconciled(estimate, safe, bias)
        return found._replace(estimate=estimate, doubt=None)
    if data.discrete:
        found = found._replace(doubt=Doubt.DISCRETE)
    return found._replace(estimate=estimate._replace(covariance=estimate.covariance + bias))


def _as_linked(data: Linked) -> Estimate:
    Y = data.Y @ data.y.back
    coef = data.X.T @ Y / len(Y)
    return least_squares(data, coef, (Y - data.X @ coef) ** 2)


def _anywhere(data: Linked, scale: Scale, loose: float | None, rng: np.random.Generator) -> Fitted:
    """The mixture, and then the chain if the noise is low enough for rows to be linked anew."""
    model, (n, q) = Model(data, scale), data.Y.shape
    mixture = model.spread(model.fit(loose), loose is None)
    clear = bool(loose or np.sum(mixture.chances < 0.01) > _PLAINLY_WRONG)
    clear = clear or mixture.likelihood > model.fit(0).likelihood + _CLEAR
    crowd = mixture.noise.variance ** (q / 2) * max(n * mixture.share, 5 * _CROWD)
    if clear and crowd < _CROWD and np.ptp(model.widths) == 0:
        found = _drawn(data, scale, _start(mixture, loose, rng), rng)
        return found._replace(likelihood=mixture.likelihood)
    estimate, error = reweighted(model, mixture, loose is None)
    found = Fitted(estimate, np.arange(n), mixture.chances, mixture.share)
    vague = bool(error > _VAGUE * (1 - mixture.share))
    if not clear or error > _PRECISE:
        found, vague = _over_shares(model, mixture)
    return found._replace(
        doubt=Doubt.WEAK_SIGNAL if vague else None,
        likelihood=mixture.likelihood,
        misfit=misfit(data.X, scale.Y, found.confidence),
    )


def _over_shares(model: Model, likeliest: Mixture) -> tuple[Fitted, bool]:
    """The posterior mean over the share, and whether the data leave that wide open."""
    fits = model.path(likeliest)
    shares, likelihoods = np.array([(each.share, each.likelihood) for each in fits]).T
    edges = np.r_[0, (shares[1:] + shares[:-1]) / 2, shares[-1] + 1e-3]
    prior = (1 - _NONE) * -np.diff((1 - edges) ** 3) + _NONE * (shares == 0)
    weights = softmax(np.log(prior) + likelihoods)
    used = np.flatnonzero(weights > 0.003)
    estimates = [reweighted(model, fits[k], False)[0] for k in used]
    estimate = averaged(estimates, weights[used] / weights[used].sum())
    chances = weights @ np.array([each.chances for each in fits])
    right = 1 - shares[likelihoods > likelihoods.max() - _PLAUSIBLE]
    vague = right.max() > _OPEN * right.min() or right.min() < 0.15
    return Fitted(estimate, np.arange(len(chances)), chances, float(weights @ shares)), bool(vague)


def _in_blocks(data: Linked, scale: Scale, loose: float | None, rng: np.random.Generator) -> Fitted:
    if loose != 1 and (loose or moments.links_tell(data)):
        return _drawn(data, scale, _start(Model(data, scale).fit(None), loose, rng), rng)
    safe = moments.by_means(data, 1, 0 * data.x_noise)
    coef = (safe or _as_linked(data)).coef @ data.y.forward @ (data.Y.T @ scale.Y / len(data.Y))
    found = _drawn(data, scale, _all_loose(data, coef), rng)
    return found if safe else found._replace(doubt=Doubt.FEW_BLOCKS)


def _all_shuffled(data: Linked, seed: int, rng: np.random.Generator) -> Fitted:
    """The paper's problem. The chain can wander from a weak mode, so it gives only the width."""
    X, Y = data.X @ data.x.back, data.Y @ data.y.back
    matched = match(X, Y, seed)
    white = data.x.back @ matched.R @ data.y.forward
    paired = matched.pairing >= 0
    coef = np.linalg.lstsq(data.X[matched.pairing[paired]], data.Y[paired])[0]
    sweeps = _SWEEPS * int(np.clip(12_000 // len(X), 1, 12))
    draws = chain.sample(
        data, Scale(data.Y, np.zeros(len(X))), _all_loose(data, coef, 1e-10), sweeps, rng
    )
    estimate = unattenuated(data, draws.estimate)
    if X.shape[1] == Y.shape[1]:
        # Between white sets, total least squares is the nearest rotation.
        gaps = estimate.coef - polar(draws.coefs).mean(axis=0) @ data.y.back
        if data.x_noise.any():
            estimate = estimate._replace(coef=white @ data.y.back + gaps)
        else:  # X may be as noisy as Y, or exact
            estimate = Estimate(white @ data.y.back, estimate.covariance + outer(gaps / 2))
    pairing, confidence = links.corrected(draws.pairings, data.blocks)
    doubt = None
    if Y.shape[1] < X.shape[1]:
        doubt = Doubt.FEW_RESPONSES
    elif not matched.reliable:
        doubt = Doubt.AMBIGUOUS_MAP if matched.rivals else Doubt.UNPROVEN_MAP
    return Fitted(estimate, pairing, confidence, 1 - 1 / len(X), doubt)


def _start(mixture: Mixture, loose: float | None, rng: np.random.Generator) -> chain.Start:
    rows = rng.random(len(mixture.chances)) > mixture.chances
    share = loose or float(np.clip(mixture.share, 0.01, 0.95))
    return chain.Start(mixture.coef[:-1], mixture.noise, rows, share, loose is not None)


def _all_loose(data: Linked, coef: Floats, floor: float = 0.05) -> chain.Start:
    """The noise is what the coefficients leave of Y's variance, which no shuffle changes."""
    variances, axes = np.linalg.eigh(np.eye(coef.shape[1]) - coef.T @ coef)
    noise = Noise.of(axes * np.maximum(variances, floor) @ axes.T)
    return chain.Start(coef, noise, np.ones(len(data.X), bool), 1, True)


def _drawn(data: Linked, scale: Scale, start: chain.Start, rng: np.random.Generator) -> Fitted:
    draws = chain.sample(data, scale, start, _SWEEPS * int(np.clip(1000 // len(data.X), 1, 4)), rng)
    wrong = float(np.mean(draws.pairings != np.arange(len(data.X))))
    pairing, confidence = links.corrected(draws.pairings, data.blocks)
    return Fitted(
        draws.estimate,
        pairing,
        confidence,
        wrong,
        Doubt.UNSETTLED_CHAIN if draws.effective < _LEAST_DRAWS else None,
        draws.likelihood,
        misfit(data.X[draws.pairings[-1]], scale.Y, np.ones(len(data.X))),
    )
