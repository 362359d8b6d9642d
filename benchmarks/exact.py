"""`stls.exact` against its peers: python benchmarks/exact.py [small] [medium] [large]."""

import numpy as np
import plain
from common import header, main, measured, row, timed
from scipy.spatial import HalfspaceIntersection

import stls

FIRST_SEED = 120_000


def plain_cutting_planes(Y1, Y2):
    """The least T, with a cold `stls.assign` for each cut and scipy's vertices for each bound."""
    (Q1, S1), (Q2, S2) = np.linalg.qr(Y1), np.linalg.qr(Y2)
    cuts, moments = [], []

    def gram(M):
        C = S2.T @ M.reshape(-1, 2, 2) @ S1
        ends = [np.broadcast_to(S.T @ S, C.shape) for S in (S2, S1)]
        return np.block([[ends[0], C], [C.transpose(0, 2, 1), ends[1]]])

    def cut(D):
        moments.append((Q2.T @ Q1[stls.assign(Q2 @ D, Q1)]).ravel())
        cuts.append(np.append(D, -D.ravel() @ moments[-1]) / np.linalg.norm(D))

    for D in np.vstack([np.eye(4), -np.eye(4)]):
        cut(D.reshape(2, 2))
    inside = np.mean(moments, axis=0)
    while True:
        least = np.linalg.eigvalsh(gram(np.array(moments)))[:, :2].sum(axis=1).min()
        grams = gram(HalfspaceIntersection(np.array(cuts), inside).intersections)
        bounds = np.linalg.eigvalsh(grams)[:, :2].sum(axis=1)
        if least - bounds.min() < 1e-6 * least:
            return least
        V = np.linalg.eigh(grams[bounds.argmin()])[1][:, :2]
        cut(-S2 @ V[:2] @ V[2:].T @ S1.T)


def proved(n, seed):
    """The problem, its least T, and the seconds that took."""
    problem = stls.simulate(n, sigma=0.2, seed=FIRST_SEED + seed)
    fit, seconds = timed(stls.exact, problem.Y1, problem.Y2)
    assert fit.objective - fit.lower_bound < 1e-6 * fit.objective
    return problem, fit.objective, seconds


def race(n, seeds, name, peer):
    proved(min(n, 1200), -1)  # loads the kernels
    times = []
    for seed in range(seeds):
        problem, least, seconds = proved(n, seed)
        theirs, their_seconds = timed(peer, problem.Y1, problem.Y2)
        assert least <= theirs * (1 + 1e-6)
        times.append((seconds, their_seconds))
    mine, theirs = np.mean(times, axis=0)
    header("n", "Problems", "exact, s", f"{name}, s", "Ratio")
    row(n, seeds, mine, theirs, mine / theirs)


def local_search(Y1, Y2):
    return stls.objective(Y1, Y2, plain.alternate(Y1, Y2, "c4", np.arange(len(Y1))))


def small():
    race(300, 40, "One plain C4 run from a random start", local_search)


def medium():
    race(3000, 6, "Plain cutting planes", plain_cutting_planes)


def one_large():
    proved(1200, -1)
    return proved(10_000, 0)[2]


def large():
    header("n", "Seconds", "Peak MiB")
    row("10,000", *measured(one_large))


if __name__ == "__main__":
    main(small=small, medium=medium, large=large)
