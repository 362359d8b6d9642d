"""The embedding matcher's sources of starts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...numerics.invariants import invariant_features
from ..starts import Initializer, Start
from .annealing import anneal
from .profiles import profile_affinity
from .sets import EmbeddingSets
from .views import View


class EmbeddingInitializer(Initializer[EmbeddingSets]):
    """A source of starts for the embedding matcher."""

    sets_class = EmbeddingSets


class Guess(EmbeddingInitializer):
    """Take the linear map that is nearest to the caller's guess."""

    name = "the guess"
    needs_whole_shape = False

    def propose(
        self, sets: EmbeddingSets, rng: np.random.Generator, effort: int
    ) -> Iterator[Start]:
        if effort == 0 and sets.guessed is not None:
            R = np.linalg.lstsq(sets.X, sets.guessed - sets.guessed.mean(axis=0))[0]
            yield Start(R / (np.abs(R).max() or 1))


class Identity(EmbeddingInitializer):
    """Leave the caller's axes as they are, for a model and a slightly changed copy of it."""

    name = "identity"

    def propose(
        self, sets: EmbeddingSets, rng: np.random.Generator, effort: int
    ) -> Iterator[Start]:
        frames = sets.frames
        if effort == 0 and frames.equal_widths:
            R = frames.first.back @ frames.second.forward
            yield Start(R / (np.abs(R).max() or 1))


@dataclass(frozen=True)
class AnnealedFeatures(EmbeddingInitializer):
    """Anneal on all axes, from the distances between features that no rotation changes.

    This suits round sets, whose leading axes do not agree, so for them it is tried first.

    Attributes:
        noise: the noise that the features expect.
        round_rows_an_axis, other_rows_an_axis: the rows that round sets, and others, need for it.
        largest: white values are clipped here, so that a far row cannot swamp the features.
    """

    name = "invariant features"

    noise: float = 0.28
    round_rows_an_axis: float = 1.5
    other_rows_an_axis: float = 8
    largest: float = 6

    def propose(
        self, sets: EmbeddingSets, rng: np.random.Generator, effort: int
    ) -> Iterator[Start]:
        if effort != (0 if sets.round else 1):
            return
        rows_an_axis = self.round_rows_an_axis if sets.round else self.other_rows_an_axis
        if sets.fewer_rows <= rows_an_axis * sets.rank:
            return
        X = sets.X.clip(-self.largest, self.largest)
        Y = sets.Y.clip(-self.largest, self.largest)
        A, B = (each.astype(np.float32) for each in invariant_features(X, Y, self.noise, rng))
        affinity = A @ B.T - (np.sum(A**2, axis=1)[:, None] + np.sum(B**2, axis=1)) / 2
        yield anneal(sets, affinity, View(sets.rank, 0))


class ProfilePass(NamedTuple):
    """The views in which one pass takes profiles, and those in which it begins to anneal."""

    profile_views: tuple[View, ...]
    first_views: tuple[View, ...]


@dataclass(frozen=True)
class SimilarityProfiles(EmbeddingInitializer):
    """Anneal from how alike the rows' similarity profiles are.

    Attributes:
        passes: what each pass tries. Different views fail on different pairs of models.
    """

    name = "similarity profiles"

    passes: tuple[ProfilePass, ...] = (
        ProfilePass((View(32, 0), View(128, 0), View(384, 0), View(384, 0.5)), (View(8, 0.35),)),
        ProfilePass((View(64, 0), View(256, 0), View(256, 0.5)), (View(16, 0.15), View(8, 0.5))),
        ProfilePass((View(64, 0.25), View(384, 0.5), View(384, 1)), (View(5, 0.5), View(12, 0.25))),
    )

    def propose(
        self, sets: EmbeddingSets, rng: np.random.Generator, effort: int
    ) -> Iterator[Start]:
        if sets.large:
            return
        profile_views, first_views = self.passes[effort]
        affinity = profile_affinity(sets, profile_views)
        for view in first_views:
            yield anneal(sets, affinity, view)


INITIALIZERS = (Guess(), Identity(), AnnealedFeatures(), SimilarityProfiles())
