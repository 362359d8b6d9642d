"""From the winning hypothesis to the answer: the pairs, and the map in the caller's units."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..checks import Floats, Pairing
from ..least_squares import spectrum
from ..maps import Map, Warp
from ..model import matrix_power
from . import families, held_out, shrinkage
from .confidence import confidence
from .families import Moments
from .held_out import HeldOutHypothesis
from .hypothesis import LINEAR, Hypothesis
from .noise import Noise
from .pairing import Odds, pair
from .sets import Sets
from .settings import SETTINGS

_BLOCK = 2048


class Answer(NamedTuple):
    """`chances` take the map as right. `slips` are the rows whose known partner it rules out.

    It is not `allowed` if the pairs need a map of another family or hand than the caller asks for.
    """

    pairing: Pairing
    chances: Floats
    slips: Pairing
    map: Map
    R: Floats
    offset: Floats
    sigma: float
    allowed: bool = True


def of_narrow(
    winner: Hypothesis,
    sets: Sets,
    known: Pairing,
    rng: np.random.Generator,
    progress: Callable[[str], object],
) -> Answer:
    odds = Odds.of(winner, sets)
    pairing = pair(odds, known, winner.coverage, rng)
    odds = odds.refitted(pairing, winner.family)
    map, R, offset = final_map(odds, pairing, winner.family)
    progress("weighing each pair")
    chances, variance = confidence(odds, pairing, known, rng)
    fixed = np.flatnonzero(known >= 0)
    slips = fixed[odds.contradicts(fixed, known[fixed]) & winner.genuine]
    return Answer(
        pairing, chances, slips, map, R, offset, _sigma(sets, odds.noise.scaled(variance), R)
    )


def of_wide(winner: HeldOutHypothesis, sets: Sets, whole: Sets, known: Pairing) -> Answer:
    """`whole` is `sets` with all their axes."""
    pairing, chances, slips, soft = held_out.pair(winner, sets, known)
    trusted = np.setdiff1d(np.flatnonzero((chances > 0.5) | (known >= 0)), slips)
    weights = np.where(known >= 0, 1, chances)[trusted]
    hard = csr_array((weights, (pairing[trusted], trusted)), soft.shape)
    # Where rows are not shared, their likes still show how the two shapes line up.
    shared = winner.genuine and sets.held_out[pairing[trusted]].any()
    weighted = hard if shared else soft + hard
    map, unexplained, residual = shrinkage.final_map(whole, weighted)
    least = unexplained
    if sets.family != "auto" or sets.mirror is not None:
        least = shrinkage.final_map(
            replace(whole, family="auto", mirror=None), weighted
        ).unexplained
    R, offset = map.matrix[:-1, :-1], map.matrix[-1, :-1]
    white = whole.first.back @ (R @ sets.second.forward[:, : SETTINGS.scored_axes])
    moved = sets.viewed(whole.X @ white.astype(whole.X.dtype), sets.second)
    chances *= held_out.uncontested(sets, pairing, moved, unexplained)
    return Answer(
        pairing,
        chances,
        slips,
        map,
        R,
        offset,
        residual / np.sqrt(2),
        unexplained < 1.5 * least + 1e-9,
    )


def widened(answer: Answer, whole: Sets) -> Answer:
    """With a map on all axes, for pairs that were found on the leading few."""
    rows = np.flatnonzero(answer.pairing >= 0)
    entries = answer.chances[rows], (answer.pairing[rows], rows)
    map = shrinkage.final_map(whole, csr_array(entries, (len(whole.X), len(whole.Y)))).map
    return answer._replace(map=map, R=map.matrix[:-1, :-1], offset=map.matrix[-1, :-1])


def objective(Y1: Floats, Y2: Floats, pairing: Pairing) -> float:
    """T of the paired rows, centred: the least eigenvalues, one for each column of Y2."""
    rows, (p1, p2) = np.flatnonzero(pairing >= 0), (Y1.shape[1], Y2.shape[1])
    if len(rows) <= p1:
        return 0.0
    blocks = (
        np.hstack([Y2[block], Y1[pairing[block]]], dtype=np.float64)
        for block in np.split(rows, range(_BLOCK, len(rows), _BLOCK))
    )
    centre = np.concatenate(
        [A.mean(axis=0, dtype=np.float64) for A in (Y2[rows], Y1[pairing[rows]])]
    )
    with np.errstate(over="ignore"):
        if p1 + p2 <= 2 * SETTINGS.wide_rank:
            return float(np.sum(spectrum(np.vstack(list(blocks)) - centre)[0][p1:] ** 2))
        size = max(float(np.abs(A).max()) for A in (Y1, Y2))
        gram = sum((Z := (block - centre) / size).T @ Z for block in blocks)
        return float(np.linalg.eigvalsh(gram)[:p2].clip(0).sum() * size * size)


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
        if family == "affine" and second.back[-1].any():  # a projection has no inverse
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


def _sigma(sets: Sets, noise: Noise, R: Floats) -> float:
    """The residual holds E2 and E1 R. We take the two as equal, once R's scale is set aside."""
    residual = np.linalg.cholesky(noise.covariance).T @ sets.second.back
    size, stretches = np.abs(residual).max(), np.linalg.svd(R, compute_uv=False)
    stretches = stretches if sets.square else stretches[: min(R.shape[1], sets.rank)]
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
    if sets.rank == len(R) or not sets.square:
        return np.zeros_like(R)
    (_, s1, V1), (_, s2, V2) = np.linalg.svd(sets.first.back), np.linalg.svd(sets.second.back)
    normals = s2[0] / s1[0] * V1[sets.rank :].T
    if (np.linalg.slogdet(R + normals @ V2[sets.rank :])[0] < 0) != bool(sets.mirror):
        normals[:, -1] *= -1
    return normals @ V2[sets.rank :]
