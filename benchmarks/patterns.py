"""Point patterns for `match`, shared by the benchmarks and the tests.

Each takes a random generator, and gives Y1, Y2 and the truth, with -1 for a row with no partner.
"""

import numpy as np
from scipy.stats import qmc, special_ortho_group


def observed(rng, A, B, keep1=True, keep2=True, move=True):
    """Paired rows as a user gets them: some kept, shuffled, and B rotated, scaled and shifted."""
    rows1, rows2 = (
        rng.permutation(np.flatnonzero(np.ones(len(A), bool) & k)) for k in (keep1, keep2)
    )
    places = np.full(len(A), -1)
    places[rows1] = np.arange(len(rows1))
    if move:
        p = A.shape[1]
        B = rng.uniform(0.5, 2) * B @ special_ortho_group.rvs(p, random_state=rng) + rng.normal(
            0, 50, p
        )
    return A[rows1], B[rows2], places[rows2]


def noisy(rng, X, sigma):
    return X + sigma * rng.standard_normal((2, *X.shape))


def missing(rng, n, share):
    return rng.random((2, n)) >= share


def cut(rng, X, share=0.3):
    """What each set keeps when this share of the rows is cut from opposite sides."""
    along = X @ rng.standard_normal(X.shape[1])
    low, high = np.quantile(along, [share, 1 - share])
    return np.array([along <= high, along >= low])


def bent(rng, X, amount):
    """Moved by a few long waves, whose r.m.s. along each axis is `amount`."""
    p, unit = X.shape[1], (X - X.mean(axis=0)) / np.ptp(X, axis=0).max()
    waves = np.sin(unit @ rng.normal(0, 3, (p, 6)) + rng.uniform(0, 7, 6))
    return X + waves @ rng.normal(0, amount / np.sqrt(3), (6, p))


def rows_right(pairing, truth):
    return np.mean((pairing == truth)[truth >= 0])


def cells(rng, n=550, cropped=False, sigma=0.06):
    """Centres that keep apart, a quarter with no partner, noise 6% of the spacing, and a warp."""
    total = round(n / 0.8)
    X = qmc.PoissonDisk(2, radius=0.6 / np.sqrt(total), rng=rng).fill_space()
    X = rng.permutation(X)[:total] * np.sqrt(total)
    A, B = noisy(rng, X, sigma / np.sqrt(2))
    kind = rng.choice(3, len(X), p=[0.6, 0.2, 0.2])
    keep = np.array([kind != 1, kind != 2]) & (cut(rng, X) if cropped else True)
    return observed(rng, A, bent(rng, B, 0.25), *keep)


def field(rng, n=80, times=7, lost=0.03):
    """A square field, inside a catalogue of several times its area."""
    X = rng.random((n * times, 2)) * np.sqrt(times * n)
    corner = rng.random(2) * (np.sqrt(times) - 1) * np.sqrt(n)
    inside = ((corner < X) & (corner + np.sqrt(n) > X)).all(axis=1)
    keep = missing(rng, len(X), lost) & [inside, np.ones(len(X), bool)]
    return observed(rng, *noisy(rng, X, 0.01), *keep[:: rng.choice([1, -1])])


def tiles(rng, n=500, p=3, sigma=0.02):
    """Two tiles of one volume, which share 40% of it."""
    X = rng.random((round(n / 0.7), p)) * (n / 0.7) ** (1 / p)
    return observed(rng, *noisy(rng, X, sigma), *cut(rng, X))


def scattered(rng, n=80, lost=0.1):
    """A random field, with rows missing from each set."""
    X = rng.random((n, 2)) * np.sqrt(n)
    return observed(rng, *noisy(rng, X, 0.02), *missing(rng, n, lost))


