"""How far to trust the winner."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from .evidence import tolerance
from .findings import Findings

# Occam's price is steep on crowded sets: right maps often score this far below zero.
_OCCAM_SLACK = 45
_MAX_ERROR = 0.15


class Verdict(NamedTuple):
    """`belief` is the chance that the winner, of all maps, is the right one."""

    reliable: bool
    reason: str
    belief: float


def verdict(findings: Findings) -> Verdict:
    view, best = findings.view, findings.best
    rows = min(len(view.X), len(view.Y))
    window = min(tolerance(view.Y.size), abs(best.evidence) / 2) + 2
    # A map close to the winner is the same answer, with a few other rows set aside.
    others = [g for g in findings.guesses if np.sum((g.R - best.R) ** 2) > min(0.1 * view.rank, 1)]
    gaps = np.array([best.evidence - other.evidence for other in others]) / window
    slack = min(_OCCAM_SLACK, rows / 4)
    belief = float(expit((best.evidence + slack) / 5) / (1 + np.exp(-4 * gaps**2).sum()))
    share, z = findings.closeness()
    # The more entries a map has, the closer it can bring unrelated rows.
    needed = max(2, min(1 + view.rank / 2, 0.45 * np.sqrt(rows)))
    error = np.sqrt(best.covariance.trace() / max(rows - view.rank - 1, 1))
    if best.evidence < 0:
        reason = "no map fits better than chance: the sets are unrelated, too noisy or too small"
    elif rivals := np.count_nonzero(gaps < 1):
        reason = f"ambiguous: at least {rivals + 1} different maps fit about equally well"
    elif z < needed and share < 1:
        reason = "the shapes line up, but the rows lie no closer than in two unrelated samples"
    elif error > _MAX_ERROR:
        reason = f"too few rows for this much noise: the map may be off by {error:.0%} or more"
    else:
        return Verdict(True, "one map fits far better than chance and than any other found", belief)
    return Verdict(False, reason, belief)
