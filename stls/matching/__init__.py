"""Recover the pairing and the map with no starting guess. docs/match.md explains the method."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, Pairing
from ..fit import Fit
from ..least_squares import spectrum, tail
from ..model import polar
from . import frame, inputs
from .confidence import confidence
from .finish import canonical, finish
from .guess import Guess, View
from .search import search
from .verdict import verdict


def match(
    Y1: ArrayLike,
    Y2: ArrayLike,
    seed: int = 0,
    *,
    known: ArrayLike | None = None,
    progress: Callable[[str], object] = lambda stage: None,
) -> Fit:
    """Find which row is which, and the map with `Y2 ~ Y1[pairing] @ R + offset`.

    Choose it when you have no pairing to start from. R may turn, mirror, shear and scale. Rows
    with no partner come back as -1. Read `reliable` and `reason` before you use the answer.

    Args:
        Y1, Y2: point sets with the same number of columns, and any numbers of rows.
        seed: for the random starts; the same input and seed give the same answer.
        known: pairs known in advance, as (row of Y1, row of Y2). They are kept.
        progress: called with a few words as each stage begins.

    >>> Y1 = np.random.default_rng(0).random((40, 2))
    >>> fit = match(Y1, Y1[::-1] @ [[0, 2], [1, 1]] + 5)
    >>> fit.pairing[:3], fit.R.round(6) + 0, fit.reliable
    (array([39, 38, 37]), array([[0., 2.],
           [1., 1.]]), True)
    """
    Y1, Y2, given = inputs.checked(Y1, Y2, known, seed)
    first, second = frame.fit(Y1), frame.fit(Y2)
    rank = inputs.shared_rank(first, second)
    first, second = first.leading(rank), second.leading(rank)
    X, Y, fixed = first.white, second.white, np.flatnonzero(given >= 0)
    rng = np.random.default_rng(seed)

    view = View(X[first.core], Y[second.core], X[given[fixed]], Y[fixed])
    unturned = Guess.rough(polar(first.back @ second.forward), 0.3)
    uneven = rank > 3 or max(np.linalg.cond(first.back), np.linalg.cond(second.back)) > 3
    findings = search(view, unturned, uneven, rng, progress)
    progress("pairing the rows")
    pairs = finish(X, Y, findings.best.zoomed(1 / findings.view.zoom), given)
    progress("weighing each pair")
    reliable, reason, belief = verdict(findings)
    still = np.union1d(fixed, np.setdiff1d(np.flatnonzero(pairs.pairing >= 0), pairs.sound))
    chances, variance = confidence(*pairs.guess.standardised(X, Y), pairs.pairing, still, rng)
    chances *= belief * pairs.sureness
    chances[fixed] = 1

    R, offset = _map(Y1, Y2, first, second, pairs.sound, pairs.pairing[pairs.sound])
    paired = pairs.pairing >= 0
    Z = np.hstack([Y2[paired], Y1[pairs.pairing[paired]]])
    with np.errstate(over="ignore"):
        objective = tail(spectrum(Z - Z.mean(axis=0))[0])
    noise = _noise(variance * pairs.guess.covariance, second, R)
    return Fit(
        pairs.pairing,
        R,
        offset,
        objective,
        pairs.steps,
        pairs.status,
        chances,
        noise,
        reliable,
        reason,
    )


def _map(
    Y1: Floats,
    Y2: Floats,
    first: frame.Frame,
    second: frame.Frame,
    rows: Pairing,
    partners: Pairing,
) -> tuple[Floats, Floats]:
    """The total-least-squares map and offset in the caller's units."""
    to_x, to_y, _ = canonical(first.white[partners], second.white[rows])
    R = first.forward @ to_x @ np.linalg.solve(to_y, second.back)
    if first.rank < len(R):  # flat data say nothing off their plane: any choice keeps R invertible
        (_, s1, V1), (_, s2, V2) = np.linalg.svd(first.back), np.linalg.svd(second.back)
        R += s2[0] / s1[0] * V1[first.rank :].T @ V2[first.rank :]
    return R, Y2[rows].mean(axis=0) - Y1[partners].mean(axis=0) @ R


def _noise(covariance: Floats, second: frame.Frame, R: Floats) -> float:
    """The residual holds E2 and E1 R. We take the two as equal, once R's scale is set aside."""
    residual = np.linalg.cholesky(covariance).T @ second.back
    size, stretches = np.abs(residual).max(), np.linalg.svd(R, compute_uv=False)
    share = second.rank * (1 + np.mean((stretches / stretches.mean()) ** 2))
    return float(size * np.linalg.norm(residual / size) / np.sqrt(share))
