"""Hold a map's evidence to what it has in the other direction too.

The E-step asks whether the map explains Y better than Y's own density does. A map that squashes X
onto a dense line of Y does that, but its inverse explains nothing of X. In that direction, the
density that a pair has to beat is that of X, as the map carries it across. So each pair loses

    crowding = mean log density of the paired rows of X, within the overlap
               - the log of the factor by which the map, with its noise, enlarges their volume
               - mean log density of the paired rows of Y, within the overlap.

A true map carries one density onto the other, and loses nothing.
"""

from dataclasses import replace

import numpy as np

from .candidate import PointCandidate

# The two densities are estimates, and differ by up to this many nats a row under a true map.
_ALLOWANCE = 0.5


def in_both_directions(candidate: PointCandidate) -> PointCandidate:
    """Return the candidate with the lesser of its evidence in the two directions, if it has any."""
    if candidate.n_pairs < 1 or candidate.evidence <= 0:
        return candidate
    loss = candidate.n_pairs * (_crowding(candidate) - _ALLOWANCE)
    return replace(candidate, evidence=candidate.evidence - loss) if loss > 0 else candidate


def _crowding(candidate: PointCandidate) -> float:
    """Return how many nats denser than Y the map makes X, where there are pairs."""
    sets = candidate.sets
    shares_x = candidate.paired / candidate.paired.sum()
    paired_y = 1 - candidate.unpaired
    density_x = shares_x @ sets.log_density_x - np.log(candidate.overlap.mean())
    density_y = paired_y @ sets.log_density / paired_y.sum() - np.log(candidate.overlap_y.mean())

    centred = sets.X - shares_x @ sets.X
    before = centred.T * shares_x @ centred + 1e-9 * np.eye(sets.rank)
    R = candidate.affine.R
    after = R.T @ before @ R + candidate.noise.covariance
    log_determinants = np.log(np.maximum(np.linalg.eigvalsh([before, after]), 1e-30)).sum(axis=1)
    return float(density_x - (log_determinants[1] - log_determinants[0]) / 2 - density_y)
