"""The final map on many axes: the family and the ridge that best predict held-out pairs.

The affine map is canonical correlation with a ridge (Vinod 1976). As the ridge grows, it turns
into Procrustes analysis. As the noise vanishes, so does the ridge, and the map becomes exact.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..checks import Floats, Mask, Pairing
from ..numerics.cca import CanonicalCorrelation
from ..numerics.frame import Frame
from ..numerics.linalg import cholesky_whitener, squared_norms, weighted_gram
from ..transforms import AFFINE, FAMILIES, ConstrainedFamily, Family, Map
from ..transforms.family import FinalMap
from ..transforms.frames import Frames
from ..transforms.moments import Moments
from .sets import Sets

# The ridge is a share of the variance of the median axis. Between these bounds it is
# `_RIDGE_FACTOR * unexplained^2 * axes / pairs`. The share unexplained is squared so that the
# ridge's own bias cannot keep the ridge high.
_MOST_RIDGE = 3.0
_LEAST_RIDGE = 1e-10
_RIDGE_FACTOR = 30
# The ridge is lowered again as long as that divides it by more than this.
_RIDGE_STEP = 3
# A simpler family wins unless its error is this many times the least, or both are rounding errors.
_TOLERANCE = 1.02
_ROUNDING = 1e-11
# With so few pairs more than parameters, the residuals may be small by chance.
_SPARE_PAIRS = 2
_BLOCK_ROWS = 2048


class RidgeFit(NamedTuple):
    """A map, and how well it predicts held-out pairs.

    Attributes:
        final: the map, in the caller's units.
        unexplained: the share of Y2's variance that it misses.
        residual: the root mean square of what it misses in one column, in the units of Y2.
    """

    final: FinalMap
    unexplained: float
    residual: float


@dataclass(frozen=True, eq=False)
class Split:
    """The moments of the pairs that are fitted, of those that are held out, and of all together.

    Attributes:
        weight, fitted_weight: the total weight of all pairs, and of the fitted ones.
        flat: whether both sets lie in subspaces of one dimension, and not for want of rows.
    """

    fitted: Moments
    held_out: Moments
    both: Moments
    weight: float
    fitted_weight: float
    flat: bool

    @classmethod
    def of(cls, sets: Sets, weights: csr_array, held_out: Mask) -> Split:
        """Sum over weighted pairs.

        Args:
            sets: the sets on all of their axes.
            weights: the weight of each pair, with a row for each row of X.
            held_out: the rows of X whose pairs judge the fit.
        """
        fitted_sums = _sums(sets, weights, ~held_out)
        held_out_sums = _sums(sets, weights, held_out)
        all_sums: list[Floats] = [a + b for a, b in zip(fitted_sums, held_out_sums, strict=True)]
        return cls(
            fitted=_moments(fitted_sums, sets.frames),
            held_out=_moments(held_out_sums, sets.frames),
            both=_moments(all_sums, sets.frames),
            weight=float(all_sums[0]),
            fitted_weight=float(fitted_sums[0]),
            flat=sets.X.shape[1] == sets.Y.shape[1] < sets.fewer_rows - 1,
        )

    def with_any_mirror(self) -> Split:
        """Return the same moments, without the caller's choice of mirror."""
        frames = replace(self.both.frames, mirror=None)
        return replace(
            self,
            fitted=replace(self.fitted, frames=frames),
            both=replace(self.both, frames=frames),
        )


def can_fit(family: Family | None) -> bool:
    """Whether `ridge_fit` takes this family. None stands for any."""
    return family in (None, AFFINE) or isinstance(family, ConstrainedFamily)


def ridge_fit(split: Split, requested: Family | None) -> RidgeFit:
    """Return the simplest linear map that predicts the held-out pairs about as well as any.

    Args:
        split: the moments of the pairs.
        requested: the family that the caller names, or None for any.
    """
    errors: dict[Family, float] = {
        family: _constrained_error(family, split)
        for family in _constrained_families(split.both.frames, requested)
    }
    ridge = _MOST_RIDGE
    if requested in (None, AFFINE):
        ridge, errors[AFFINE] = _best_ridge(split)
    tolerated = _TOLERANCE * min(errors.values()) + _ROUNDING
    family = next(each for each in errors if errors[each] <= tolerated)

    if isinstance(family, ConstrainedFamily):
        R = family.linear_part(split.both)
    else:
        R = _canonical_map(split.both, ridge)
        if split.flat:
            R += split.both.frames.off_plane(R)
    offset = split.both.offset(R)
    second = split.both.frames.second
    spread = second.size * np.linalg.norm(second.unit_back) / np.sqrt(R.shape[1])
    final = FinalMap(Map.affine(R, offset, family.name), R, offset)
    return RidgeFit(final, errors[family], float(spread * errors[family] ** 0.5))


def _constrained_families(frames: Frames, requested: Family | None) -> list[ConstrainedFamily]:
    """Return the families below affine that the caller allows, the simplest first."""
    return [
        family
        for family in FAMILIES.values()
        if isinstance(family, ConstrainedFamily)
        and requested in (None, family)
        and family.suits(frames)
    ]


