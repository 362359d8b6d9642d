"""The verdict of `match` on data that invite a wrong one, and what a guess adds.

    python benchmarks/verdict.py [--magsac FOLDER] [--worms FOLDER] [traps] [photographs] [hints]

The folders are `data` of danini/magsac, and `aligned_heads` of focolab/WormND. Without them, the
kinds that need them are left out.
"""

from functools import partial
from itertools import pairwise

import hard
import numpy as np
import pandas as pd
import patterns
import scenery
from common import folder, header, main, row
from joblib import Parallel, delayed
from registration import drawn

import stls

MAGSAC = folder("--magsac")
WORMS = folder("--worms")
COUNTS = (100, 300)
SEEDS = 30
SIMULATED = {
    "unrelated, with rows along lines": hard.edges,
    "unrelated, with clumps": hard.clumps,
    "an exact grid": hard.exact_grid,
    "an exact mirror symmetry": hard.exact_symmetry,
    "an exact symmetry in 40 dimensions": partial(patterns.symmetric, n=100, p=40, sigma=0, lost=0),
    "two nearly symmetric skulls": hard.two_skulls,
    "a small, noisy symmetric shape": partial(patterns.symmetric, n=24, sigma=0.08, lost=0.1),
    "six planes against a volume": hard.layers,
    "strong perspective": hard.strong_perspective,
    "a warp of over the spacing, in noise": hard.strong_warp,
}


def _unrelated(place, count):
    """Yield each photograph against one of another scene."""
    for first, second in pairwise(scenery.names(place)):
        A = scenery.corners(place / f"{first}A")[:count]
        B = scenery.corners(place / f"{second}B")[:count]
        yield A, B, np.full(len(B), -1)


def _worms(paths):
    """Yield the neurons of each worm against those of the next."""
    for pair in zip(paths[::2], paths[1::2], strict=False):
        first, second = map(pd.read_csv, pair)
        rows = {name: k for k, name in first.ID.dropna().items()}
        A, B = (each[["real_X", "real_Y", "real_Z"]].to_numpy() for each in (first, second))
        yield A, B, np.array([rows.get(name, -1) for name in second.ID])


def _kinds():
    kinds = {name: [drawn(f, seed) for seed in range(SEEDS)] for name, f in SIMULATED.items()}
    if MAGSAC:
        # These were set aside. We developed on the planar scenes, and on the first 32 worms.
        extreme = MAGSAC / "homography/extremeview"
        kinds["photographs from extreme angles"] = [
            scenery.pair(extreme, name, count)
            for name in scenery.names(extreme)
            for count in COUNTS
        ]
        kinds["unrelated photographs"] = [
            each for count in COUNTS for each in _unrelated(MAGSAC / "fundamental_matrix", count)
        ]
    if WORMS:
        paths = sorted((WORMS / "aligned_NP_nomatch").glob("*.csv"))[32:]
        kinds["neurons of two worms"] = list(_worms(paths))
    return kinds


def _score(Y1, Y2, truth, **options):
    """Return the rows right, the rows that have a partner, and the verdict.

    Then come the pairs that are called sure and can be checked, and how many of those are right.
    """
    fit = stls.match(Y1, Y2, **options)
    right = (fit.pairing == truth) & (truth >= 0)
    sure = (fit.confidence >= 0.9) & (truth >= 0)
    return right.sum(), np.sum(truth >= 0), fit.reliable, sure.sum(), right[sure].sum()


def _scores(problems, options=None):
    options = options or [{}] * len(problems)
    jobs = (delayed(_score)(*each, **more) for each, more in zip(problems, options, strict=True))
    return np.transpose(Parallel(-1)(jobs))


def traps():
    header("Kind", "Problems", "Rows right", "Right", "And reliable", "Wrong yet reliable")
    totals = np.zeros(4, int)
    for name, problems in _kinds().items():
        right, possible, reliable, *_ = _scores(problems)
        good = 2 * right >= np.maximum(possible, 1)
        counts = len(problems), good.sum(), reliable @ good, reliable @ ~good
        totals += counts
        row(name, counts[0], f"{right.sum() / max(possible.sum(), 1):.0%}", *counts[1:])
    row("all", totals[0], "", *totals[1:])


def _six_pixels_off(place, name, rng):
    homography = scenery.homography(place, name)
    angle = rng.uniform(0, 2 * np.pi)
    shift = 6 * np.array([np.cos(angle), np.sin(angle)])
    return {"guess": lambda points: homography(points) + shift}


def photographs():
    header("Photographs", "Result")
    *_, sure, sure_right = _scores([scenery.stereo(count) for count in (200, 300, 500)])
    row("stereo pair: pairs called 90% sure that are right", f"{sure_right.sum()} of {sure.sum()}")
    if not MAGSAC:
        return
    place = MAGSAC / "homography"
    cases = [(name, count) for name in scenery.names(place) for count in COUNTS]
    problems = [scenery.pair(place, *case) for case in cases]
    right, possible, reliable, *_ = _scores(problems)
    solved = (right >= 0.8 * possible) & (reliable == 1)
    row("80% of rows right, and reliable", f"{solved.sum()} of {len(cases)}")
    row("wrong yet reliable", reliable @ (2 * right < possible))

    rng = np.random.default_rng(0)
    failed = np.flatnonzero(~solved)
    guesses = [_six_pixels_off(place, cases[k][0], rng) for k in failed]
    right, possible, *_ = _scores([problems[k] for k in failed], guesses)
    row("rows right in the others, given a guess", f"{right.sum()} of {possible.sum()}")
    row("the same, as a mean over those pairs of photographs", f"{np.mean(right / possible):.0%}")


def hints():
    header("Given", "Rows right", "Reliable", "Rows right without it")
    tiles = [drawn(hard.small_overlap, seed) for seed in range(SEEDS)]
    controls = [drawn(hard.control_points, seed) for seed in range(SEEDS)]
    for name, problems, options in (
        ("a guess, for tiles that share 5%", tiles, [{"guess": each[3]} for each in tiles]),
        ("the family rigid, for four points among ten", controls, [{"family": "rigid"}] * SEEDS),
    ):
        problems = [each[:3] for each in problems]
        right, possible, reliable, *_ = _scores(problems, options)
        without = _scores(problems)[0]
        shares = right.sum() / possible.sum(), reliable.mean(), without.sum() / possible.sum()
        row(name, *(f"{share:.0%}" for share in shares))


if __name__ == "__main__":
    main(traps=traps, photographs=photographs, hints=hints)
