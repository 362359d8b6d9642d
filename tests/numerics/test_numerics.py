from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from stls.numerics import neighbours
from stls.numerics.auction import auction
from stls.numerics.coupling import couple
from stls.numerics.linalg import cholesky_whitener
from stls.numerics.noise import Noise
from stls.numerics.symmetry import self_pairing

seeds = st.integers(0, 9999)


def enumerated(weights):
    """The probability of each pair and the log of the total, over all partial pairings."""
    (m, n), sums, total = weights.shape, np.zeros(weights.shape), 0
    for choice in product(range(-1, n), repeat=m):
        rows = [j for j in range(m) if choice[j] >= 0]
        columns = [choice[j] for j in rows]
        if len(set(columns)) == len(columns):
            sums[rows, columns] += (weight := weights[rows, columns].prod())
            total += weight
    return sums / total, np.log(total)


@given(
    seeds, st.sampled_from([(1, 4), (4, 1)]), st.sampled_from([2, 10]), st.sampled_from([4, np.inf])
)
def test_belief_propagation_is_exact_without_loops(seed, shape, p, degrees):
    rng = np.random.default_rng(seed)
    A, B = (np.sort(rng.random((n, p)), axis=0) for n in shape)
    bonus, widths = rng.uniform(0, 8, len(B)), rng.uniform(1, 2, len(A))
    noise = Noise.of(np.eye(p), degrees)
    weights = np.exp(bonus + noise.log_density(B - A[:, None], widths[:, None]) - noise.log_peak)
    found, (chances, log_total) = couple(A, widths, B, bonus, float(degrees)), enumerated(weights)
    np.testing.assert_allclose(found.coupling.probabilities, chances.ravel(), atol=0.02)
    assert found.log_total == pytest.approx(log_total, abs=0.05)


@pytest.mark.parametrize("n", [200, 240])
def test_rows_and_columns_agree_in_a_crowd(n):
    rng = np.random.default_rng(0)
    A, B = 3 * rng.random((200, 1)), np.sort(3 * rng.random((n, 1)), axis=0)
    found = couple(A, np.ones(200), B, np.zeros(n), np.inf)
    assert found.coupling.probabilities.sum() == pytest.approx(np.sum(1 - found.unpaired), abs=1)
    assert np.bincount(found.coupling.columns, found.coupling.probabilities).max() < 1.02


@given(seeds, st.integers(1, 5), st.floats(4, 50))
def test_the_noise_is_scipys_t(seed, p, degrees):
    rng = np.random.default_rng(seed)
    covariance, residuals = np.cov(rng.random((p, 20))).reshape(p, p), rng.standard_normal((5, p))
    expected = stats.multivariate_t(shape=3 * covariance, df=degrees).logpdf(residuals)
    found = Noise.of(covariance, degrees).log_density(residuals, np.full(5, 3.0))
    np.testing.assert_allclose(found, expected)


@given(seeds, st.integers(1, 100))
def test_the_whitener_is_numpys_inverse_root(seed, n):
    S = np.cov(np.random.default_rng(seed).random((n, 3 * n))).reshape(n, n)
    W, log_determinant = cholesky_whitener(S)
    np.testing.assert_allclose(W, np.linalg.inv(np.linalg.cholesky(S)).T, atol=1e-9)
    assert log_determinant == pytest.approx(np.linalg.slogdet(S)[1])


@given(seeds, st.sampled_from([1, 7, 64, 3000]), st.sampled_from([1, 2, 9]), st.integers(1, 9))
def test_nearest_rows_agree_with_sorting(seed, n, p, k):
    rng = np.random.default_rng(seed)
    A, B = rng.random((5, p)), rng.random((n, p))
    (rows, squares), table = neighbours.nearest(A, B, k), cdist(A, B, "sqeuclidean")
    assert np.array_equal(rows, np.argsort(table)[:, :k])
    np.testing.assert_allclose(squares, np.sort(table)[:, :k])


@pytest.mark.parametrize("seed", range(5))
def test_the_auction_is_near_scipys_optimum(seed):
    gains = np.random.default_rng(seed).normal(0, 3, (30, 25))
    found = auction(np.tile(np.arange(25), (30, 1)), gains, 25)
    best = np.maximum(gains, 0)[linear_sum_assignment(np.maximum(gains, 0), maximize=True)].sum()
    assert len(set(found[found >= 0])) == np.sum(found >= 0)
    assert gains[found >= 0, found[found >= 0]].sum() > 0.98 * best


def test_a_set_pairs_with_itself_only_if_it_is_symmetric():
    rows = np.random.default_rng(0).standard_normal((200, 100))
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    assert self_pairing(rows) is None
    assert self_pairing(np.vstack([rows, -rows])).tolist() == [*range(200, 400), *range(200)]
