"""Refinement: EM on the map and the noise, with soft pairs (Chui and Rangarajan 2003).

A seed holds only at its own rows. Others join as the map becomes sure of them, so it grows over the
overlap as in the dual bootstrap of Stewart, Tsai and Roysam (2003).
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from . import families, noise
from .evidence import weigh
from .hypothesis import Estimate, Hypothesis, Start
from .noise import Noise
from .sets import Sets
from .settings import SETTINGS


def begin(sets: Sets, start: Start) -> Hypothesis:
    return weigh(sets, Estimate.of(start, sets.X), Noise.of(start.covariance))


def refine(hypothesis: Hypothesis, family: str, found: Sequence[Hypothesis] = ()) -> Hypothesis:
    """The family's best hypothesis on the way from this one. It stops on joining one `found`."""
    sets, best, idle, variance = hypothesis.sets, None, 0, hypothesis.noise.variance
    for _ in range(SETTINGS.max_steps):
        estimate, fitted = _maximise(hypothesis, family)
        # EM creeps while pairs are soft, so then its change of scale gets some momentum.
        change, variance = fitted.variance / variance, fitted.variance
        pushed = fitted.scaled(min(max(change, 0.7), 1.1) ** hypothesis.pairs.softness)
        last, hypothesis = hypothesis, weigh(sets, estimate, pushed, hypothesis)
        for other in found:
            # The same map at a much lower noise may yet lead somewhere else.
            joins = other.evidence >= hypothesis.evidence and variance > other.noise.variance / 2
            if joins and hypothesis.within(other):
                return other
        gain = hypothesis.evidence - best.evidence if best else np.inf
        best = hypothesis if best is None or gain > 0 else best
        # One that trails far behind has to gain quickly, unless its noise is still falling.
        behind = found[0].evidence - hypothesis.evidence if found and change > 0.9 else 0
        growing = gain > 0 and hypothesis.pairs.count > 1.15 * last.pairs.count
        idle = 0 if growing or gain > max(SETTINGS.least_gain, behind / 12) else idle + 1
        settled = abs(gain) < SETTINGS.least_gain and hypothesis.pairs.softness < 0.2
        if idle == 2 or settled or hypothesis.pairs.count < 2 or sets.crowded(variance):
            break
    assert best
    return best


def _maximise(hypothesis: Hypothesis, family: str) -> tuple[Estimate, Noise]:
    sets, pairs, last = hypothesis.sets, hypothesis.pairs, hypothesis.noise
    trust = local_trust(hypothesis) if family == "smooth" else None
    estimate = families.fit(sets, family, pairs, last.variance, hypothesis.estimate, trust)
    scatter = pairs.voters * families.residual_covariance(pairs, estimate)
    freedom = pairs.voters * (1 - estimate.influence)
    fitted = noise.estimate(scatter, freedom, pairs.kurtosis, pairs.softness, last)
    # The map was priced at the last noise, and each parameter costs more as that falls.
    parameters = sets.rank * estimate.influence * pairs.count
    price = estimate.price + parameters / 2 * np.log(last.variance / fitted.variance)
    return estimate._replace(price=price), fitted


def local_trust(hypothesis: Hypothesis) -> np.ndarray:
    """The chance that the map is right near each row, going by the scores of its patch.

    Where a smooth map has gone astray, chance pairs would otherwise hold it there.
    """
    return expit(hypothesis.scores[hypothesis.sets.patches].sum(axis=1) - 2)
