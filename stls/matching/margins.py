"""Which rows of wide sets are partners, and which are only alike.

A pair's margin is its score over those of its rows' next candidates (Artetxe and Schwenk 2019).
No noise model knows how large a margin a near-synonym can earn, so margins are compared with those
of decoys, which are pairs known to be false (Elias and Gygi 2007).
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

from ..checks import Floats, Pairing
from .auction import auction
from .closeness import Closeness
from .similarity import Best

_RIVALS = 3
# The shares of the decoys that margins are asked to beat. Few shared rows show only at the top.
_LEVELS = np.array([0.5, 0.65, 0.8, 0.95])
_SIGNIFICANT, _BLUR = 3.7, 0.7
# Among normal scores, a winner's margin is this many times its runner-up's.
_ORDER = 1.8


class Assignment(NamedTuple):
    """For each row: its partner or -1, and the margins of that pair and of its runner-up.

    Margins come in two rows: the log ratio of a score to its rivals', and their difference. The
    runner-up is the pair that a row would get if all rows' partners were gone. `leads` has the
    difference for every candidate.
    """

    partners: Pairing
    margins: Floats
    runners_up: Floats
    leads: Floats


def assign(best: Best) -> Assignment:
    partners, margins, leads = _paired(best)
    chosen, taken = best.columns == partners[:, None], np.full(len(best.by_column), np.nan)
    taken[best.columns[chosen]] = best.scores[chosen]
    by_column = -np.sort(np.where(best.by_column == taken[:, None], np.inf, -best.by_column))
    rest = Best(best.columns, np.where(chosen, 0, best.scores), np.maximum(by_column, 0))
    return Assignment(partners, margins, _paired(rest)[1], leads)


def _paired(best: Best) -> tuple[Pairing, Floats, Floats]:
    own = -np.sort(-best.scores)[:, 1 : _RIVALS + 1].mean(axis=1, keepdims=True)
    other = best.by_column[:, 1 : _RIVALS + 1].mean(axis=1)[best.columns]
    rivals = np.maximum((own + other) / 2, 0.5)
    # Squared, so that one clear pair is not given up for two middling ones.
    gains = np.maximum(best.scores - rivals / 2, 0).astype(np.float64) ** 2
    partners = auction(best.columns, gains, len(best.by_column))
    chosen, leads = best.columns == partners[:, None], best.scores - rivals
    ratios = np.log(np.where(chosen, best.scores / rivals, 0.5).max(axis=1))
    return partners, np.array([ratios, np.where(chosen, leads, -9).max(axis=1)]), leads


def chances(assignment: Assignment) -> Floats:
    """By the less favourable margin: a pair of synonyms seldom stands out by both."""
    both = map(_against_decoys, assignment.margins, assignment.runners_up)
    return np.minimum(*both) * (assignment.partners >= 0)


def _against_decoys(margins: Floats, decoys: Floats) -> Floats:
    """One less the local false discovery rate (Efron 2004), if many rows are shared.

    The decoys are the runners-up of true pairs: just what their rows would get with no partner.
    """
    order = np.argsort(np.concatenate([margins, decoys, [np.inf]]), kind="stable")
    # Nearly all pairs below the decoys' middle are false, which tells how many are (Storey 2002).
    low = np.count_nonzero(margins <= (middle := np.median(decoys)))
    found = (margins > np.quantile(decoys, 0.8)) + 1e-6
    for _ in range(3):
        share = (low + 1) / (found @ (decoys <= middle) + 1)
        weights = np.concatenate([np.ones(len(margins)), share * found + 1e-9, [min(share, 1)]])
        real = np.empty(len(order))
        real[order] = isotonic_regression(order < len(margins), weights=weights[order]).x
        found = np.clip(2 - 1 / np.maximum(real[: len(margins)], 0.5), 0, 1)
    return found


def closeness(margins: Floats, runners_up: Floats, decoys: Floats) -> Closeness:
    """Whether these margins are high more often than if none were shared.

    `decoys` come from pairing each set with itself, no row with its own, which shows how many rows
    have near-synonyms. Runners-up show what noise alone would give.
    """
    # A map blurs what sets a pair apart, so the decoys are blurred until the highest margins agree.
    blur = np.clip(np.quantile(margins, 0.95) / (abs(np.quantile(decoys, 0.95)) + 1e-9), _BLUR, 1)
    by_noise = _ORDER * np.quantile(runners_up, _LEVELS)
    bars = np.maximum(blur * np.quantile(decoys, _LEVELS), by_noise)
    beating = np.mean(margins[:, None] > bars, axis=0)
    # Arcsines give a share the same variance however small it is.
    gaps = np.arcsin(np.sqrt(beating)) - np.arcsin(np.sqrt(1 - _LEVELS))
    z = float(2 * gaps.max() / np.sqrt(1 / len(margins) + 1 / len(decoys)))
    return Closeness(float(np.max((beating + _LEVELS - 1) / _LEVELS)), z, z > _SIGNIFICANT)
