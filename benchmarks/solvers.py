"""Whole solves against the plain transcription: python benchmarks/solvers.py [small] [large]."""

import numpy as np
import plain
from common import header, main, row, timed

import stls


def ours(Y1, Y2, cost, start):
    return (stls.aloa(Y1, Y2, start) if cost == "ols" else stls.alta(Y1, Y2, cost, start)).pairing


def compare(n, costs, corruptions, seeds, repeats):
    warm = stls.simulate(n, seed=99)
    stls.alta(warm.Y1, warm.Y2)
    header(f"n = {n:,}", "Start", "Plain, ms", "stls, ms", "Ratio", "Same pairing")
    ratios = []
    for cost in costs:
        for corruption in corruptions:
            theirs = mine = same = 0
            for seed in range(seeds):
                problem = stls.simulate(n, seed=seed)
                arguments = (
                    problem.Y1,
                    problem.Y2,
                    cost,
                    stls.corrupt(problem.truth, corruption, seed),
                )
                expected, seconds = timed(plain.alternate, *arguments, repeats=repeats)
                theirs += 1000 * seconds / seeds
                found, seconds = timed(ours, *arguments, repeats=repeats)
                mine += 1000 * seconds / seeds
                same += np.array_equal(found, expected)
            ratios.append(theirs / mine)
            name = "ALOA" if cost == "ols" else f"ALTA {cost.upper()}"
            start = "shuffled" if corruption else "truth"
            row(name, start, theirs, mine, ratios[-1], f"{same}/{seeds}")
    print(f"\ngeometric mean: {np.exp(np.log(ratios).mean()):.1f}")


if __name__ == "__main__":
    main(
        small=lambda: compare(300, ["c1", "c2", "c3", "c4", "ols"], [0, 1], seeds=20, repeats=3),
        large=lambda: compare(3000, ["c1", "c2", "c3", "c4"], [0], seeds=2, repeats=1),
    )
