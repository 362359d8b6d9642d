"""Pair rows by how far their scores stand out.

A pair's margin compares its score with `rivals`, the mean of the next three scores of its row and
of its column (Artetxe and Schwenk 2019). It is measured in two ways:

    log ratio = log(score / rivals)
    difference = score - rivals.
"""

from typing import NamedTuple

import numpy as np

from ...checks import Floats, Pairing
from ...numerics.auction import auction
from .top_scores import TopScores

_RIVALS = 3
# A row with no partner has this ratio and this difference, which are below those of any pair.
_UNPAIRED_RATIO = 0.5
_UNPAIRED_DIFFERENCE = -9


class MarginPairs(NamedTuple):
    """A pairing, with an entry for each row.

    Attributes:
        partners: the row's column, or -1.
        log_ratios, differences: the two margins of that pair.
        all_differences: the difference for each of the row's best columns.
    """

    partners: Pairing
    log_ratios: Floats
    differences: Floats
    all_differences: Floats


def pair_by_margin(top: TopScores) -> MarginPairs:
    """Return the pairing with about the greatest sum of `max(score - rivals / 2, 0)^2`.

    The gains are squared so that one clear pair is not given up for two middling ones.
    """
    row_rivals = -np.sort(-top.scores)[:, 1 : _RIVALS + 1].mean(axis=1, keepdims=True)
    column_rivals = top.column_scores[:, 1 : _RIVALS + 1].mean(axis=1)[top.columns]
    rivals = np.maximum((row_rivals + column_rivals) / 2, 1e-6)
    gains = np.maximum(top.scores - rivals / 2, 0).astype(np.float64) ** 2
    partners = auction(top.columns, gains, len(top.column_scores))
    chosen = top.columns == partners[:, None]
    differences = top.scores - rivals
    return MarginPairs(
        partners=partners,
        log_ratios=np.log(np.where(chosen, top.scores / rivals, _UNPAIRED_RATIO).max(axis=1)),
        differences=np.where(chosen, differences, _UNPAIRED_DIFFERENCE).max(axis=1),
        all_differences=differences,
    )


def runners_up(top: TopScores, partners: Pairing) -> MarginPairs:
    """Return the pairs that the rows would get if all of their partners were gone."""
    chosen = top.columns == partners[:, None]
    taken = np.full(len(top.column_scores), np.nan)
    taken[top.columns[chosen]] = top.scores[chosen]
    is_taken = top.column_scores == taken[:, None]
    column_scores = -np.sort(np.where(is_taken, np.inf, -top.column_scores))
    rest = TopScores(top.columns, np.where(chosen, 0, top.scores), np.maximum(column_scores, 0))
    return pair_by_margin(rest)
