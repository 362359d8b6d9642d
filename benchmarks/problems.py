"""Problems for `match`, shared by the benchmarks and the tests."""

import numpy as np

import stls

OUTLIERS = {
    "in the cloud": lambda rng, Y, k: rng.standard_normal((k, Y.shape[1])),
    "in its box": lambda rng, Y, k: rng.uniform(Y.min(0), Y.max(0), (k, Y.shape[1])),
    "around it": lambda rng, Y, k: rng.uniform(-6, 6, (k, Y.shape[1])),
    "very far": lambda rng, Y, k: 1e4 * rng.standard_normal((k, Y.shape[1])),
}


def general(n, p, sigma, seed):
    """The paper's X under a random R of condition number 2."""
    return stls.simulate(n, p, sigma, R=stls.random_map(p, 2, seed + 10**6), seed=seed)


def untidy(kind, p, seed, n=300):
    """Y1, Y2 and the truth, with 15% of one set missing or 10% of each replaced by outliers."""
    problem, rng = general(n, p, 0.01, seed), np.random.default_rng([seed, 1])
    Y1, Y2, truth = problem.Y1, problem.Y2, problem.truth
    kept, k = int(0.85 * n), n // 10
    if kind == "missing from Y1":
        return Y1[:kept], Y2, np.where(truth < kept, truth, -1)
    if kind == "missing from Y2":
        return Y1, Y2[:kept], truth[:kept]
    for Y in (Y1, Y2):
        Y[:k] = OUTLIERS[kind](rng, Y, k)
    truth[(truth < k) | (np.arange(n) < k)] = -1
    return Y1, Y2, truth


def calibration_error(confidence, right):
    """The expected calibration error, over ten bins of equal width."""
    bins = np.minimum(10 * np.asarray(confidence), 9).astype(int)
    return np.abs(np.bincount(bins, np.subtract(confidence, right))).sum() / len(bins)


def embeddings(n, widths=(96, 128), shared=1.0, noise=0.5, seed=0):
    """Two models' vectors of n items each; the truth; and both models' vectors of 200 new items.

    Items come in topics of uneven size and tightness, and a third have a near-synonym.
    """
    rng, latent, apart = np.random.default_rng(seed), 80, round(n * (1 - shared))
    total = n + apart + 200
    topics = (rng.random(total) ** 2 * 60).astype(int)
    centres, tightness = rng.standard_normal((60, latent)), rng.uniform(0.5, 1.5, (60, 1))
    items = centres[topics] + tightness[topics] * rng.standard_normal((total, latent))
    items[: total // 6] = items[-(total // 6) :] + rng.normal(0, 0.7, (total // 6, latent))
    items = rng.permutation(items) / np.sqrt(np.arange(latent) + 3)
    A, B = (
        items @ np.linalg.qr(rng.standard_normal((max(p, latent),) * 2))[0][:latent, :p]
        for p in widths
    )
    A, B = ((Z + rng.normal(1, noise * Z.std(), Z.shape)).astype(np.float32) for Z in (A, B))
    rows = apart + rng.permutation(n)
    return A[:n], B[rows], np.where(rows < n, rows, -1), (A[-200:], B[-200:])
