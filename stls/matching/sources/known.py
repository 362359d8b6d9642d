"""Starts from the pairs known in advance."""

from collections.abc import Iterator

import numpy as np

from ...model import polar
from ..guess import Guess, View


def known(view: View, rng: np.random.Generator, effort: int) -> Iterator[Guess]:
    """With enough pairs, the turn and the affine map that fit them."""
    x, y = view.known_x, view.known_y
    if effort == 0 and len(x) >= view.rank:
        yield Guess.rough(polar(x.T @ y), 0.3)
    if effort == 0 and len(x) > view.rank:
        R = np.linalg.lstsq(x - x.mean(axis=0), y - y.mean(axis=0))[0]
        for spread in (0.03, 0.15):
            yield Guess.rough(R, spread, y.mean(axis=0) - x.mean(axis=0) @ R)
