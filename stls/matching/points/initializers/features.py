"""Starts in three or more dimensions, from features that no rotation or mirror changes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from ....checks import Floats
from ....numerics.coupling import couple
from ....numerics.invariants import invariant_features
from ....numerics.linalg import matrix_power
from ...starts import Start
from ..sets import PointSets
from .base import PointInitializer

# A row's position along an anchor differs between the sets by this many times the noise.
_ANCHOR_NOISE = 1.5


@dataclass(frozen=True)
class InvariantFeatures(PointInitializer):
    """Couple the rows softly by their features, and take the rotation nearest to `X' P Y`.

    An anchor is a pair that is known, or is assumed for one try. Each row's position along an
    anchor is one more feature.

    Attributes:
        noise: the noise that each pass expects.
        spread: the error of the starts.
    """

    name = "invariant features"

    noise: tuple[float, ...] = (0.28, 0.4, 0.2)
    spread: float = 0.4

    def propose(self, sets: PointSets, rng: np.random.Generator, effort: int) -> Iterator[Start]:
        # In the plane and in space, rotations are few enough to be tried.
        if sets.large or sets.rank <= 3:
            return
        X = sets.X[sets.core_x]
        Y = sets.Y[sets.core_y]
        noise = self.noise[effort]
        features_x, features_y = invariant_features(X, Y, noise, rng)
        features_x = _anchored(features_x, X, sets.known_x, noise)
        features_y = _anchored(features_y, Y, sets.known_y, noise)
        P = _coupling(features_y, features_x)
        yield from self._starts(X.T @ P.T @ Y, mirrored_axes=1 + effort)

        # Assume one pair at a time. If the shape is symmetric, the second best is the row's twin.
        promise = np.sort(P, axis=1)[:, -2:].sum(axis=1) * np.linalg.norm(Y, axis=1)
        for i in np.argsort(-promise)[effort**2 : (effort + 1) ** 2]:
            for j in np.argsort(-P[i])[:2]:
                anchored_x = _anchored(features_x, X, X[[j]], noise)
                anchored_y = _anchored(features_y, Y, Y[[i]], noise)
                moment = X.T @ _coupling(anchored_y, anchored_x).T @ Y
                yield from self._starts(moment, mirrored_axes=0)

    def _starts(self, moment: Floats, mirrored_axes: int) -> Iterator[Start]:
        """Yield the nearest orthogonal map, and its mirrors along the least certain axes."""
        U, _, Vt = np.linalg.svd(moment)
        count = min(mirrored_axes, len(U))
        signs = np.ones(len(U))
        for last_signs in product([1, -1], repeat=count):
            signs[len(U) - count :] = last_signs
            yield Start(U * signs @ Vt, spread=self.spread)


def _anchored(features: Floats, points: Floats, anchors: Floats, noise: float) -> Floats:
    """Append to the features each point's position along the anchors."""
    anchors = anchors[: 2 * anchors.shape[1]]
    directions = anchors.T @ matrix_power(anchors @ anchors.T + np.eye(len(anchors)), -0.5)
    return np.hstack([features, points @ directions / (_ANCHOR_NOISE * noise)])


def _coupling(A: Floats, B: Floats) -> Floats:
    """Return the probability of each pair, as a dense matrix.

    There are over 20 features, so `couple` needs no order in B.
    """
    log_odds = np.full(len(B), 2.0 * A.shape[1])
    coupling = couple(A, np.ones(len(A)), B, log_odds, np.inf).coupling
    rows = np.repeat(np.arange(len(A)), np.diff(coupling.starts))
    P = np.zeros((len(A), len(B)))
    P[rows, coupling.columns] = coupling.probabilities
    return P
