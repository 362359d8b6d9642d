"""Choose a candidate's family: the one with the most evidence, where each pays for its parameters.

EM in every family would be slow. So each family is first fitted to the candidate's k pairs as they
stand, which forecasts its merit but for a constant:

    forecast = -k (log det(residual covariance) / 2 + p * influence) - Occam penalty - handicap.

Only the family with the best forecast is refined, unless a spline has gone astray.
"""

import numpy as np

from ...numerics.noise import RESOLUTION
from ...transforms import AFFINE, FAMILIES, SMOOTH, Family
from ..candidate import CONVINCING, NEARLY_ALL
from ..starts import Start
from .candidate import PointCandidate, handicap
from .em import refine
from .estimate import Estimate
from .m_step import fit_map
from .sets import PointSets

# Pairs flatter the map that they were made for, by at most this many nats.
_FLATTERY = 10


def first_family(sets: PointSets, start: Start) -> Family:
    """Return the family in which a start is refined first.

    A local start must be free to bend, or a warp would stop its growth.
    """
    if sets.family and sets.family.linear:
        return sets.family
    if sets.spatial and (start.local or start.moved is not None):
        return SMOOTH
    return AFFINE


def in_best_family(candidate: PointCandidate) -> PointCandidate:
    """Return the candidate refined in the family that the caller names, or else in the best one."""
    requested = candidate.sets.family
    if requested:
        return candidate if candidate.family is requested else refine(candidate, requested)
    freest = _with_a_warp_tried(candidate)
    own_forecast = _forecast(freest, freest.estimate)
    allowed = [each for each in FAMILIES.values() if each.suits(candidate.sets.frames)]
    forecasts = {each: _refitted_forecast(freest, each) for each in allowed if each.linear}
    family = max(forecasts, key=forecasts.__getitem__)
    results = [candidate, freest]
    if freest.family.local and forecasts[family] < own_forecast + CONVINCING:
        # The map bends. A simpler bend may reach rows at which the spline went astray, and no
        # forecast from the spline's own pairs would show that.
        curved = [each for each in allowed if not each.linear and each is not freest.family]
        if _went_astray(freest):
            results += [refine(freest, each) for each in curved]
        else:
            forecasts |= {each: _refitted_forecast(freest, each) for each in curved}
            family = max(forecasts, key=forecasts.__getitem__)
    may_win = forecasts[family] > own_forecast - _FLATTERY
    if may_win and family is not freest.family:
        results.append(refine(freest, family))
    return max(results, key=lambda each: each.merit)


def _went_astray(candidate: PointCandidate) -> bool:
    """Whether a map sends many rows into the region of Y without pairing them."""
    hull = candidate.sets.hull
    inside = (candidate.estimate.fitted @ hull.directions.T <= hull.extents).all(axis=1)
    return bool(candidate.n_pairs < NEARLY_ALL * np.count_nonzero(inside))


def _with_a_warp_tried(candidate: PointCandidate) -> PointCandidate:
    """Return the candidate as a smooth map, if that has more evidence.

    The pairs of a linear map may hide a warp, by leaving out the rows that show it.
    """
    if candidate.family is SMOOTH or not candidate.sets.spatial or candidate.evidence <= CONVINCING:
        return candidate
    bent = refine(candidate, SMOOTH)
    return bent if bent.evidence > candidate.evidence else candidate


def _refitted_forecast(candidate: PointCandidate, family: Family) -> float:
    """Return the forecast of a family's best map for the candidate's pairs."""
    variance = candidate.noise.variance
    estimate = fit_map(candidate.sets, family, candidate.sums, variance, candidate.estimate)
    return _forecast(candidate, estimate)


def _forecast(candidate: PointCandidate, estimate: Estimate) -> float:
    """Return the forecast of a map for the candidate's pairs."""
    variances = np.linalg.eigvalsh(candidate.sums.residual_covariance(estimate.fitted))
    log_determinant = np.log(np.maximum(variances, RESOLUTION**2)).sum()
    misfit = log_determinant / 2 + candidate.sets.rank * estimate.influence
    return float(-candidate.n_pairs * misfit - estimate.occam_penalty - handicap(estimate.family))
