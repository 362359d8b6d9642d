"""A row's similarity profile: its highest cosines within its own set.

Two models agree on which items have close neighbours, whatever their axes (Artetxe, Labaka and
Agirre 2018). The mean profile of a row's neighbours tells more rows apart.
"""

from collections.abc import Sequence

import numpy as np

from ...checks import Floats
from ...numerics.linalg import matrix_power
from .sets import EmbeddingSets
from .top_scores import nearest_others
from .views import Singles, View, unit

# A profile holds the cosines at these places among a row's nearest, and their means over this many.
_PLACES = np.array([0, 1, 2, 3, 5, 8, 13, 20, 31])
_NEIGHBOURS = 8


def profile_affinity(sets: EmbeddingSets, views: Sequence[View]) -> Singles:
    """Return the cosine between the profiles of each row of X and each row of Y, in these views."""
    A = np.hstack([_profiles(view.of(sets.X, sets.frames.first)) for view in views])
    B = np.hstack([_profiles(view.of(sets.Y, sets.frames.second)) for view in views])
    covariance = (A.T @ A + B.T @ B).astype(np.float64) / (len(A) + len(B))
    # They go half-way to white. Their short axes tell rows apart, but hold most of the noise.
    whitener = matrix_power(covariance + 0.01 * np.eye(len(covariance)), -0.25)
    return unit(A @ whitener) @ unit(B @ whitener).T


def _profiles(rows: Singles) -> Floats:
    """Return the standardised profile of each unit row."""
    near = nearest_others(rows, _PLACES[-1] + 1)
    cosines = near.scores[:, np.minimum(_PLACES, near.scores.shape[1] - 1)]
    profiles = np.hstack([cosines, cosines[near.columns[:, :_NEIGHBOURS]].mean(axis=1)])
    return (profiles - profiles.mean(axis=0)) / (profiles.std(axis=0) + 1e-3)
