"""From the winning guess to pairs of the whole sets: set strays aside, then run ALTA C4."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri, expit

from ..assignment import solve
from ..checks import Floats, Pairing
from ..fit import Status, spare
from ..model import matrix_power
from ..solvers.alta import step
from ..solvers.alternate import alternate
from . import neighbours
from .evidence import log_pairings, tolerance
from .guess import Guess, regress, shrunk
from .strays import Judge

_ROUNDS = 3
# ALTA stops at a gain of this share per row: on large sets, later steps only shuffle toss-ups.
_SMALL_GAIN = 2e-8


class Pairs(NamedTuple):
    """A pairing with -1 for unpaired rows, and how ALTA ended.

    `guess` is fitted to the `sound` rows. `sureness` is the chance that a paired row is no stray.
    """

    pairing: Pairing
    sound: Pairing
    guess: Guess
    sureness: Floats
    steps: int
    status: Status


def finish(X: Floats, Y: Floats, soft: Guess, known: Pairing) -> Pairs:
    """`known` is a pairing with -1 where nothing is known."""
    log_density = neighbours.local_log_density(Y)
    pairing, sound, duals = _pair(X, Y, log_density, soft, known)
    moving, steps, status = sound[known[sound] < 0], 0, Status.CONVERGED
    if len(moving) > X.shape[1] + 1:
        x, y = X[pairing[moving]], Y[moving]
        to_x, to_y, correlations = canonical(x, y)
        # Total least squares would take an axis that is mostly noise for a perfect fit.
        strong = correlations >= min(0.5, correlations[0])
        A, B = (y - y.mean(axis=0)) @ to_y[:, strong], (x - x.mean(axis=0)) @ to_x[:, strong]
        start, small_gain = np.arange(len(A)), _SMALL_GAIN * len(A)
        order, steps, status = alternate(
            B, A, start, partial(step, "c4"), duals[moving], small_gain
        )
        pairing[moving] = pairing[moving][order]
    paired = np.flatnonzero(pairing >= 0)
    guess = _fit(X[pairing[sound]], Y[sound], soft)
    odds = Judge(X, Y, log_density, guess, len(paired)).log_odds(paired, pairing[paired])
    sureness = np.zeros(len(Y))
    sureness[paired] = expit(odds)
    return Pairs(pairing, sound, guess, sureness, steps, status)


def _pair(
    X: Floats, Y: Floats, log_density: Floats, soft: Guess, known: Pairing
) -> tuple[Pairing, Pairing, Floats]:
    """A pairing, whole or with strays set aside, then its sound rows and its duals."""
    judge, rows = Judge(X, Y, log_density, soft, min(len(X), len(Y))), np.flatnonzero(known < 0)
    whole = pairing = known.copy()
    duals = np.zeros(len(Y))
    if len(X) == len(Y):
        columns = spare(known, len(X))
        order, found = solve(judge.A[rows], judge.B[columns])
        whole[rows], duals[rows] = columns[order], found[order]
        all_sound = _sound(judge, whole, suspects=known >= 0)
        # A few pairs at slightly poor odds could never outweigh the margin below.
        if np.minimum(judge.log_odds(rows, whole[rows]), 0).sum() > -tolerance(Y.size) / 20:
            return whole, all_sound, duals
    for _ in range(_ROUNDS):
        before, pairing = pairing, judge.pairing(known)
        if np.count_nonzero(pairing >= 0) <= X.shape[1] + 1:
            pairing = judge.pairing(known, forced=True)  # the nearest answer, which earns no trust
        sound = _sound(judge, pairing, suspects=pairing >= 0)
        if (pairing == before).all():
            break
        guess = _fit(X[pairing[sound]], Y[sound], soft)
        judge = Judge(X, Y, log_density, guess, int(np.sum(pairing >= 0)))
    if len(X) == len(Y):  # sets of one size most likely pair up whole
        gain = _evidence(X, Y, log_density, pairing, sound)
        if gain - _evidence(X, Y, log_density, whole, all_sound) < tolerance(Y.size):
            return whole, all_sound, duals
    return pairing, sound, np.zeros(len(Y))


def _sound(judge: Judge, pairing: Pairing, suspects: NDArray[np.bool_]) -> Pairing:
    """The paired rows, less suspects with a wild residual: chance meetings, or a user's slips."""
    paired, p = np.flatnonzero(pairing >= 0), judge.A.shape[1]
    squares = np.sum((judge.A[paired] - judge.B[pairing[paired]]) ** 2, axis=1)
    wild = suspects[paired] & (squares > chdtri(p, 1e-4) * max(1, np.median(squares) / p))
    return paired[~wild] if np.count_nonzero(~wild) > p + 1 else paired


def canonical(x: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
    """Maps of paired rows x and y to axes on which R is the identity and the noise is round.

    That is the noise which total least squares assumes. Also returns each axis's correlation.
    """
    x, y = x - x.mean(axis=0), y - y.mean(axis=0)
    Wx, Wy = (matrix_power(z.T @ z / len(z), -0.5) for z in (x, y))
    U, correlations, Vt = np.linalg.svd(Wx @ (x.T @ y / len(x)) @ Wy)
    to_x, to_y = Wx @ U, Wy @ Vt.T
    noise = shrunk(np.mean((y @ to_y - x @ to_x) ** 2, axis=0), len(x) - x.shape[1] - 1)
    weights = np.sqrt((correlations + 1e-3) / noise)
    return to_x * weights, to_y * weights, correlations


def _regressed(x: Floats, y: Floats) -> Guess:
    return regress(x.T @ x, x.T @ y, y.T @ y, x.sum(axis=0), y.sum(axis=0), len(x))


def _fit(x: Floats, y: Floats, soft: Guess) -> Guess:
    """Where rows crowd, hard pairs understate the noise, so there the soft pairs' level stands."""
    fitted = _regressed(x, y)
    A, B = fitted.standardised(x, y)
    some = slice(None, None, len(A) // 1000 + 1)
    crowded = np.sum((A - B)[some] ** 2, axis=1) > neighbours.spacing(A[some], among=A)
    shortfall = np.trace(np.linalg.solve(fitted.covariance, soft.covariance)) / len(soft.R)
    if crowded.mean() > 0.2 and shortfall > 1:
        return fitted._replace(covariance=fitted.covariance * shortfall)
    return fitted


def _evidence(X: Floats, Y: Floats, log_density: Floats, pairing: Pairing, sound: Pairing) -> float:
    """The log odds for one hard pairing, but for a constant.

    A mild warp can pass for a few strays. So where neighbours' residuals predict a row's own, only
    the rest counts as noise.
    """
    x, y = X[pairing[sound]], Y[sound]
    guess = _regressed(x, y)
    residuals = np.subtract(*guess.standardised(x, y))
    surprises = residuals - residuals[neighbours.nearest(x, x, 4)[0][:, 1:]].mean(axis=1)
    share = np.clip(np.sum(surprises**2) / (np.sum(residuals**2) + 1e-9), 1e-6, 1)
    spread = np.linalg.slogdet(2 * np.pi * np.exp(1) * share * guess.covariance)[1]
    return -len(x) * spread / 2 - log_density[sound].sum() - log_pairings(len(X), len(Y), len(x))
