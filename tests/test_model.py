import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stls

seeds, sizes, dimensions = st.integers(0, 10**6), st.integers(9, 40), st.integers(1, 4)


def test_the_example_of_section_3_2():
    X = np.repeat([[1, -1], [1, 1]], 5, axis=0)
    truth, swapped = np.arange(10), np.roll(np.arange(10), 5)
    assert stls.objective(X, X, swapped) == pytest.approx(0, abs=1e-20)
    assert stls.hamming_error(truth, swapped) == 1
    assert stls.quadratic_loss(X, truth, swapped) == 2
    assert stls.procrustes_loss(X, truth, swapped) == pytest.approx(0, abs=1e-20)


@given(seeds, sizes, dimensions)
def test_lemma_2_is_an_equality(seed, n, p):
    problem = stls.simulate(n, p, seed=seed)
    loss = stls.procrustes_loss(problem.X, np.arange(n), problem.truth)
    assert loss * n * p == pytest.approx(2 * stls.objective(problem.X, problem.X, problem.truth))


@given(seeds, sizes, dimensions, st.floats(0, 1), st.floats(0.001, 0.5))
def test_the_inequality_behind_the_tight_bound(seed, n, p, corruption, sigma):
    problem = stls.simulate(n, p, sigma, R=stls.random_map(p, 3, seed + 1), seed=seed)
    X, R, truth = problem.X, problem.R, problem.truth
    pairing = stls.corrupt(truth, corruption, seed)
    noise = np.linalg.norm([problem.Y2 - X[truth] @ R, problem.Y1 - X])
    m = min(1, np.linalg.svd(R)[1][-1])
    root = np.sqrt(stls.objective(problem.Y1, problem.Y2, pairing))
    assert stls.procrustes_loss(X, truth, pairing) <= 2 * (root + noise) ** 2 / (m**2 * n * p)


@pytest.mark.parametrize(
    ("bound", "value", "crossing"),
    [
        (stls.printed_bound, 5.72, 0.118),
        (stls.proved_bound, 18.9, 0.0215),
        (stls.tight_bound, 0.511, 0.396),
    ],
)
def test_bound_values(bound, value, crossing):
    def at(sigma):
        return bound(300, stls.rotation(), sigma**2 * np.eye(2))

    assert float(f"{at(0.2):.3g}") == value
    assert at(0.99 * crossing) < 2 < at(1.01 * crossing)


def test_only_the_printed_bound_changes_with_the_units():
    def change(bound):
        return bound(300, np.eye(2), 4 * np.eye(2), 60_000) / bound(
            300, np.eye(2), 0.04 * np.eye(2)
        )

    assert change(stls.proved_bound) == pytest.approx(1)
    assert change(stls.tight_bound) == pytest.approx(1)
    assert change(stls.printed_bound) > 5


def test_the_simulator_follows_the_model():
    covariance, R = np.array([[0.09, 0.03], [0.03, 0.04]]), np.array([[1, 2], [0, 3]])
    problem = stls.simulate(40_000, R=R, covariance=covariance, spread=[2, 1])
    np.testing.assert_allclose(problem.X.T @ problem.X / 40_000, np.diag([4, 1]), atol=1e-12)
    noise = np.hstack([problem.Y1 - problem.X, problem.Y2 - problem.X[problem.truth] @ R])
    np.testing.assert_allclose(np.cov(noise.T), np.kron(np.eye(2), covariance), atol=0.003)
    assert stls.hamming_error(problem.truth, np.arange(40_000)) > 0.99


def test_corruption_shuffles_only_the_first_entries():
    truth = stls.simulate(100).truth
    start = stls.corrupt(truth, 0.25)
    assert np.array_equal(start[25:], truth[25:])
    assert sorted(start[:25]) == sorted(truth[:25])
    assert np.mean(start[:25] != truth[:25]) > 0.7


def test_whitening():
    Y = np.random.default_rng(0).random((20, 3)) * [1, 10, 100]
    U, W = stls.whiten(Y)
    np.testing.assert_allclose(Y @ W, U, atol=1e-12)
    assert np.linalg.cond(U) == pytest.approx(1)
    with pytest.raises(ValueError, match="flat"):
        stls.whiten(Y[:, [0, 0]])
