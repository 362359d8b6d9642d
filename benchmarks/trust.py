"""`match`'s word on itself: python benchmarks/trust.py [untidy] [calibration] [verdicts]."""

import numpy as np
import problems
from common import header, main, row
from joblib import Parallel, delayed
from recovery import FIRST_SEED

import stls

CLOUDS = {
    "normal": lambda rng, shape: rng.standard_normal(shape),
    "uniform": lambda rng, shape: rng.random(shape),
    "skewed": lambda rng, shape: rng.exponential(size=shape),
    "clustered": lambda rng, shape: (
        rng.standard_normal(shape)
        + 5 * np.eye(3, shape[1])[rng.choice(3, shape[0], p=[0.6, 0.3, 0.1])]
    ),
}


def over_seeds(function, seeds, *arguments):
    return Parallel(-1)(delayed(function)(*arguments, FIRST_SEED + seed) for seed in range(seeds))


def one_untidy(kind, p, seed):
    Y1, Y2, truth = problems.untidy(kind, p, seed)
    return np.mean((stls.match(Y1, Y2).pairing == truth)[truth >= 0])


def untidy():
    header("Rows with a partner that are right", "p = 2", "Worst", "p = 3", "Worst")
    for kind in ("missing from Y1", "missing from Y2", *problems.OUTLIERS):
        shares = [over_seeds(one_untidy, 50, kind, p) for p in (2, 3)]
        row(kind, *(f"{summary(each):.1%}" for each in shares for summary in (np.mean, np.min)))


def one_model(n, p, sigma, seed):
    problem = problems.general(n, p, sigma, seed)
    fit = stls.match(problem.Y1, problem.Y2)
    return fit, fit.pairing == problem.truth, stls.r_error(problem.R, fit.R) < 0.2


def calibration():
    header("sigma", "Rows right", "Calibration error", "Median noise / sigma", "Noise within 20%")
    for sigma in (0.02, 0.05, 0.1, 0.15, 0.2):
        fits, right, _ = zip(*over_seeds(one_model, 60, 300, 2, sigma), strict=True)
        error = problems.calibration_error(np.ravel([f.confidence for f in fits]), np.ravel(right))
        noise = np.array([fit.noise / sigma for fit in fits])
        row(
            sigma,
            f"{np.mean(right):.0%}",
            error,
            np.median(noise),
            f"{np.mean(abs(noise - 1) < 0.2):.0%}",
        )


def one_unrelated(cloud, n, p, seed):
    rng = np.random.default_rng(seed)
    return stls.match(CLOUDS[cloud](rng, (n, p)), CLOUDS[cloud](rng, (n, p))).reliable


def verdicts():
    header("Problems", "Count", "Called reliable")

    def report(name, flags):
        row(name, len(flags), f"{np.mean(flags):.1%}")

    for n, seeds in ((30, 25), (300, 8)):
        for cloud in CLOUDS:
            flags = [over_seeds(one_unrelated, seeds, cloud, n, p) for p in (2, 3, 5, 10)]
            report(f"unrelated {cloud} clouds, n = {n}", np.ravel(flags))
    for n, sigmas, solved in (
        (300, (0.05, 0.1), True),
        (30, (0.05, 0.1), True),
        (300, (0.3, 0.4), False),
        (30, (0.2, 0.3, 0.4), False),
    ):
        runs = [
            run for p in (2, 3, 5, 10) for s in sigmas for run in over_seeds(one_model, 20, n, p, s)
        ]
        name = f"R {'right' if solved else 'wrong'}, n = {n}, sigma {sigmas[0]} to {sigmas[-1]}"
        report(name, [fit.reliable for fit, _, recovered in runs if recovered == solved])


if __name__ == "__main__":
    main(untidy=untidy, calibration=calibration, verdicts=verdicts)
