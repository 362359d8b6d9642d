"""The final fit: the map from the final pairs, in the caller's units."""

from dataclasses import replace

import numpy as np

from ..checks import Floats, Pairing
from ..maps import Map, Warp
from ..model import matrix_power
from . import families
from .families import Moments
from .hypothesis import LINEAR
from .noise import Noise
from .pairing import Odds
from .sets import Sets


def final_map(odds: Odds, pairing: Pairing, family: str) -> tuple[Map, Floats, Floats]:
    """The map, and the R and offset of the nearest affine one."""
    sets, pairs = odds.sets, odds.summed(pairing)
    first, second = sets.first, sets.second
    estimate = odds.estimate
    if family not in LINEAR:
        pairs = replace(pairs, targets=estimate.fitted)
    moments = Moments.of(sets.X, pairs)
    if linear := families.FAMILIES[family].linear:
        R = linear(sets, moments)
    else:
        if family == "affine":
            white = _total_least_squares(sets, moments, pairs.count)
        else:
            white = np.linalg.lstsq(moments.xx, moments.xy)[0]
        R = first.forward @ white @ second.back
        R += (off_plane := _off_plane(sets, R))
    offset = second.centre + moments.y @ second.back - (first.centre + moments.x @ first.back) @ R
    if family in LINEAR:
        return Map.affine(R, offset, family), R, offset
    into = Map.affine(first.forward, -first.centre @ first.forward).matrix
    matrix = into @ estimate.map.matrix @ Map.affine(second.back, second.centre).matrix
    matrix[:, :-1] += Map.affine(off_plane, -first.centre @ off_plane).matrix[:, :-1]
    if warp := estimate.map.warp:
        warp = Warp(first.forward, warp.knots - into[-1, :-1], warp.weights @ second.back)
    return Map(family, matrix, warp), R, offset


def sigma(sets: Sets, noise: Noise, R: Floats) -> float:
    """The residual holds E2 and E1 R. We take the two as equal, once R's scale is set aside."""
    residual = np.linalg.cholesky(noise.covariance).T @ sets.second.back
    size, stretches = np.abs(residual).max(), np.linalg.svd(R, compute_uv=False)
    share = sets.rank * (1 + np.mean((stretches / (stretches.mean() or 1)) ** 2))
    return float(size * np.linalg.norm(residual / size) / np.sqrt(share))


def _total_least_squares(sets: Sets, moments: Moments, count: float) -> Floats:
    """R by canonical correlation, which is the paper's TLS in axes where the noise is round."""
    ridge = 1e-30 * np.eye(sets.rank)
    Wx, Wy = matrix_power(moments.xx + ridge, -0.5), matrix_power(moments.yy + ridge, -0.5)
    U, correlations, Vt = np.linalg.svd(Wx @ moments.xy @ Wy)
    hand = sets.hand or sets.unmirrored * (count * correlations[-1] ** 2 < 4)  # that axis is noise
    if np.linalg.det(U @ Vt) * hand < 0:
        U[:, -1] *= -1
    return Wx @ U @ Vt @ matrix_power(moments.yy + ridge, 0.5)


def _off_plane(sets: Sets, R: Floats) -> Floats:
    """Flat data say nothing off their plane. This keeps R invertible, and of the hand asked for."""
    if sets.rank == len(R):
        return np.zeros_like(R)
    (_, s1, V1), (_, s2, V2) = np.linalg.svd(sets.first.back), np.linalg.svd(sets.second.back)
    normals = s2[0] / s1[0] * V1[sets.rank :].T
    if (np.linalg.slogdet(R + normals @ V2[sets.rank :])[0] < 0) != bool(sets.mirror):
        normals[:, -1] *= -1
    return normals @ V2[sets.rank :]
