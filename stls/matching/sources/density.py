"""Starts in two or three dimensions when the noise is larger than the gaps between rows.

Closest points then say little, so turns are scored by X's smoothed density at the rows of Y.
"""

from collections.abc import Iterator

import numpy as np

from ...checks import Floats
from ..guess import Guess, View
from .turns import spread_turns

_TURNS = {2: 180, 3: 3000}
_WIDTHS = (0.3, 0.45)
_CELLS, _REACH = 56, 4.5
_KEPT = 3


def density(view: View, rng: np.random.Generator, effort: int) -> Iterator[Guess]:
    if effort == 0 or view.rank not in _TURNS:
        return
    width = _WIDTHS[(effort - 1) % len(_WIDTHS)]
    field = _log_density(view.X, width)
    turns = spread_turns(view.rank, _TURNS[view.rank], rng)
    # Rows near the centre score alike under every turn.
    Y = view.Y[np.argsort(-np.linalg.norm(view.Y, axis=1))[: max(len(view.Y) // 2, 50)]]
    cells = ((Y @ turns + _REACH) * (_CELLS / 2 / _REACH)).astype(int)
    places = np.ravel_multi_index(tuple(np.moveaxis(cells, -1, 0)), field.shape, mode="clip")
    turns = turns[np.argsort(-field.ravel()[places].sum(axis=1))]
    for _ in range(_KEPT):
        yield Guess.rough(turns[0].T, width)
        turns = turns[np.sum((turns - turns[0]) ** 2, axis=(1, 2)) > 0.4]


def _log_density(X: Floats, width: float) -> Floats:
    """On a grid. The kernel is a product over axes, so the grid is a product of matrices."""
    centres = (np.arange(_CELLS) + 0.5) * (2 * _REACH / _CELLS) - _REACH
    first, *rest = np.exp(-(((centres[:, None] - X.T[:, None]) / width) ** 2) / 2)
    others = rest[0] if len(rest) == 1 else rest[0][:, None] * rest[1]
    return np.log(np.tensordot(first, others, axes=(1, -1)) + 0.05)
