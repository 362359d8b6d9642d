"""The paper's solvers, transcribed plainly on scipy and stock pycpd.

The peer in the benchmarks and an oracle in the tests, so it shares no code with stls.
"""

import warnings

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
    import pycpd


def distances(A, B):
    return cdist(A, B, "sqeuclidean")


def assign(A, B):
    return linear_sum_assignment(distances(A, B))[1]


def fit_and_cost(B, Y2, cost):
    """The objective of a pairing, and a function that builds the next cost matrix."""
    p = B.shape[1]
    if cost == "ols":
        fitted = B @ np.linalg.lstsq(B, Y2)[0]
        return np.sum((Y2 - fitted) ** 2), lambda: distances(Y2, fitted)
    U, s, Vt = np.linalg.svd(np.hstack([Y2, B]), full_matrices=False)
    denoised = U[:, :p] * s[:p] @ Vt[:p]
    Xh = denoised[:, p:]
    Rh = np.linalg.lstsq(Xh, denoised[:, :p])[0]
    W = np.linalg.cholesky(np.linalg.inv(np.eye(p) + Rh.T @ Rh))
    costs = {
        "c1": lambda: distances(Y2, Xh @ Rh),
        "c2": lambda: distances(Xh, B),
        "c3": lambda: distances(Y2, Xh @ Rh) + distances(Xh, B),
        "c4": lambda: distances(Y2 @ W, B @ Rh @ W),
    }
    return np.sum(s[p:] ** 2), costs[cost]


def alternate(Y1, Y2, cost, start):
    """ALTA with cost "c1" to "c4", or ALOA with "ols"."""
    pairing = np.asarray(start)
    objective, matrix = fit_and_cost(Y1[pairing], Y2, cost)
    for _ in range(100):
        proposal = pairing[linear_sum_assignment(matrix())[1]]
        if np.array_equal(proposal, pairing):
            break
        lower, matrix = fit_and_cost(Y1[proposal], Y2, cost)
        if lower >= objective:
            break
        pairing, objective = proposal, lower
    return pairing


def register(Y1, Y2, kind="affine", steps=None):
    """One stock pycpd run: Y2 and the moved Y1, both in Y2's standard units."""
    source, target = ((Y - Y.mean(0)) / np.sqrt(Y.var(0).mean()) for Y in (Y1, Y2))
    stock = pycpd.AffineRegistration if kind == "affine" else pycpd.RigidRegistration
    return target, stock(X=target, Y=source, max_iterations=steps).register()[0]


def cpd(Y1, Y2, kind="affine", steps=None):
    return assign(*register(Y1, Y2, kind, steps))
