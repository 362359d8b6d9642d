"""Seeded problems for `match`. Each is Y1, Y2, the truth, and perhaps a dict of options."""

import numpy as np
import patterns
import problems

import stls
from stls.matching.points.initializers.exhaustive import Exhaustive


def model(rng, n, p, sigma):
    """The paper's model."""
    problem = problems.general(n, p, sigma, int(rng.integers(10**5)))
    return problem.Y1, problem.Y2, problem.truth


def untidy(rng, kind, p, n):
    return problems.untidy(kind, p, int(rng.integers(10**5)), n)


def embeddings(rng, n, **options):
    return problems.embeddings(n, seed=int(rng.integers(10**5)), **options)


def copies(rng, X, sigma, condition=2, lost=0, p2=None):
    """Noisy copies of X, the second under a random linear map."""
    p = X.shape[1]
    R = stls.random_map(p, condition, rng) if p2 is None else rng.standard_normal((p, p2))
    A = X + sigma * rng.standard_normal(X.shape)
    B = X @ R + 3 + sigma * rng.standard_normal((len(X), R.shape[1]))
    return patterns.observed(rng, A, B, *patterns.missing(rng, len(X), lost), move=False)


def in_place(rng, X, sigma, lost=0):
    """Noisy copies of X that did not move."""
    keep = patterns.missing(rng, len(X), lost)
    return patterns.observed(rng, *patterns.noisy(rng, X, sigma), *keep, move=False)


def apart(Y1, Y2):
    """Sets with no pairs."""
    return Y1, Y2, np.full(len(Y2), -1)


def clusters(rng, n, p, count=3, distance=5):
    """The same centres on every call."""
    centres = distance * np.random.default_rng(0).standard_normal((count, p)) / np.sqrt(2)
    return centres[rng.integers(count, size=n)] + rng.standard_normal((n, p))


def both_ways(X):
    """A set that is its own opposite."""
    return np.vstack([X, -X])


def warped(rng, n, amount, lost=0.3, p=2):
    X = rng.random((n, p)) * n ** (1 / p)
    A, B = patterns.noisy(rng, X, 0.02)
    B = patterns.bent(rng, B, amount)
    return patterns.observed(rng, A, B, *patterns.missing(rng, n, lost))


def perspective(rng, n, strength=0.25, sigma=0.001):
    X = rng.random((n, 2))
    B = X / (1 + strength * X.sum(axis=1, keepdims=True)) + rng.normal(0, sigma, X.shape)
    return patterns.observed(rng, X, B, *patterns.cut(rng, X, 0.1))


def heavy(rng, n, p, sigma, lost=0):
    """Noise with heavy tails."""
    X = rng.random((n, p)) * n ** (1 / p)
    B = X + sigma * rng.standard_normal((n, p)) / np.sqrt(rng.chisquare(2, (n, 1)) / 2)
    return patterns.observed(rng, X, B, *patterns.missing(rng, n, lost))


def given(problem, **options):
    return *problem[:3], options


def not_exhaustive(problem):
    """A handful of rows, which must not get the starts that larger sets would lack."""
    starts = [each for each in stls.matching.STARTS if not isinstance(each, Exhaustive)]
    return given(problem, starts=starts)


def known(problem, count, wrong=0, **options):
    """With some known pairs, of which the first few are wrong."""
    Y1, Y2, truth = problem[:3]
    rows = np.flatnonzero(truth >= 0)
    partners = truth[rows[:count]]
    partners[:wrong] = truth[rows[::-1][:wrong]]
    return Y1, Y2, truth, {"known": np.column_stack([partners, rows[:count]]), **options}


def changed(problem, first=lambda Y: Y, second=lambda Y: Y):
    """With each set passed through a function, which may append rows."""
    Y1, Y2, truth = problem[:3]
    Y1 = first(Y1)
    Y2 = second(Y2)
    return Y1, Y2, np.append(truth, np.full(len(Y2) - len(truth), -1))


def padded(problem, count, far=0):
    """With more rows in each set: zeros, or far outliers."""
    rng = np.random.default_rng(0)

    def pad(Y):
        return np.vstack([Y, far * rng.standard_normal((count, Y.shape[1]))])

    return changed(problem, pad, pad)


def nasty(rng, p):
    """A few rows with repeats, zeros and wildly mixed sizes."""
    shape = rng.integers(3, 16), p
    odd = rng.choice([0, 1, 1e6, -1e-7, 1e-45, rng.standard_cauchy()], shape)
    return np.where(rng.random(shape) < rng.random(), odd, rng.choice([0, 3e-11, 1, 999_999]))