def repeated(rng, n=1000, times=10, again=0):
    """Each row is copied, and `again` is the noise of each copy."""
    X = rng.random((n // times, 2)) * np.sqrt(n / times)
    both = np.repeat(noisy(rng, X, 0.02 - again), times, axis=1)
    return observed(rng, *both + again * rng.standard_normal(both.shape))


def outliers(rng, n=200, p=2, sigma=0.02):
    """40% of each set has no partner."""
    kind = rng.choice(3, round(1.4 * n), p=np.array([6, 4, 4]) / 14)
    X = rng.random((len(kind), p)) * n ** (1 / p)
    return observed(rng, *noisy(rng, X, sigma), kind != 1, kind != 2)


def dither(rng, n=200, shift=0.2):
    X = rng.random((round(n * (1 + shift)), 2)) * [1 + shift, 1]
    return observed(rng, *noisy(rng, X, 0.004 / np.sqrt(n)), X[:, 0] < 1, X[:, 0] > shift)


def skull(rng, n=40, sigma=0.02):
    """Landmarks in mirror pairs, and some on the plane between them."""
    half = rng.standard_normal((2 * n // 5, 3)) * [0.7, 1.3, 1]
    half[:, 0] = np.abs(half[:, 0]) + 0.15
    middle = rng.standard_normal((n - 2 * len(half), 3)) * [0, 1.3, 1]
    return observed(rng, *noisy(rng, np.vstack([half, half * [-1, 1, 1], middle]), sigma))


def outline(rng, n=120, sigma=1e-4, lost=0.1, warp=0):
    """A smooth closed curve, sampled evenly."""
    angles, waves = np.arange(n) * 2 * np.pi / n, np.arange(2, 6)
    radii = 1 + np.cos(np.outer(angles, waves) + rng.uniform(0, 7, 4)) @ (
        rng.uniform(0.05, 0.25, 4) / waves
    )
    A, B = noisy(rng, radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]), sigma)
    return observed(rng, A, bent(rng, B, warp), *missing(rng, n, lost))


def _lattice(rng, n, p, wider=0):
    """Square, or in the plane perhaps hexagonal."""
    side = round(n ** (1 / p))
    steps = np.indices((side + wider, *[side] * (p - 1))).reshape(p, -1).T
    if p == 2 and rng.random() < 0.3:
        return steps, steps * [1, np.sqrt(0.75)] + steps[:, 1:] % 2 * [0.5, 0]
    return steps, steps.astype(float)


def jittered_lattice(rng, n=1600, p=2, jitter=0.05):
    X = _lattice(rng, n, p)[1]
    return observed(rng, *noisy(rng, X + jitter * rng.standard_normal(X.shape), 0.005))


def drifting_lattice(rng, n=180, p=2):
    """A jittered lattice whose window moves by one column."""
    steps, X = _lattice(rng, n, p, wider=1)
    A, B = noisy(rng, X + 0.05 * rng.standard_normal(X.shape), 0.007)
    return observed(rng, A, B, steps[:, 0] < steps[:, 0].max(), steps[:, 0] > 0, rng.random() < 0.5)


def plate(rng, n=384, p=2):
    """A true lattice with different holes in each set: nothing tells its symmetries apart."""
    X = _lattice(rng, n, p)[1]
    return observed(rng, *noisy(rng, X, 0.02), *missing(rng, len(X), 0.1))


def hot_pixels(rng, n=60, defects=0.75):
    """Stars that move, and defects that do not. The truth pairs the stars."""
    A, B, truth = observed(
        rng, *noisy(rng, rng.random((n, 2)) - 0.5, 0.002 / np.sqrt(n)), move=False
    )
    B = B @ special_ortho_group.rvs(2, random_state=rng) + rng.normal(0, 0.05, 2)
    fixed = rng.random((round(defects * n), 2)) - 0.5
    return np.vstack([A, fixed]), np.vstack([B, fixed]), np.append(truth, np.full(len(fixed), -1))


def unrelated(rng, n=10, p=2):
    draw = rng.random if rng.random() < 0.5 else rng.standard_normal
    return draw((n, p)), draw((n, p)), np.full(n, -1)


def sheared(rng, n=300, condition=3, sigma=0.02):
    """Cut tiles under a map that stretches one direction."""
    A, B, truth = tiles(rng, n, 2, sigma)
    return A, B * [condition, 1] @ special_ortho_group.rvs(2, random_state=rng), truth


def deeper(rng, n=150, share=0.4):
    """A field that holds only some of the stars that the catalogue has there."""
    X = rng.random((round(3 * n / share), 2)) * [3, 1]
    return observed(
        rng, *noisy(rng, X, 0.01 / np.sqrt(n)), True, (X[:, 0] < 1) & (rng.random(len(X)) < share)
    )


def symmetric(rng, n=60, p=2, order=4, sigma=0.01, lost=0.05):
    """A random motif, repeated about an axis. Only a mirror repeats it if the order is 1."""
    motif, turn = rng.standard_normal((n // max(order, 2), p)), np.eye(p)
    angle = 2 * np.pi / order
    turn[:2, :2] = [
        [np.cos(angle), np.sin(angle)],
        [-np.sin(angle), np.cos(angle) if order > 1 else -1],
    ]
    X = np.vstack([motif @ np.linalg.matrix_power(turn, k) for k in range(max(order, 2))])
    return observed(rng, *noisy(rng, X, sigma), *missing(rng, len(X), lost))
