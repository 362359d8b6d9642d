"""The test of a local map on further neighbours: Wald's, by recursive least squares.

Each neighbour is predicted from the pairs so far, under Student's t for a noise of unknown size,
and adds its log likelihood ratio to the score. A map is dropped once its score turns down, so most
cost a fraction of a microsecond (Chum and Matas 2008).
"""

import numpy as np
from numpy.typing import NDArray

from ...checks import Floats, Pairing
from ...jit import inlined_kernel, kernel

_PAIRED = 0.7  # the prior chance that a neighbour has a partner
_PRIOR_DEGREES = 3.0  # the weight of the prior noise
_PATIENCE = 3  # nats that a score may fall


@kernel
def determinant(M: Floats) -> float:
    """Of the first three rows and columns."""
    return (
        M[0, 0] * (M[1, 1] * M[2, 2] - M[1, 2] * M[2, 1])
        - M[0, 1] * (M[1, 0] * M[2, 2] - M[1, 2] * M[2, 0])
        + M[0, 2] * (M[1, 0] * M[2, 1] - M[1, 1] * M[2, 0])
    )


@kernel
def verify(
    X: Floats,
    Y: Floats,
    near_x: NDArray[np.int32],
    near_y: NDArray[np.int32],
    spacing_x: Floats,
    spacing_y: Floats,
    patterns_x: NDArray[np.int32],
    patterns_y: NDArray[np.int32],
    hand: int,
    noise: float,
    axes: tuple[int, ...],
) -> tuple[Floats, Floats, Floats, Pairing]:
    """Test the map between each two patterns, whose first rows are their centres.

    `hand` is the sign that a determinant must have, or 0. `noise` is a share of the spacing. There
    are as many `axes` as columns: a tuple's length is a constant, so the loops unroll.

    Returns the log likelihood ratio, the map with its offset as a last row, the noise, and the
    partner of each neighbour of the centre.
    """
    p, count = len(axes), len(patterns_x)
    tested = min(max(2 * near_y.shape[1] // 3, 20), near_x.shape[1])
    scores, maps, spreads = np.zeros(count), np.zeros((count, p + 1, p)), np.zeros(count)
    partners = np.full((count, tested), -1, np.int64)
    G, gain, linear = np.empty((p + 1, p + 1)), np.empty(p + 1), np.eye(3)
    u, v = np.ones(p + 1), np.empty(p)
    candidates = np.empty((p, near_y.shape[1]))
    for t in range(count):
        cx, cy, M = patterns_x[t, 0], patterns_y[t, 0], maps[t]
        unit_x, unit_y = 1 / spacing_x[cx], 1 / spacing_y[cy]
        G[:] = 0
        for d in range(p + 1):
            G[d, d] = 1e4
        for k in range(p + 2):
            for d in range(p):
                u[d] = (X[patterns_x[t, k], d] - X[cx, d]) * unit_x
                v[d] = (Y[patterns_y[t, k], d] - Y[cy, d]) * unit_y
            _update(G, M, u, v, gain, p)
        size = 0.0
        for d in range(p):
            for e in range(p):
                linear[d, e], size = M[d, e], size + M[d, e] ** 2 / p
        volume = determinant(linear)
        # The same rows have about the same spacing and shape of neighbourhood in both sets.
        if volume * hand < 0 or not 0.25 < size < 4 or size > 1.7 * abs(volume) ** (2 / p):
            continue
        for k in range(near_y.shape[1]):
            taken = False
            for member in patterns_y[t]:
                taken |= member == near_y[cy, k]
            for d in range(p):
                candidates[d, k] = np.inf if taken else (Y[near_y[cy, k], d] - Y[cy, d]) * unit_y
        score, peak, degrees, squares = 0.0, 0.0, _PRIOR_DEGREES, _PRIOR_DEGREES * noise**2
        for k in range(tested):
            for member in range(p + 2):
                if patterns_x[t, member] == near_x[cx, k]:
                    partners[t, k] = patterns_y[t, member]
            if partners[t, k] >= 0:
                continue
            for d in range(p):
                u[d] = (X[near_x[cx, k], d] - X[cx, d]) * unit_x
            width = 1.0
            for d in range(p + 1):
                for e in range(p + 1):
                    width += u[d] * G[d, e] * u[e]
            for d in range(p):
                v[d] = 0
                for e in range(p + 1):
                    v[d] += u[e] * M[e, d]
            least, choice = np.inf, 0
            for m in range(near_y.shape[1]):
                square = 0.0
                for d in range(p):
                    square += (candidates[d, m] - v[d]) ** 2
                if square < least:
                    least, choice = square, m
            ratio = _PAIRED * np.exp(
                -p / 2 * np.log(2 * np.pi * width * squares / degrees)
                - (degrees + p) / 2 * np.log(1 + least / (width * squares))
            )
            score += np.log(1 - _PAIRED + ratio)
            if ratio > 1 - _PAIRED:
                for d in range(p):
                    v[d], candidates[d, choice] = candidates[d, choice], np.inf
                _update(G, M, u, v, gain, p)
                degrees, squares = degrees + p, squares + least / width
                partners[t, k] = near_y[cy, choice]
            peak = max(peak, score)
            if score < peak - _PATIENCE:
                break
        # A fit far tighter than the prior allows is worth more, by the likelihood of its own noise.
        own = max(squares - _PRIOR_DEGREES * noise**2, 0) + 1e-10
        scores[t] = peak + max((degrees - _PRIOR_DEGREES - p) / 2 * np.log(squares / own) - 5, 0)
        spreads[t] = np.sqrt(squares / degrees) / unit_y
        for d in range(p):
            M[p, d] = M[p, d] / unit_y + Y[cy, d]
            for e in range(p):
                M[e, d] *= unit_x / unit_y
                M[p, d] -= X[cx, e] * M[e, d]
    return scores, maps, spreads, partners


@inlined_kernel
def _update(G: Floats, M: Floats, u: Floats, v: Floats, gain: Floats, p: int) -> None:
    """Add the pair (u, v) to the map M, whose inverse Gram matrix is G."""
    width = 1.0
    for d in range(p + 1):
        gain[d] = 0
        for e in range(p + 1):
            gain[d] += G[d, e] * u[e]
        width += gain[d] * u[d]
    for d in range(p):
        miss = v[d]
        for e in range(p + 1):
            miss -= u[e] * M[e, d]
        for e in range(p + 1):
            M[e, d] += gain[e] * (miss / width)
    for d in range(p + 1):
        for e in range(p + 1):
            G[d, e] -= gain[d] * gain[e] * (1 / width)
