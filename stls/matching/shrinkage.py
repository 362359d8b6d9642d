"""The final map between wide sets: the family and the ridge that best predict held-out pairs.

The affine map is canonical correlation with a ridge (Vinod 1976). With none it is the paper's total
least squares, and as the ridge grows it turns into Procrustes.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..checks import Floats
from ..maps import Map
from ..model import matrix_power
from .families import FAMILIES, Moments, horn_scale, rigid
from .sets import Sets

# As shares of the middle axis's variance. Between these, the ridge follows the axes for each pair
# and the share left unexplained, which is squared so that a ridge's own bias cannot keep it high.
_MOST_RIDGE, _LEAST_RIDGE, _PRIOR = 3, 1e-10, 30
# A simpler family wins unless its error is this much larger, or both are rounding.
_TOLERANCE, _ROUNDING = 1.02, 1e-11
_BLOCK = 2048


class Shrunk(NamedTuple):
    """`unexplained` is the share of Y2's variance that the map misses on held-out pairs."""

    map: Map
    unexplained: float
    residual: float  # the root mean square of that, in the units of Y2


def final_map(sets: Sets, weights: csr_array) -> Shrunk:
    """`sets` has all the axes, and `weights` a row for each row of X."""
    fitted, judged = (_sums(sets, weights, rows) for rows in (~sets.held_out, sets.held_out))
    trained, held_out = _moments(fitted), _moments(judged)
    errors = dict(_isometries(sets, trained, held_out))
    ridge, lower = np.inf, float(_MOST_RIDGE)
    while lower < ridge / 3 and sets.family in ("auto", "affine"):
        ridge = lower
        errors["affine"] = _error(sets, _affine(sets, trained, ridge), trained, held_out)
        lower = max(
            _PRIOR * errors["affine"] ** 2 * len(trained.x) / max(float(fitted[0]), 1), _LEAST_RIDGE
        )
    bar = _TOLERANCE * min(errors.values()) + _ROUNDING
    family = next(each for each in errors if errors[each] <= bar)

    moments = _moments([a + b for a, b in zip(fitted, judged, strict=True)])
    linear = FAMILIES[family].linear
    R = linear(sets, moments) if linear else _affine(sets, moments, min(ridge, lower))
    first, second = sets.first, sets.second
    offset = second.centre + moments.y @ second.back - (first.centre + moments.x @ first.back) @ R
    size = np.abs(second.back).max()
    spread = size * np.linalg.norm(second.back / size) / np.sqrt(R.shape[1])
    return Shrunk(
        Map.affine(R, offset, family), errors[family], float(spread * errors[family] ** 0.5)
    )


def _isometries(sets: Sets, trained: Moments, held_out: Moments) -> Iterator[tuple[str, float]]:
    """The error of each family below affine that is allowed, simplest first.

    Under noise any shrunken map errs less, so all are compared at one scale, and pay for their own.
    """
    if sets.square and sets.family != "affine":
        scale = horn_scale(sets, trained)
        still, turned = (
            _error(sets, scale * R, trained, held_out)
            for R in (np.eye(len(sets.first.centre)), rigid(sets, trained))
        )
        unscaled = min(abs(1 / scale - 1), 1e9) ** 2
        for family, error in zip(
            FAMILIES, (still + unscaled, turned + unscaled, turned), strict=False
        ):
            if sets.family in ("auto", family) and not (sets.mirror and family == "translation"):
                yield family, error


def _affine(sets: Sets, moments: Moments, ridge: float) -> Floats:
    """Canonical pairs count by the roots of their correlations, which suits new rows best."""
    Lx, Ly = (
        np.linalg.cholesky(scatter + np.diag(ridge * (np.median(own.lengths) / own.lengths) ** 2))
        for scatter, own in ((moments.xx, sets.first), (moments.yy, sets.second))
    )
    Wx, Wy = np.linalg.inv(Lx), np.linalg.inv(Ly)  # scipy's own threads would fight numpy's
    M = Wx @ moments.xy @ Wy.T
    tall = len(M) >= M.shape[1]
    M = M @ matrix_power(M.T @ M, -0.25) if tall else matrix_power(M @ M.T, -0.25) @ M
    if sets.hand and np.linalg.slogdet(M)[0] != sets.hand:  # the weakest pair gives way
        U, weights, Vt = np.linalg.svd(M)
        M -= 2 * weights[-1] * np.outer(U[:, -1], Vt[-1])
    white = Wx.T @ M @ Ly.T
    # Each axis gets back the spread that it has in Y2.
    white *= np.sqrt(
        moments.yy.diagonal() / (np.sum(white * (moments.xx @ white), axis=0) + 1e-100)
    )
    return sets.first.forward @ white @ sets.second.back


def _sums(sets: Sets, weights: csr_array, rows: np.ndarray) -> list[Floats]:
    """Over these rows' pairs: the weight, and the weighted sums of x, y and their products."""
    P = csr_array(weights * rows[:, None], dtype=np.float64)
    sums = [np.array(P.sum() + 1e-100), P.sum(axis=1) @ sets.X, P.sum(axis=0) @ sets.Y]
    own = [csr_array((w, (np.arange(len(w)),) * 2)) for w in (P.sum(axis=1), P.sum(axis=0))]
    for A, W, B in ((sets.X, own[0], sets.X), (sets.X, P, sets.Y), (sets.Y, own[1], sets.Y)):
        used, total = np.flatnonzero(W.sum(axis=1)), np.zeros((A.shape[1], B.shape[1]))
        for block in np.split(used, range(_BLOCK, len(used), _BLOCK)):
            total += A[block].T @ (W[block].astype(B.dtype) @ B).astype(np.float64)
        sums.append(total)
    return sums


def _moments(sums: list[Floats]) -> Moments:
    x, y, xx, xy, yy = (each / sums[0] for each in sums[1:])
    return Moments(x, y, xx - np.outer(x, x), xy - np.outer(x, y), yy - np.outer(y, y))


def _error(sets: Sets, R: Floats, trained: Moments, own: Moments) -> float:
    """The mean squared residual in the caller's axes, as a share of the second set's variance."""
    size = np.abs(sets.second.back).max()
    A, B = sets.first.back @ R / size, sets.second.back / size
    bias = (own.x - trained.x) @ A - (own.y - trained.y) @ B
    squares = np.vdot(A, own.xx @ A - 2 * own.xy @ B) + np.vdot(B, own.yy @ B) + bias @ bias
    return max(float(squares / np.vdot(B, B)), 0)
