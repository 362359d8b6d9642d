"""What labels add to the evidence.

A row's label agrees with its partner's for certain, and with that of a random row by the label's
share. So the likelihood ratio of a pair is divided by that share.
"""

import numpy as np

from ...checks import Floats, Pairing
from .counting import log_pairings


def log_shares(labels: Pairing) -> Floats:
    """Return the log of the share of the rows that have each row's label."""
    return np.log(np.bincount(labels)[labels] / len(labels))


def evidence_of_a_pair(labels_x: Pairing, labels_y: Pairing) -> float:
    """Return the evidence that the labels alone give, divided by the most pairs that they allow.

    If both sets hold the same labels, they are related. That says nothing for any map, so the
    E-step takes it away.
    """
    size = max(labels_x.max(), labels_y.max()) + 1
    counts_x = np.bincount(labels_x, minlength=size)
    counts_y = np.bincount(labels_y, minlength=size)
    pairs = np.minimum(counts_x, counts_y)
    within_labels = log_pairings(counts_x, counts_y, pairs).sum()
    in_all = log_pairings(counts_x.sum(), counts_y.sum(), pairs.sum())
    ratios = pairs @ np.log(len(labels_y) / np.maximum(counts_y, 1))
    return float(max(within_labels - in_all + ratios, 0) / max(pairs.sum(), 1))
