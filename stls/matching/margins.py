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
# False pairs are fitted and their decoys are not, so a decoy stands for this many.
_FITTED = 1.6


class Assignment(NamedTuple):
    """For each row: its partner or -1, and the log margins of that pair and of its runner-up.

    The runner-up is the pair that the row would get if all rows' partners were gone. `leads` has
    every candidate's score less its rivals'.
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
    ratios = np.where(best.columns == partners[:, None], best.scores / rivals, 0.5).max(axis=1)
    return partners, np.log(ratios), best.scores - rivals


def chances(assignment: Assignment) -> Floats:
    """One less the local false discovery rate (Efron 2004), if many rows are shared.

    The decoys are the runners-up of true pairs: just what their rows would get with no partner.
    """
    margins, decoys = assignment.margins, assignment.runners_up
    order = np.argsort(np.concatenate([margins, decoys, [np.inf]]), kind="stable")
    # Nearly all pairs below the decoys' middle are false, which tells how many are (Storey 2002).
    low = np.count_nonzero(margins <= (middle := np.median(decoys)))
    found = (margins > np.quantile(decoys, 0.8)) + 1e-6
    for _ in range(3):
        share = _FITTED * (low + 1) / (found @ (decoys <= middle) + 1)
        weights = np.concatenate([np.ones(len(margins)), share * found + 1e-9, [min(share, 1)]])
        real = np.empty(len(order))
        real[order] = isotonic_regression(order < len(margins), weights=weights[order]).x
        found = np.clip(2 - 1 / np.maximum(real[: len(margins)], 0.5), 0, 1)
    return found * (assignment.partners >= 0)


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
