"""The probability that each pair is right, by sampling pairings from their posterior."""

import numpy as np

from ..checks import Floats, Pairing
from ..jit import reordering_kernel
from . import neighbours

_NEIGHBOURS = 10
_WITNESSES = 1000
_MAX_SWEEPS, _MIN_SWEEPS, _WORK = 600, 60, 24_000_000
_LEAST_VARIANCE = 1e-6


def confidence(
    A: Floats, B: Floats, pairing: Pairing, fixed: Pairing, rng: np.random.Generator
) -> tuple[Floats, float]:
    """The chance of each pair, and the noise's variance in the units of A and B, where it is round.

    A Metropolis chain swaps the partners of neighbouring rows, on either side, and draws the
    variance anew after each sweep. `fixed` rows keep their partners. Belief propagation would be
    as quick, but is sure of itself in exactly the two-row toss-ups that matter.
    """
    paired, p = np.flatnonzero(pairing >= 0), A.shape[1]
    if len(fixed) == len(paired):
        return (pairing >= 0).astype(float), 1.0
    partners, owners = pairing.copy(), np.full(len(B), -1)
    owners[pairing[paired]] = paired
    rows, near, room = _swaps(A, fixed)
    sides = [(A, B, partners, owners, rows, near)]
    if len(paired) < len(B):  # or swapping rows never reaches a spare row of B
        sides.append((B, A, owners, partners, *_swaps(B, pairing[fixed])[:2]))
    # Crowded rows take too long to forget where they began, so the roomiest measure the noise.
    witnesses = rows[np.argsort(-room * (pairing[rows] >= 0))[:_WITNESSES]]
    fitted = (p + 1) / (len(paired) - len(fixed))
    sweeps = int(np.clip(_WORK // A.size, _MIN_SWEEPS, _MAX_SWEEPS))
    hits, variances, warm_up = np.zeros(len(A)), [1.0], sweeps // 3
    for sweep in range(warm_up + sweeps):
        for side in sides:
            _sweep(*side, variances[-1], rng.random((len(side[-1]), 2)))
        total, count = _residual(A, B, partners, witnesses)
        if sweep >= warm_up // 4 and (freedom := count * p * (1 - fitted)) > 2:
            variances.append(max(total / rng.chisquare(freedom), _LEAST_VARIANCE))
        if sweep >= warm_up:
            hits += partners == pairing
    return hits / sweeps * (pairing >= 0), float(np.median(variances[-sweeps:]))


def _swaps(points: Floats, fixed: Pairing) -> tuple[Pairing, Pairing, Floats]:
    """The rows that may move, their nearest among them, and how far off the last of those is."""
    free = np.delete(np.arange(len(points)), fixed)
    near, squares = neighbours.nearest(points[free], points[free], _NEIGHBOURS + 1)
    return free, np.ascontiguousarray(free[near]), squares[:, -1]


@reordering_kernel
def _residual(A: Floats, B: Floats, partners: Pairing, rows: Pairing) -> tuple[float, int]:
    total, count = 0.0, 0
    for i in rows:
        if partners[i] >= 0:
            count += 1
            for d in range(A.shape[1]):
                total += (A[i, d] - B[partners[i], d]) ** 2
    return total, count


@reordering_kernel
def _sweep(
    A: Floats,
    B: Floats,
    partners: Pairing,
    owners: Pairing,
    rows: Pairing,
    near: Pairing,
    variance: float,
    uniforms: Floats,
) -> None:
    for t in range(len(rows)):
        i, k = rows[t], near[t, int(uniforms[t, 0] * near.shape[1])]
        j, m, rise = partners[i], partners[k], 0.0
        for d in range(A.shape[1]):
            middle, step = (A[i, d] + A[k, d]) / 2, A[k, d] - A[i, d]
            rise += 2 * step * ((B[m, d] if m >= 0 else middle) - (B[j, d] if j >= 0 else middle))
        if rise <= 0 or (rise < 60 * variance and uniforms[t, 1] < np.exp(-rise / 2 / variance)):
            partners[i], partners[k] = m, j
            if j >= 0:
                owners[j] = k
            if m >= 0:
                owners[m] = i
