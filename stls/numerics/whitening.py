"""Estimate a set's frame so that neither its units nor its far rows distort it."""

import numpy as np

from ..checks import Floats
from .frame import Frame

# An axis is flat if it is shorter than this share of its columns' scale.
_FLAT = 1e-9
_MAX_ROUNDS = 10
# If a quarter of the rows lie this many standard deviations out, they are no outliers.
_IMPLAUSIBLE_RADIUS = 100
# Columns keep their relative sizes unless they are this many times off the usual size.
_SAME_UNIT = 10
_SAMPLE_ROWS = 256
_BLOCK_ROWS = 2048


def robust_frame(points: Floats) -> Frame:
    """Return the frame of the mean and covariance of all rows but the far ones.

    This is an M-estimate (Maronna 1976). The weighted mean and covariance, and the weights
    `taper(white rows)`, are computed in turn until the weights settle. An axis that is no longer
    than the rounding error of the points' type is flat.
    """
    precision = 4.5 * float(np.finfo(points.dtype).eps)
    points = points.astype(np.float64, copy=False)
    median = _quantile(points, 0.5)
    shifted = points - median
    # A column is scaled by its bulk, so that neither its unit nor a far row can make it look flat.
    deviations = np.abs(shifted)
    bulk = _quantile(deviations, 0.75)
    scales = np.where(bulk > 0, bulk, deviations.max(axis=0))
    varies = deviations.max(axis=0) > 1e-15 * np.abs(median)
    divisors = np.where(varies, scales, np.inf)
    scaled = shifted / divisors
    rounding = precision * np.max(1 + np.abs(median[varies]) / scales[varies], initial=0)
    frame, weights = _reweighted_frame(scaled, _FLAT + rounding)

    # Turn the white axes onto the principal axes in the caller's units.
    scales = np.where(varies, scales, 0)
    relative_scales = scales / (scales.max() or 1)
    rotation = np.linalg.svd(frame.back * relative_scales, full_matrices=False)[0]
    white = (scaled - frame.centre) @ (frame.forward @ rotation)
    # Each axis points along its skew, which no order of the rows can change.
    rotation *= np.where(weights @ white**3 < 0, -1, 1)
    return Frame(
        centre=median + frame.centre * scales,
        forward=frame.forward @ rotation / divisors[:, None],
        back=rotation.T @ frame.back * scales,
    )


def _reweighted_frame(points: Floats, flat: float) -> tuple[Frame, Floats]:
    """Return the frame of points whose median is zero, and the weight that each row ends with."""
    radii: Floats = np.linalg.norm(points, axis=1)
    far = 3 * _quantile(radii, 0.5) or 1
    weights: Floats = 1 / (1 + np.minimum(radii / far, 1e50) ** 4)
    # No row is lost entirely, since it may be the only one to give the set a dimension.
    weights = np.maximum(weights, 1 / (1 + len(points) * radii**2))
    frame = _weighted_frame(points, weights, flat)
    if frame.rank == 0:
        return frame, weights
    for _ in range(_MAX_ROUNDS):
        new_weights = taper((points - frame.centre) @ frame.forward)
        if np.abs(new_weights - weights).max() < 1e-3:
            break
        new_frame = _weighted_frame(points, new_weights, flat)
        if new_frame.rank < frame.rank:
            break
        frame = new_frame
        weights = new_weights
    radii = np.linalg.norm((points - frame.centre) @ frame.forward, axis=1)
    if _quantile(radii, 0.75) > _IMPLAUSIBLE_RADIUS:
        weights = np.ones(len(points))
        frame = _weighted_frame(points, weights, flat)
    return frame, weights


def _weighted_frame(points: Floats, weights: Floats, flat: float) -> Frame:
    """Return the frame of the weighted mean and covariance, without axes shorter than `flat`."""
    shares = weights / weights.sum()
    centre = shares @ points
    return principal_frame(centre, scatter_root((points - centre) * np.sqrt(shares)[:, None]), flat)


def scatter_root(rows: Floats) -> Floats:
    """Return the upper triangular T with `T' T = rows' rows`, which keeps the rows' digits."""
    return np.asarray(np.linalg.qr(rows, mode="r"))


