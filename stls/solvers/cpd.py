"""Coherent point drift, through pycpd."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from ..assignment import assign
from ..checks import as_sets
from ..fit import Fit, Status
from ..regression import objective

with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
    import pycpd


def cpd(Y1: ArrayLike, Y2: ArrayLike, kind: str = "affine") -> Fit:
    Y1, Y2 = as_sets(Y1, Y2)
    m1, m2 = Y1.mean(0), Y2.mean(0)
    s1, s2 = np.sqrt(np.mean((Y1 - m1) ** 2)), np.sqrt(np.mean((Y2 - m2) ** 2))
    cls = pycpd.AffineRegistration if kind == "affine" else pycpd.RigidRegistration
    reg = cls(X=(Y2 - m2) / s2, Y=(Y1 - m1) / s1)
    moved, _ = reg.register()
    pairing = assign(reg.X, moved)
    R = (reg.B if kind == "affine" else reg.s * reg.R) * s2 / s1
    offset = reg.t * s2 + m2 - m1 @ R
    return Fit(pairing, R, offset, objective(Y1, Y2, pairing), reg.iteration, Status.CONVERGED)
