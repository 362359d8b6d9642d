"""Starts in two or three dimensions when the noise is larger than the gaps between rows.

Closest points then say little, so rotations are scored by X's smoothed density at the rows of Y,
as in the kernel correlation of Tsin and Kanade (2004).
"""

from collections.abc import Iterator

import numpy as np

from ...checks import Floats
from ..hypothesis import Start
from ..sets import Sets
from .rotations import spread_rotations

_ROTATIONS = {2: 180, 3: 3000}
_WIDTHS = (0.3, 0.45, 0.2)  # by effort
_CELLS, _REACH = 56, 4.5
_KEPT = 3


def density(sets: Sets, rng: np.random.Generator, effort: int) -> Iterator[Start]:
    if sets.rank not in _ROTATIONS or sets.large:
        return
    width = _WIDTHS[effort]
    field = _log_density(sets.X[sets.cores[0]], width)
    rotations = spread_rotations(sets, _ROTATIONS[sets.rank], rng)
    # Rows near the centre score alike under every rotation.
    Y = sets.Y[sets.cores[1]]
    Y = Y[np.argsort(-np.linalg.norm(Y, axis=1))[: max(len(Y) // 2, 50)]]
    cells = ((Y @ rotations + _REACH) * (_CELLS / 2 / _REACH)).astype(int)
    places = np.ravel_multi_index(tuple(np.moveaxis(cells, -1, 0)), field.shape, mode="clip")
    rotations = rotations[np.argsort(-field.ravel()[places].sum(axis=1))]
    for _ in range(_KEPT):
        yield Start(rotations[0].T, spread=width)
        rotations = rotations[np.sum((rotations - rotations[0]) ** 2, axis=(1, 2)) > 0.4]


def _log_density(X: Floats, width: float) -> Floats:
    """On a grid. The kernel is a product over axes, so the grid is a product of matrices."""
    centres = (np.arange(_CELLS) + 0.5) * (2 * _REACH / _CELLS) - _REACH
    first, *rest = np.exp(-(((centres[:, None] - X.T[:, None]) / width) ** 2) / 2)
    others = rest[0] if len(rest) == 1 else rest[0][:, None] * rest[1]
    return np.log(np.tensordot(first, others, axes=(1, -1)) + 0.05)
