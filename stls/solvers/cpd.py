"""Coherent point drift: pycpd's EM, with its n-by-n steps done in blocks."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from ..assignment import assign
from ..assignment.dense import squared_distances
from ..checks import Floats, as_sets
from ..fit import Fit, Status
from ..regression import objective

with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
    import pycpd

MAX_ROWS = 10_000
_BLOCK = 2**15
# A weight can be subnormal, and its plain reciprocal infinite.
_HEADROOM = 2.0**100


def cpd(Y1: ArrayLike, Y2: ArrayLike, kind: str = "affine") -> Fit:
    """Register Y1 onto Y2 by coherent point drift, then assign on squared distances.

    The paper's outside baseline. It takes no start, and finds only maps near the identity.

    Args:
        Y1, Y2: n x p point sets, n at most 10,000.
        kind: "affine", or "rigid" for a turn and one scale when p is 2 or 3.

    >>> Y = np.array([[0, 0], [4, 0], [0, 1], [5, 3], [2, 7]])
    >>> cpd(Y, 2 * Y[::-1] + 1).pairing
    array([4, 3, 2, 1, 0])
    """
    if kind not in _KINDS:
        raise ValueError(f"kind must be one of {', '.join(_KINDS)}, not {kind!r}")
    Y1, Y2 = as_sets(Y1, Y2)
    n, p = Y1.shape
    if n > MAX_ROWS:
        raise ValueError(f"CPD weighs all n-by-n pairs, so n is limited to {MAX_ROWS:,}, not {n:,}")
    if kind == "rigid" and p not in (2, 3):
        raise ValueError(f"rigid CPD needs p = 2 or 3, not {p}")
    source, centre1, scale1 = _standardise(Y1, "Y1")
    target, centre2, scale2 = _standardise(Y2, "Y2")
    # For centred sets of unit r.m.s., pycpd's first variance comes to 2.
    em = _KINDS[kind](X=target, Y=source, sigma2=2.0)
    moved, _ = em.register()
    pairing = assign(target, moved)
    R = (em.B if kind == "affine" else em.s * em.R) * (scale2 / scale1)
    status = Status.CONVERGED if em.diff <= em.tolerance else Status.STEP_LIMIT
    if kind == "affine" and np.linalg.matrix_rank(source) < p:
        status = Status.DEGENERATE
    offset = em.t * scale2 + centre2 - centre1 @ R
    return Fit(pairing, R, offset, objective(Y1, Y2, pairing), em.iteration, status)


def _standardise(Y: Floats, name: str) -> tuple[Floats, Floats, float]:
    if (Y[0] == Y).all():
        raise ValueError(f"all rows of {name} are the same point")
    centre = Y.mean(axis=0)
    scale = float(np.sqrt(np.mean((Y - centre) ** 2)))
    return (Y - centre) / scale, centre, scale


class _Moments(pycpd.emregistration.EMRegistration):
    """An E-step that keeps only the sums that the M-step needs. The names are pycpd's."""

    def expectation(self) -> None:
        source = np.column_stack([self.Y, np.ones(self.M)])
        sums, self.P1 = np.empty((self.N, self.D + 1)), np.zeros(self.M)
        height = max(_BLOCK // self.M, 8)
        for start in range(0, self.N, height):
            rows = slice(start, start + height)
            weights = squared_distances(self.X[rows], self.TY)
            weights *= -0.5 / self.sigma2
            block = np.exp(weights, out=weights) @ source
            totals = np.where(block[:, -1] > 0, block[:, -1], np.inf)
            sums[rows] = block / totals[:, None]
            self.P1 += 1 / (_HEADROOM * totals) @ weights * _HEADROOM
        self.Pt1, self.Np = sums[:, -1], self.P1.sum()
        self.muX, self.muY = self.Pt1 @ self.X / self.Np, self.P1 @ self.Y / self.Np
        self.X_hat, self.Y_hat = self.X - self.muX, self.Y - self.muY
        self.A = self.X_hat.T @ (sums[:, :-1] - np.outer(self.Pt1, self.muY))


class _Affine(_Moments, pycpd.AffineRegistration):
    def update_transform(self) -> None:
        self.YPY = self.Y_hat.T * self.P1 @ self.Y_hat
        self.B = np.linalg.lstsq(self.YPY, self.A.T)[0]
        self.t = self.muX - self.muY @ self.B


class _Rigid(_Moments, pycpd.RigidRegistration):
    def update_transform(self) -> None:
        self.YPY = self.P1 @ np.sum(self.Y_hat**2, axis=1)
        U, _, Vt = np.linalg.svd(self.A)
        U[:, -1] *= np.linalg.det(U @ Vt)
        self.R = (U @ Vt).T
        self.s = np.trace(self.A @ self.R) / self.YPY
        self.t = self.muX - self.s * self.muY @ self.R


_KINDS = {"affine": _Affine, "rigid": _Rigid}