def principal_frame(centre: Floats, root: Floats, flat: float = 0) -> Frame:
    """Return the frame for the covariance `root' root`, without axes shorter than `flat`."""
    _, spreads, axes = np.linalg.svd(root, full_matrices=False)
    kept = spreads > max(flat, 1e-14 * spreads[0])
    spreads = spreads[kept]
    axes = axes[kept]
    return Frame(centre, axes.T / spreads, spreads[:, None] * axes)


def taper(white: Floats) -> Floats:
    """Return a weight for each row, which falls from 1 at an edge to 0 at 1.5 times that radius.

    The fall is gradual so that two copies of a set treat a borderline point alike.
    """
    radii = np.linalg.norm(white, axis=1)
    upper_quartile = max(_quantile(radii, 0.75), 1e-100)
    edge = upper_quartile * (1.3 + 2 / np.sqrt(max(white.shape[1], 1)))
    return np.clip(3 - 2 * radii / edge, 0, 1)


def winsorised_frame(points: Floats) -> Frame:
    """Return the frame of a set with many columns, from one eigendecomposition.

    Rows beyond the median radius are drawn in to it (Raymaekers and Rousseeuw 2019). A taper
    would not find them: with few rows for the columns, all rows are equally far once white.
    """
    sample = points[:: len(points) // _SAMPLE_ROWS + 1].astype(np.float64)
    median = _quantile(sample, 0.5)
    bulk = _quantile(np.abs(sample - median), 0.75)
    extent = np.maximum(points.max(axis=0) - median, median - points.min(axis=0))
    varies = extent > 4 * np.finfo(points.dtype).eps * np.abs(median)
    sizes = np.where(varies, np.where(bulk > 0, bulk, extent), np.inf)
    usual_size = _quantile(sizes[varies], 0.5) if varies.any() else 1.0
    scales = sizes / np.clip(sizes / usual_size, 1 / _SAME_UNIT, _SAME_UNIT)

    scaled = points - median.astype(points.dtype)
    scaled /= scales.astype(points.dtype)
    radii = np.sqrt(np.einsum("ij,ij->i", scaled, scaled, dtype=np.float64))
    median_radius = _quantile(radii, 0.5) or radii.max() or 1
    weights = np.minimum(median_radius / (radii + 1e-300), 1)
    centre = weights.astype(points.dtype) @ scaled / float(weights.sum())
    scaled -= centre
    scaled *= (weights / np.sqrt(weights @ weights))[:, None]
    spreads, axes = _axes_by_gram_matrix(scaled)

    scales = np.where(varies, scales, 0)
    return Frame(
        centre=median + centre * scales,
        forward=axes / spreads / np.where(varies, scales, np.inf)[:, None],
        back=(axes * spreads).T * scales,
        spreads=spreads,
    )


def subset_frame(frame: Frame, white: Floats) -> Frame:
    """Return the frame of some of a frame's white rows, on their principal axes.

    Those axes are found at the lengths that the rows had before they were whitened.
    """
    lengths = frame.lengths
    found = winsorised_frame(white * lengths.astype(white.dtype))
    return Frame(
        centre=found.centre / lengths,
        forward=found.forward * lengths[:, None],
        back=found.back / lengths,
        spreads=found.spreads,
    )


def _axes_by_gram_matrix(centred: Floats) -> tuple[Floats, Floats]:
    """Return the singular values that are not zero, and their right vectors as columns.

    This is several times quicker than `scatter_root`, but keeps only half of the digits.
    """
    is_tall = len(centred) >= centred.shape[1]
    tall = centred if is_tall else centred.T
    gram = np.zeros((tall.shape[1], tall.shape[1]))
    for first in range(0, len(tall), _BLOCK_ROWS):
        block = tall[first : first + _BLOCK_ROWS].astype(np.float64)
        gram += block.T @ block
    squares, vectors = np.linalg.eigh(gram)
    flat = max(1e-14, (30 * np.finfo(centred.dtype).eps) ** 2) * squares[-1]
    kept = np.flatnonzero(squares > flat)[::-1][: len(centred) - 1]
    spreads = np.sqrt(squares[kept])
    if is_tall:
        return spreads, vectors[:, kept]
    return spreads, tall @ vectors[:, kept] / spreads


def _quantile(values: Floats, share: float) -> Floats:
    """Return the nearest-rank quantile of each column. numpy's is ten times slower on few rows."""
    place = round(share * (len(values) - 1))
    return np.partition(values, place, axis=0)[place]
