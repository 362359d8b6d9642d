"""The E-step: soft pairs under a map, and the evidence for that map.

The overlap holds v1 rows of X and v2 of Y's n2; rows outside it count neither for nor against. Each
pairing of k pairs within it is equally likely a priori, so

    evidence = log mean over pairings of prod(likelihood ratio * v2 / n2) - Occam's price.
"""

from math import lgamma, log, log1p, sqrt

import numpy as np
from numpy.typing import NDArray

from ..checks import Floats, Pairing
from ..jit import reordering_kernel
from .coupling import Coupling, couple
from .hypothesis import Estimate, Hypothesis, Pairs
from .noise import Noise, pull
from .sets import Sets

# The overlap reaches this many standard deviations past the other set's hull.
_MARGIN = 3


def weigh(
    sets: Sets, estimate: Estimate, noise: Noise, last: Hypothesis | None = None
) -> Hypothesis:
    """The hypothesis made of this map and noise. `last` gives first guesses at its pairs."""
    (n1, p), n2 = sets.X.shape, len(sets.Y)
    widths, bonus = _overlap(estimate.predicted, estimate.widths, noise.covariance, *sets.hull)
    inside, inside_y = widths < np.inf, bonus == 0
    v1, v2 = max(int(np.count_nonzero(inside)), 1), max(int(np.count_nonzero(inside_y)), 1)
    # A start that holds everywhere is hoped to pair every row.
    share = max(last.share, 0.5) if last else 1 if estimate.widths.max() == 1 else 0.8
    odds = log_odds_of_a_pair(v1, v2, share * min(v1, v2))
    bonus += odds + log(v2 / n2) + noise.log_peak - sets.log_density
    A, B = estimate.predicted @ noise.whitener, sets.Y @ noise.whitener
    coupling = couple(A, widths, B, bonus, noise.degrees, last.free if last else None)
    pairs = summed(sets.Y, coupling, widths, noise.degrees)

    k = min(pairs.count, v1, v2)
    evidence = coupling.log_total - k * odds - log_pairings(v1, v2, k)
    evidence -= 2 * log1p(min(n1, n2) - k)  # a priori, few rows lack a partner
    evidence -= estimate.price + p * (p + 1) / 4 * log1p(k / p)  # the map's, and the noise's
    # v2 / n2 is only an estimate, and a map that no firm pairs hold can move to where it is high.
    evidence -= 3 * pairs.softness * k * sqrt((1 - v2 / n2) / v2)
    if sets.spatial:  # if the sets are whole, whitening has found all of the map but a rotation
        evidence += (k / max(n1, n2)) ** 4 * p * (p + 3) / 4 * log(max(k / 10, 1))
    support = _known_support(sets, estimate, noise) if len(sets.known_x) else np.zeros(0)
    evidence, met = evidence + support.sum(), int(np.count_nonzero(support > 0))
    paired = min(max(k / v1, 0.01), 0.95)  # one row without a partner must not cost everything
    scores = np.logaddexp(log1p(-paired), coupling.log_weights + (log(paired / v2) - odds)) * inside
    steps = last.steps + 1 if last else 0
    return Hypothesis(
        sets, estimate, noise, pairs, coupling.free, inside, inside_y, evidence, scores, steps, met
    )


def log_odds_of_a_pair(n1: float, n2: float, pairs: float) -> float:
    """The prior for joining two given unpaired rows, when there are this many pairs."""
    return log(max(pairs, 0.1) / ((n1 - pairs + 1) * (n2 - pairs + 1)))


def log_pairings(n1: float, n2: float, pairs: float) -> float:
    """The log of the number of ways to make this many pairs."""
    ways = lgamma(n1 + 1) - lgamma(n1 - pairs + 1) + lgamma(n2 + 1) - lgamma(n2 - pairs + 1)
    return ways - lgamma(pairs + 1)


