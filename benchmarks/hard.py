"""Simulated problems on which a wrong map looks good. Each gives Y1, Y2 and the truth."""

import numpy as np
from patterns import bent, missing, noisy, observed, symmetric
from scipy.stats import special_ortho_group


def edges(rng, n=300):
    """Unrelated scenes. Each has scattered rows, and others that crowd along a few lines."""

    def scene():
        lines = []
        for _ in range(rng.integers(1, 4)):
            start, end = rng.random((2, 2))
            along = rng.random((rng.integers(n // 10, n // 4), 1))
            width = 10 ** rng.uniform(-3.5, -2)
            lines.append(start + along * (end - start) + rng.normal(0, width, (len(along), 2)))
        crowded = np.vstack(lines)
        return np.vstack([crowded, rng.random((n - len(crowded), 2))])

    return scene(), scene(), np.full(n, -1)


def clumps(rng, n=300):
    """Unrelated scenes, each with a few dense clumps."""

    def scene():
        centres = rng.random((4, 2))[rng.integers(4, size=n // 2)]
        crowded = centres + rng.normal(0, 10 ** rng.uniform(-2.5, -1.3), centres.shape)
        return np.vstack([crowded, rng.random((n - n // 2, 2))])

    return scene(), scene(), np.full(n, -1)


def layers(rng, n=1500, planes=6):
    """Cells of a volume, and those that a few planes cut, each put at its plane's depth."""
    X = rng.random((n, 3)) * [500, 500, 200]
    depths = np.linspace(20, 180, planes)
    nearest = depths[np.abs(X[:, 2:] - depths).argmin(axis=1)]
    A, B = noisy(rng, X, 1)
    A[:, 2] = nearest
    return observed(rng, A, B, np.abs(X[:, 2] - nearest) < 3.5, rng.random(n) > 0.1)


def strong_perspective(rng, n=100):
    """Corners in whole pixels, 30% of them missing, under a homography that halves the scale."""
    X = rng.random((round(n / 0.7), 2)) * 500
    tilt = rng.uniform(0.5, 1.5) / 500 * rng.dirichlet([1, 1])
    A, B = noisy(rng, X, 0.5)
    return observed(
        rng, A.round(), (B / (1 + B @ tilt)[:, None]).round(), *missing(rng, len(X), 0.3)
    )


def strong_warp(rng, n=150):
    """An elongated cloud in 3-D, bent by over its spacing and with noise of a quarter of that."""
    X = rng.random((n, 3)) * [3, 1, 1] * (n / 3) ** (1 / 3)
    A, B = noisy(rng, X, 0.17)
    return observed(rng, A, bent(rng, B, 1.2), *missing(rng, n, 0.15))


def exact_grid(rng, n=72, p=2):
    """A grid with no noise, and its image under one of its own symmetries and a shift."""
    side = round(n ** (1 / p))
    X = np.indices((side + 1, *[side] * (p - 1))).reshape(p, -1).T.astype(float)
    return observed(rng, X, (X * [-1, -1, *[1] * (p - 2)]) + 3, move=False)


def exact_symmetry(rng, n=60, p=2, order=1):
    """A symmetric shape with no noise, and its image under that symmetry and a shift."""
    A = symmetric(rng, n, p, order, sigma=0, lost=0)[0] @ special_ortho_group.rvs(
        p, random_state=rng
    )
    # The rows are the same, so the map that seems simplest is the wrong one.
    return A, rng.permutation(A) + 3, np.full(len(A), -1)


def two_skulls(rng, n=40, noise=0.01, asymmetry=0.05):
    """Landmarks of two individuals, each nearly symmetric in its own way."""
    half = rng.standard_normal((2 * n // 5, 3)) * [0.7, 1.3, 1]
    half[:, 0] = np.abs(half[:, 0]) + 0.15
    middle = rng.standard_normal((n - 2 * len(half), 3)) * [0, 1.3, 1]
    shapes = []
    for _ in range(2):
        own = half + rng.normal(0, noise, half.shape)
        whole = np.vstack([own, own * [-1, 1, 1], middle])
        shapes.append(bent(rng, whole, asymmetry) + rng.normal(0, noise / 2, whole.shape))
    return observed(rng, *shapes)


def small_overlap(rng, n=400, p=3, share=0.05):
    """Two tiles that share this much of their width, and a stage position that is a little off."""
    sides = np.array([1000, 1000, 200][:p])
    X = rng.random((round(n * (2 - share)), p)) * sides * [2 - share, *[1] * (p - 1)]
    shift = np.eye(p)[0] * 1000 * (1 - share)
    A, B = noisy(rng, X, 0.5)
    problem = observed(rng, A, B - shift, X[:, 0] < 1000, X[:, 0] > shift[0], move=False)
    stage = shift + rng.normal(0, 8, p)
    return *problem, lambda points: points - stage


def control_points(rng, n=10, found=4, p=2):
    """A few of the surveyed points, after a rigid motion."""
    X = rng.random((n, p)) * 100
    A, B = noisy(rng, X, 0.05)
    B = B @ special_ortho_group.rvs(p, random_state=rng) + rng.normal(0, 100, p)
    return observed(rng, A, B, True, np.arange(n) < found, move=False)
