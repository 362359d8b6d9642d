"""A view of a set: its rows on the leading axes, partly unwhitened, at unit length.

Inner products in a view are cosines. With `lengths` those of the axes before whitening,

    view = unit(white[:, :axes] * lengths[:axes] ** power),

so a power of 0 leaves the axes white, and a power of 1 undoes the whitening.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...checks import Floats
from ...numerics.frame import Frame
from ...numerics.linalg import row_products, weighted_gram
from ...transforms.frames import Frames

Singles = NDArray[np.float32]

# This many leading axes are cut down to the length of the next. In embeddings they often hold one
# model's own quirk, such as how frequent a word is (Mu and Viswanath 2018).
_DOMINANT_AXES = 4


class View(NamedTuple):
    """A number of leading axes, and the power of their lengths by which they are stretched."""

    axes: int
    power: float

    def of(self, white: Floats, frame: Frame) -> Singles:
        """Return white rows in this view."""
        axes = min(self.axes, white.shape[1])
        return unit(white[:, :axes] * _stretches(frame, axes, self.power).astype(white.dtype))

    def white_map(self, moment: Floats, frames: Frames) -> Floats:
        """Return a map between two sets' views as one between the white sets, at their scale."""
        axes = len(moment)
        stretches_x = _stretches(frames.first, axes, self.power)
        stretches_y = _stretches(frames.second, axes, self.power)
        R = np.zeros((frames.first.rank, frames.second.rank))
        R[:axes, :axes] = stretches_x[:, None] * moment / stretches_y
        return R * np.sqrt(axes) / (np.linalg.norm(R) + 1e-30)


def unit(rows: Floats) -> Singles:
    """Return the rows at unit length, in single precision."""
    norms = np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float64)) + 1e-30
    return (rows / norms.astype(rows.dtype)[:, None]).astype(np.float32, copy=False)


def squared_cosine_sums(rows: Singles, others: Singles, weights: Singles) -> Singles:
    """Return for each unit row the weighted sum of its squared cosines to the others."""
    return row_products(rows @ weighted_gram(others, weights), rows)


def _stretches(frame: Frame, axes: int, power: float) -> Floats:
    """Return the factor for each of the leading white axes."""
    longest = frame.lengths[: _DOMINANT_AXES + 1].min()
    return np.minimum(frame.lengths[:axes], longest) ** power