def _known_support(sets: Sets, estimate: Estimate, noise: Noise) -> Floats:
    """The log likelihood ratio of each known pair, which is negative where the map misses it.

    It is bounded below since a user may slip, and above by what being told of a pair is worth.
    """
    residuals = sets.known_y - estimate.map(sets.known_x)
    normal = -(np.sum(sets.known_y**2, axis=1) + sets.rank * log(2 * np.pi)) / 2
    ratios = noise.log_density(residuals, np.full(len(residuals), 2.0)) - normal
    return np.clip(np.nan_to_num(ratios, nan=-3), -3, log(len(sets.Y)))


def summed(Y: Floats, coupling: Coupling, widths: Floats, degrees: float) -> Pairs:
    chances, partners, targets, weights, votes, by_y, *totals = _sums(
        Y, *coupling[:4], widths, degrees
    )
    scatter = Y.T * by_y @ Y - targets.T * votes @ targets
    return Pairs(chances, partners, targets, weights, votes, scatter, *totals)


@reordering_kernel
def _sums(
    Y: Floats,
    starts: Pairing,
    columns: NDArray[np.uint32],
    squares: Floats,
    probabilities: Floats,
    widths: Floats,
    degrees: float,
) -> tuple[Floats, Pairing, Floats, Floats, Floats, Floats, float, float, float, float]:
    """The fields of `Pairs`, with the votes for each row of Y in place of the scatter."""
    m, p = len(starts) - 1, Y.shape[1]
    chances, partners, targets = np.zeros(m), np.full(m, -1), np.zeros((m, p))
    weights, votes, by_y = np.zeros(m), np.zeros(m), np.zeros(len(Y))
    count, hard, voters, loudest, second, fourth = 0.0, 0, 0.0, 1e-100, 1e-100, 0.0
    for j in range(m):
        if starts[j] == starts[j + 1]:
            continue
        chance, total, doubt, say = 0.0, 1e-300, widths[j] - 1, 1 / widths[j] ** 2
        for e in range(starts[j], starts[j + 1]):
            i, probability, square = columns[e], probabilities[e], squares[e]
            # A pair that may be wrong removes only so much doubt about the map (Bar-Shalom 1975).
            weight = probability / (1 + (1 - probability) * doubt)
            weight *= 1 if degrees == np.inf else pull(square, degrees, p)
            chance, total = chance + probability, total + weight
            second += say * probability * square
            fourth += say * probability * square**2
            by_y[i] += say * weight
            for d in range(p):
                targets[j, d] += weight * Y[i, d]
            if probability > 0.5:
                partners[j], hard = i, hard + 1
        for d in range(p):
            targets[j, d] /= total
        chances[j], weights[j], votes[j] = chance, total, say * total
        count, voters, loudest = count + chance, voters + say * chance, max(loudest, say * chance)
    kurtosis, softness = voters * fourth / second**2 * p / (p + 2), max(1 - hard / max(count, 1), 0)
    voters /= loudest
    return chances, partners, targets, weights, votes, by_y, kurtosis, count, voters, softness


@reordering_kernel
def _overlap(
    moved: Floats,
    widths: Floats,
    covariance: Floats,
    directions: Floats,
    along: Floats,
    extents: Floats,
) -> tuple[Floats, Floats]:
    """The widths, made infinite outside Y's hull; and for Y's rows 0, or -inf outside X's."""
    p, rows = moved.shape[1], np.flatnonzero(widths < np.inf)
    kept, bonus, margins = widths.copy(), np.zeros(along.shape[1]), _MARGIN * np.sqrt(widths[rows])
    for k in range(len(directions)):
        variance, extent = 0.0, -np.inf
        for d in range(p):
            for e in range(p):
                variance += directions[k, d] * covariance[d, e] * directions[k, e]
        deviation = np.sqrt(variance)
        for t in range(len(rows)):
            place = 0.0
            for d in range(p):
                place += moved[rows[t], d] * directions[k, d]
            extent = max(extent, min(place, extents[k]) + margins[t] * deviation)
            if place - margins[t] * deviation > extents[k]:
                kept[rows[t]] = np.inf
        for i in range(len(bonus)):
            bonus[i] = -np.inf if along[k, i] > extent else bonus[i]
    return kept, bonus