def _constrained_error(family: ConstrainedFamily, split: Split) -> float:
    """Return the held-out error of a family below affine.

    Under noise, any shrunken map errs less. So a family with no scale is given the best scale too,
    and then pays for how far that is from 1.
    """
    R = family.linear_part(split.fitted)
    if family.fits_scale:
        return _held_out_error(R, split)
    scale = split.fitted.scale
    return _held_out_error(scale * R, split) + min(abs(1 / scale - 1), 1e9) ** 2


def _best_ridge(split: Split) -> tuple[float, float]:
    """Lower the ridge until it suits the error that it leaves. Returns the ridge and the error."""
    ridge = _MOST_RIDGE
    # Held-out pairs cannot speak for a low ridge if the other pairs are too few to fix the map.
    # This estimate is from other pairs, so it counts only if it is far lower.
    without_ridge = _RIDGE_STEP * _least_squares_error(split)
    while True:
        error = min(_held_out_error(_canonical_map(split.fitted, ridge), split), without_ridge)
        suitable = _RIDGE_FACTOR * error**2 * len(split.fitted.x) / max(split.fitted_weight, 1)
        suitable = max(suitable, _LEAST_RIDGE)
        if not suitable < ridge / _RIDGE_STEP:
            return min(ridge, suitable), error
        ridge = suitable


def _least_squares_error(split: Split) -> float:
    """Estimate the error of least squares on all pairs, by generalised cross-validation."""
    moments = split.both
    spare = 1 - (len(moments.x) + 1 + _SPARE_PAIRS) / split.weight
    if spare <= 0:
        return np.inf
    # Each white axis counts by its squared length in the caller's units.
    weights = squared_norms(moments.frames.second.unit_back)
    explained = _ridged_whitener(moments.xx, moments.frames.first, _LEAST_RIDGE).T @ moments.xy
    residuals = moments.yy.diagonal() - np.sum(explained**2, axis=0)
    return max(float(residuals @ weights / weights.sum()), 0) / spare**2


def _canonical_map(moments: Moments, ridge: float) -> Floats:
    """Return the affine family's R, in the caller's units."""
    frames = moments.frames
    whitener_x = _ridged_whitener(moments.xx, frames.first, ridge)
    whitener_y = _ridged_whitener(moments.yy, frames.second, ridge)
    analysis = CanonicalCorrelation(whitener_x, moments.xy, whitener_y)
    white = analysis.half_shrunk(frames.required_sign)
    # Each axis gets back the variance that it has in Y2.
    mapped_variances = np.sum(white * (moments.xx @ white), axis=0)
    white *= np.sqrt(moments.yy.diagonal() / (mapped_variances + 1e-100))
    return frames.from_white(white)


def _ridged_whitener(scatter: Floats, frame: Frame, ridge: float) -> Floats:
    """Return the whitener of a white scatter plus a ridge that is round unwhitened."""
    diagonal = ridge * (np.median(frame.lengths) / frame.lengths) ** 2
    return cholesky_whitener(scatter + np.diag(diagonal))[0]


def _held_out_error(R: Floats, split: Split) -> float:
    """Return the mean squared residual in the caller's units, as a share of Y2's variance."""
    fitted = split.fitted
    held_out = split.held_out
    frames = fitted.frames
    A = frames.first.back @ R / frames.second.size
    B = frames.second.unit_back
    bias = (held_out.x - fitted.x) @ A - (held_out.y - fitted.y) @ B
    squares = np.vdot(A, held_out.xx @ A - 2 * held_out.xy @ B) + np.vdot(B, held_out.yy @ B)
    return max(float((squares + bias @ bias) / np.vdot(B, B)), 0)


def _sums(sets: Sets, weights: csr_array, rows: Mask) -> list[Floats]:
    """Return the weight of these rows' pairs, and their weighted sums of x, y, xx, xy and yy."""
    P = csr_array(weights * rows[:, None], dtype=np.float64)
    weights_x = P.sum(axis=1)
    weights_y = P.sum(axis=0)
    return [
        np.array(P.sum() + 1e-100),
        weights_x @ sets.X,
        weights_y @ sets.Y,
        _weighted_squares(sets.X, weights_x),
        _weighted_product(sets.X, P, sets.Y),
        _weighted_squares(sets.Y, weights_y),
    ]


def _weighted_squares(A: Floats, weights: Floats) -> Floats:
    """Return `A' diag(weights) A` in double precision."""
    total = np.zeros((A.shape[1], A.shape[1]))
    for rows in _blocks(weights):
        total += weighted_gram(A[rows].astype(np.float64), weights[rows])
    return total


def _weighted_product(A: Floats, weights: csr_array, B: Floats) -> Floats:
    """Return `A' weights B` in double precision."""
    total = np.zeros((A.shape[1], B.shape[1]))
    for rows in _blocks(weights.sum(axis=1)):
        total += A[rows].T @ (weights[rows].astype(B.dtype) @ B).astype(np.float64)
    return total


def _blocks(weights: Floats) -> list[Pairing]:
    """Return the rows that have any weight, in blocks that take little memory."""
    used = np.flatnonzero(weights)
    return np.split(used, range(_BLOCK_ROWS, len(used), _BLOCK_ROWS))


def _moments(sums: list[Floats], frames: Frames) -> Moments:
    """Return the means and covariances that go with the result of `_sums`."""
    x, y, xx, xy, yy = (each / sums[0] for each in sums[1:])
    return Moments(x, y, xx - np.outer(x, x), xy - np.outer(x, y), yy - np.outer(y, y), frames)
