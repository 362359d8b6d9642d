"""The choice of family: the one with the most evidence, in which each pays for its parameters."""

import numpy as np

from . import families
from .hypothesis import LINEAR, Estimate, Hypothesis, Start
from .refinement import refine
from .sets import Sets
from .settings import SETTINGS


def first_family(sets: Sets, start: Start) -> str:
    """What a start is refined in. A seed must be free to bend, or a warp would stop its growth."""
    seed, few = start.rows is not None, min(len(sets.X), len(sets.Y)) <= 3 * sets.rank
    if sets.family in LINEAR:
        return sets.family if seed or few else "affine"
    return "smooth" if (seed or start.moved is not None) and sets.spatial else "affine"


def select(hypothesis: Hypothesis) -> Hypothesis:
    """The hypothesis refined in the family that suits it, of those that the caller allows."""
    sets = hypothesis.sets
    if sets.family != "auto":
        return hypothesis if hypothesis.family == sets.family else refine(hypothesis, sets.family)
    best, bends = hypothesis, sets.spatial and hypothesis.evidence > SETTINGS.convincing
    if bends and best.family != "smooth":  # the pairs so far may hide a warp, so try one out
        bent = refine(best, "smooth")
        best = bent if bent.evidence > best.evidence - SETTINGS.convincing else best
    own = _forecast(best, best.estimate)
    simpler = LINEAR[bool(sets.mirror) :] if sets.square else ["affine"]
    forecasts = {name: _forecast(best, _refit(best, name)) for name in simpler}
    if best.family == "smooth" and max(forecasts.values()) < own + SETTINGS.convincing:
        forecasts["projective"] = _forecast(best, _refit(best, "projective"))
    name = max(forecasts, key=forecasts.__getitem__)
    # These pairs were made for another map, so they flatter that one a little.
    hopeful = forecasts[name] > own - 10 - best.pairs.count / 20
    refined = [refine(best, name)] if hopeful and name != best.family else []
    return max([hypothesis, best, *refined], key=merit)


def _refit(hypothesis: Hypothesis, family: str) -> Estimate:
    variance = hypothesis.noise.variance
    return families.fit(hypothesis.sets, family, hypothesis.pairs, variance, hypothesis.estimate)


def merit(hypothesis: Hypothesis) -> float:
    return hypothesis.evidence - _handicap(hypothesis.family)


def _handicap(family: str) -> float:
    """A bend must be convincing in itself: beyond the pairs it is far less safe."""
    return 0 if family in LINEAR else SETTINGS.convincing


def _forecast(hypothesis: Hypothesis, estimate: Estimate) -> float:
    """The merit of another map for the same pairs, but for a constant."""
    count, p = hypothesis.pairs.count, hypothesis.sets.rank
    variances = np.linalg.eigvalsh(families.residual_covariance(hypothesis.pairs, estimate))
    misfit = (
        np.log(np.maximum(variances, SETTINGS.resolution**2)).sum() / 2 + p * estimate.influence
    )
    return float(-count * misfit - estimate.price - _handicap(estimate.map.family))
