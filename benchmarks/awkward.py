"""Inputs that trouble assignment solvers. The benchmarks and the tests share them."""

import numpy as np


def cases(n, p, seed=0):
    """Pairs of n x p sets, by name."""
    rng = np.random.default_rng(seed)
    centres = rng.standard_normal((3, p))

    def normal():
        return rng.standard_normal((n, p))

    def clusters(weights, width):
        return centres[rng.choice(3, n, p=weights)] + width * normal()

    base, apart = normal(), 1e8 * centres[np.arange(n) % 3]
    stretch = np.logspace(0, -4, p)
    return {
        "normal": (normal(), normal()),
        "close partners": (base, rng.permutation(base) + 1e-3 * normal()),
        "identical": (base, rng.permutation(base)),
        "binary": tuple(rng.integers(0, 2, (2, n, p))),
        "small grid": tuple(rng.integers(0, 5, (2, n, p))),
        "large grid": tuple(rng.integers(0, 50, (2, n, p))),
        "repeated rows in A": (rng.integers(0, 3, (n, p)), normal()),
        "repeated rows in B": (normal(), rng.integers(0, 3, (n, p))),
        "half at one point": tuple(normal() * (rng.random((n, 1)) < 0.5) + k for k in (0, 1)),
        "one point": (np.ones((n, p)), normal()),
        "unequal clusters": (clusters([0.7, 0.2, 0.1], 0.1), clusters([0.1, 0.3, 0.6], 0.1)),
        "tight clusters": (clusters([0.7, 0.2, 0.1], 1e-6), clusters([0.1, 0.3, 0.6], 1e-6)),
        "clusters 1e8 apart": (apart + normal(), apart + normal()),
        "heavy tails": tuple(rng.standard_cauchy((2, n, p))),
        "heavy against light": (rng.standard_cauchy((n, p)), normal()),
        "far apart": (normal(), normal() + 1e4),
        "crossed needles": (normal() * stretch, normal() * stretch[::-1]),
        "line against cloud": (np.outer(normal()[:, 0], np.ones(p)), normal()),
        "tiny": (1e-120 * normal(), 1e-120 * normal()),
        "huge": (1e120 * normal(), 1e120 * normal()),
        "tiny against huge": (1e-3 * normal(), 1e3 * normal()),
    }
