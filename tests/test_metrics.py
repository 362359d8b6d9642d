from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import orthogonal_procrustes

import stls

seeds, sizes, dimensions = st.integers(0, 10**6), st.integers(9, 40), st.integers(1, 4)


@given(seeds, sizes, dimensions)
def test_procrustes_loss_agrees_with_scipy(seed, n, p):
    rng = np.random.default_rng(seed)
    X, truth, pairing = rng.random((n, p)), rng.permutation(n), rng.permutation(n)
    Q = orthogonal_procrustes(X[pairing], X[truth])[0]
    expected = np.sum((X[truth] - X[pairing] @ Q) ** 2) / np.sum(X**2)
    assert stls.procrustes_loss(X, truth, pairing) == pytest.approx(expected)


def test_objective_ratio_without_noise():
    problem = stls.simulate(20, sigma=0)
    assert stls.objective_ratio(problem.Y1, problem.Y2, problem.truth, problem.truth) == 1
    assert stls.objective_ratio(problem.Y1, problem.Y2, problem.truth, np.arange(20)) == np.inf


@given(seeds, st.integers(1, 4), st.integers(7, 8))
def test_unpaired_rows_score_as_the_mean_of_all_guesses(seed, unpaired, rows):
    rng = np.random.default_rng(seed)
    X, truth, pairing = rng.random((8, 2)), rng.permutation(8)[:rows], rng.permutation(8)[:rows]
    kept = pairing[unpaired:]
    guesses = [[*some, *kept] for some in permutations(np.setdiff1d(range(8), kept), unpaired)]
    right, found = np.tile(X[truth], (len(guesses), 1)), X[np.ravel(guesses)]
    pairing[:unpaired] = -1
    assert stls.quadratic_loss(X, truth, pairing) == pytest.approx(np.mean((right - found) ** 2))
    residual = right - found @ orthogonal_procrustes(found, right)[0]
    expected = np.sum(residual**2) / np.sum(right**2)
    assert stls.procrustes_loss(X, truth, pairing) == pytest.approx(expected)


def test_every_score_takes_an_answer_of_match():
    problem = stls.simulate(60, sigma=1e-3)
    Y2 = np.vstack([problem.Y2[:-3], [[40, 0], [0, 50], [30, 30]]])
    pairing = stls.match(problem.Y1, Y2).pairing
    assert list(pairing[-3:]) == [-1] * 3
    assert 0 < stls.procrustes_loss(problem.X, problem.truth, pairing) < 0.2
    assert stls.objective_ratio(problem.Y1, Y2, problem.truth, pairing) == 1
    assert stls.quadratic_loss(problem.X, [*problem.truth[:-3], -1, -1, -1], pairing) == 0


@pytest.mark.parametrize(
    ("pairing", "cause"),
    [
        ([0, 0, 1], "row 0 twice"),
        ([0, 1, 3], "not 3"),
        ([0, 1.5, 2], "not 1.5"),
        ([0, 1], "entries"),
    ],
)
def test_what_is_no_pairing_is_refused(pairing, cause):
    with pytest.raises(stls.InputError, match=cause):
        stls.procrustes_loss(np.eye(3), [0, 1, 2], pairing)
