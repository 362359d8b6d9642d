"""How far to trust the winner."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from .evidence import tolerance
from .findings import Findings

_MIN_EVIDENCE = 0
_MIN_CLOSENESS = 2.5
# Occam's price is steep on noisy sets: right maps often score this far below zero.
_OCCAM_SLACK = 45


class Verdict(NamedTuple):
    """`share` is the winner's part of the belief in all the maps found."""

    reliable: bool
    reason: str
    share: float


def verdict(findings: Findings) -> Verdict:
    best = findings.best.evidence
    window = min(tolerance(findings.view.Y.size), abs(best) / 2) + 2
    gaps = np.array([best - other.evidence for other in findings.guesses[1:]]) / window
    share, rivals = float(1 / (1 + np.exp(-4 * gaps**2).sum())), np.count_nonzero(gaps < 1)
    share *= float(expit((best + _OCCAM_SLACK) / 5))
    near, z = findings.closeness()
    if best < _MIN_EVIDENCE:
        reason = "no map fits better than chance: the sets are unrelated, too noisy or too small"
    elif rivals:
        reason = f"ambiguous: at least {rivals + 1} different maps fit about equally well"
    elif z < _MIN_CLOSENESS and near < 1:
        reason = "the shapes line up, but the rows lie no closer than in two unrelated samples"
    else:
        return Verdict(True, "one map fits far better than chance, and than any other found", share)
    return Verdict(False, reason, share)
