"""One assignment against its peers: python benchmarks/assignment.py [peers] [growth] [troubles]."""

import sys

import awkward
import lap
import numpy as np
import ot
import plain
from common import header, main, process, row, timed
from scipy.optimize import linear_sum_assignment

import stls

# A peer this far behind the best sits out the larger sizes.
FAR_BEHIND = 2.5


def costs(A, B):
    """By differences or by a matrix product, whichever is the faster for this many columns."""
    return plain.distances(A, B) if A.shape[1] <= 10 else ot.dist(A, B)


PEERS = {
    "scipy": lambda A, B: linear_sum_assignment(costs(A, B)),
    "POT emd": lambda A, B: ot.emd(*np.ones((2, len(A))), costs(A, B), numItermax=10**9),
    "POT emd2_lazy": lambda A, B: ot.lp.emd2_lazy(A, B, numItermax=10**9),
    "lap": lambda A, B: lap.lapjv(costs(A, B)),
}


def clouds(n, p, aligned, seed=0):
    problem = stls.simulate(n, p, 0.2, seed=seed)
    return problem.Y2, problem.Y1 @ problem.R if aligned else problem.Y1


def peers():
    header("p", "Clouds", "n", "Fastest peer", "Peer, ms", "stls, ms", "Ratio")
    for p in (2, 3, 10, 100):
        for aligned in (True, False) if p > 3 else (True,):
            racing = dict(PEERS)
            for n in (300, 1000, 3000, 10_000):
                A, B = clouds(n, p, aligned)
                repeats = {300: 50, 1000: 7, 3000: 2}.get(n, 1)
                times = {name: timed(f, A, B, repeats=repeats)[1] for name, f in racing.items()}
                best = min(times, key=times.get)
                if n >= 1000:
                    racing = {
                        k: f for k, f in racing.items() if times[k] < FAR_BEHIND * times[best]
                    }
                mine = timed(stls.assign, A, B, repeats=max(repeats, 2))[1]
                kind = "aligned" if aligned else "as drawn"
                row(
                    p,
                    kind,
                    f"{n:,}",
                    best,
                    1000 * times[best],
                    1000 * mine,
                    times[best] / mine,
                )


def growth():
    stls.assign(*clouds(5000, 2, True))
    seconds = [
        np.mean([timed(stls.assign, *clouds(n, 2, True, seed))[1] for seed in range(5)])
        for n in (10_000, 100_000)
    ]
    code = "import stls; problem = stls.simulate(100_000); stls.assign(problem.Y2, problem.Y1)"
    header("n = 10,000, s", "n = 100,000, s", "Ratio", "Peak MiB at 100,000")
    row(*seconds, seconds[1] / seconds[0], process(sys.executable, "-c", code)[2])


def troubles():
    header("n", "p", "Median ratio to scipy", "Worst ratio", "Worst input")
    for n, p in ((300, 2), (300, 30), (800, 2), (800, 30), (3000, 2), (2000, 10)):
        ratios = {
            name: timed(plain.assign, A, B)[1] / timed(stls.assign, A, B, repeats=2)[1]
            for name, (A, B) in awkward.cases(n, p).items()
        }
        worst = min(ratios, key=ratios.get)
        row(f"{n:,}", p, np.median(list(ratios.values())), ratios[worst], worst)


if __name__ == "__main__":
    main(peers=peers, growth=growth, troubles=troubles)
