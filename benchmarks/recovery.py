"""`match` against its peers: python benchmarks/recovery.py [model] [speed] [large]."""

import numpy as np
import ot
import plain
from common import header, main, measured, row, timed
from joblib import Parallel, delayed
from problems import general
from scipy.optimize import linear_sum_assignment

import stls

# Not the seeds that `match` was developed on.
FIRST_SEED = 110_000


def gromov_wasserstein(Y1, Y2):
    """POT's plan on whitened input, rounded to a pairing and finished by C4."""
    A, B = (stls.whiten(Y - Y.mean(0))[0] for Y in (Y2, Y1))
    plan = ot.gromov.gromov_wasserstein(ot.dist(A), ot.dist(B))
    return stls.alta(Y1, Y2, start=linear_sum_assignment(plan, maximize=True)[1])


# The pairing of `stls.cpd` is stock pycpd's, as the tests show; it only takes less time.
METHODS = {
    "match": stls.match,
    "pycpd": stls.cpd,
    "Gromov-Wasserstein, then C4": gromov_wasserstein,
    "C4 from a random start": stls.alta,
}


def recovered(p, sigma, seed):
    problem = general(300, p, sigma, seed)
    return [stls.r_error(problem.R, f(problem.Y1, problem.Y2).R) < 0.2 for f in METHODS.values()]


def model(seeds=40):
    sigmas, dimensions = (0.05, 0.1, 0.2, 0.3), (2, 3, 5, 10, 30)
    cells = [(p, sigma) for sigma in sigmas for p in dimensions]
    problems = [
        (*cell, FIRST_SEED + k * seeds + s) for k, cell in enumerate(cells) for s in range(seeds)
    ]
    outcomes = Parallel(-1)(delayed(recovered)(*problem) for problem in problems)
    shares = np.reshape(outcomes, (len(sigmas), len(dimensions), seeds, -1)).mean(axis=2)
    header("`match`, sigma", *(f"p = {p}" for p in dimensions))
    for sigma, cells in zip(sigmas, shares, strict=True):
        row(sigma, *(f"{share:.1%}" for share in cells[:, 0]))
    header("Method", "sigma <= 0.2", "sigma = 0.3")
    for k, name in enumerate(METHODS):
        row(name, f"{shares[:3, :, k].mean():.1%}", f"{shares[3, :, k].mean():.1%}")


def speed(seeds=15):
    header("p", "sigma", "Stock pycpd, ms", "match, ms", "Share")
    stls.match(*np.random.default_rng(0).random((2, 50, 2)))
    for p in (2, 3):
        for sigma in (0.05, 0.1, 0.2):
            problems = [general(300, p, sigma, FIRST_SEED + seed) for seed in range(seeds)]
            theirs, mine = (
                1000 * np.mean([timed(f, each.Y1, each.Y2)[1] for each in problems])
                for f in (plain.register, stls.match)
            )
            row(p, sigma, theirs, mine, mine / theirs)


def one_large(n, p, sigma):
    small = general(8000, p, sigma, 0) if p <= 3 else general(800, p, sigma, 0)
    stls.match(small.Y1, small.Y2)  # loads the kernels
    problem = general(n, p, sigma, FIRST_SEED)
    fit, seconds = timed(stls.match, problem.Y1, problem.Y2)
    assigning = timed(stls.assign, problem.Y2, problem.Y1 @ problem.R)[1]
    return stls.r_error(problem.R, fit.R), seconds, seconds / assigning


def large():
    header("n", "p", "sigma", "Error in R", "Seconds", "Ratio to one `assign`", "Peak MiB")
    for size in ((100_000, 2, 0.05), (100_000, 3, 0.05), (5000, 100, 0.1)):
        figures, peak = measured(one_large, *size)
        row(f"{size[0]:,}", *size[1:], *figures, peak)


if __name__ == "__main__":
    main(model=model, speed=speed, large=large)
