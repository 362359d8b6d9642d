"""Tell partners from rows that are only alike, by a target-decoy comparison (Elias and Gygi 2007).

No noise model knows how large a margin a near-synonym can earn. So margins are compared with those
of decoys, which are pairs that are known to be false.
"""

import numpy as np
from scipy.optimize import isotonic_regression

from ...checks import Floats
from ..candidate import Closeness
from .margins import MarginPairs

# Margins are asked to beat these quantiles of the decoys. Few shared rows show only at the top.
_LEVELS = np.array([0.5, 0.65, 0.8, 0.95])
_SIGNIFICANT_Z = 3.7
# A map blurs what sets a pair apart, so the decoys' margins are scaled by at least this.
_MOST_BLUR = 0.7
# Among normal scores, a winner's margin is this many times its runner-up's.
_WINNER_TO_RUNNER_UP = 1.8
# At first, a pair is taken as true if its margin beats this share of the decoys.
_FIRST_GUESS = 0.8
_ROUNDS = 3


def pair_probabilities(pairs: MarginPairs, runners_up: MarginPairs) -> Floats:
    """Return the probability that each pair is true, by the less favourable of its two margins.

    A pair of synonyms seldom stands out by both.
    """
    by_ratio = _true_discovery_rates(pairs.log_ratios, runners_up.log_ratios)
    by_difference = _true_discovery_rates(pairs.differences, runners_up.differences)
    return np.minimum(by_ratio, by_difference) * (pairs.partners >= 0)


def _true_discovery_rates(margins: Floats, decoys: Floats) -> Floats:
    """Return one minus the local false discovery rate at each margin (Efron 2004).

    The decoys are the runners-up of true pairs, which is just what their rows would get with no
    partner. They are weighted to be as many as the false pairs. Isotonic regression then gives
    the share t of targets among all at each margin, and the result is 2 - 1 / t.
    """
    # One more decoy stands above all margins, so that no pair is certain.
    order = np.argsort(np.concatenate([margins, decoys, [np.inf]]), kind="stable")
    is_target = order < len(margins)
    # Nearly all pairs below the decoys' median are false, which tells how many are (Storey 2002).
    median = np.median(decoys)
    n_low = np.count_nonzero(margins <= median)
    rates = (margins > np.quantile(decoys, _FIRST_GUESS)) + 1e-6
    for _ in range(_ROUNDS):
        factor = (n_low + 1) / (rates @ (decoys <= median) + 1)
        weights = np.concatenate([np.ones(len(margins)), factor * rates + 1e-9, [min(factor, 1)]])
        target_shares = np.empty(len(order))
        target_shares[order] = isotonic_regression(is_target, weights=weights[order]).x
        rates = np.clip(2 - 1 / np.maximum(target_shares[: len(margins)], 0.5), 0, 1)
    return rates


def closeness(margins: Floats, runners_up: Floats, decoys: Floats) -> Closeness:
    """Test whether these margins are high more often than if the sets shared no item.

    At each level, the bar is the higher of what the decoys and the runners-up give. The statistic
    is the largest excess of margins over a bar, on the arcsine scale, in standard errors.

    Args:
        margins: those of the held-out rows.
        runners_up: those of all rows' runners-up, which show what noise alone would give.
        decoys: those from pairing each set with itself, which show what near-synonyms give.
    """
    # The decoys are blurred until the highest margins agree.
    blur = np.quantile(margins, 0.95) / (abs(np.quantile(decoys, 0.95)) + 1e-9)
    by_synonyms = np.clip(blur, _MOST_BLUR, 1) * np.quantile(decoys, _LEVELS)
    by_noise = _WINNER_TO_RUNNER_UP * np.quantile(runners_up, _LEVELS)
    beating = np.mean(margins[:, None] > np.maximum(by_synonyms, by_noise), axis=0)
    # Arcsines give a share the same variance however small it is.
    excesses = np.arcsin(np.sqrt(beating)) - np.arcsin(np.sqrt(1 - _LEVELS))
    z = float(2 * excesses.max() / np.sqrt(1 / len(margins) + 1 / len(decoys)))
    share = float(np.max((beating + _LEVELS - 1) / _LEVELS))
    return Closeness(share, z, z > _SIGNIFICANT_Z)
