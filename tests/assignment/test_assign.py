import signal
import time
import tracemalloc

import awkward
import numpy as np
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import stls
from stls.assignment import MAX_DENSE_ROWS, scan, solve, sparse, tree


def cost(A, B, pairing):
    assert np.array_equal(np.sort(pairing), np.arange(len(A)))
    return np.sum((A - B[pairing]) ** 2.0)


def assert_optimal(A, B, pairing):
    assert cost(A, B, pairing) <= cost(A, B, plain.assign(A, B)) * (1 + 1e-11)


@st.composite
def tied_sets(draw):
    shape = draw(st.integers(1, 60)), draw(st.integers(1, 14))
    return draw(arrays(float, (2, *shape), elements=st.integers(-3, 3), fill=st.nothing()))


@given(tied_sets())
def test_as_good_as_scipy_with_ties(sets):
    assert_optimal(*sets, stls.assign(*sets))


@pytest.mark.parametrize("use_tree", [False, True])
@pytest.mark.parametrize("name", awkward.cases(3, 2))
@pytest.mark.parametrize(("n", "p"), [(7, 2), (33, 2), (130, 3), (257, 8)])
def test_sparse_methods_on_awkward_inputs(monkeypatch, use_tree, name, n, p):
    monkeypatch.setattr("stls.assignment.MAX_DENSE_ROWS", 0)
    monkeypatch.setattr("stls.assignment._MAX_WARM_DENSE_ROWS", 0)
    monkeypatch.setattr(sparse, "_suits_tree", lambda A: use_tree)
    A, B = awkward.cases(n, p, seed=n)[name]
    assert_optimal(A, B, stls.assign(A, B))


@pytest.mark.parametrize("p", [1, 2, 6, 7, 8, 9])
def test_dense_method_on_awkward_inputs(p):
    for A, B in awkward.cases(90, p).values():
        assert_optimal(A, B, stls.assign(A, B))


@pytest.mark.parametrize(
    ("n", "p"), [(MAX_DENSE_ROWS, 2), (MAX_DENSE_ROWS + 1, 2), (701, 40), (1150, 2), (1250, 2)]
)
def test_both_sides_of_each_switch(n, p):
    cases = awkward.cases(n, p, seed=1)
    for name in ("normal", "large grid", "clusters 1e8 apart"):
        assert_optimal(*cases[name], stls.assign(*cases[name]))


@pytest.mark.parametrize("n", [50, 1100, 1101])
@pytest.mark.parametrize("size", [0.01, 100])
def test_any_starting_duals_give_the_optimum(n, size):
    rng = np.random.default_rng(n)
    A, B = rng.standard_normal((2, n, 2))
    assert_optimal(A, B, solve(A, B, size * rng.standard_normal(n))[0])


@given(st.integers(0, 99), st.sampled_from([1e-300, 1e-9, 1e9, 1e300]), st.integers(-1000, 1000))
def test_scale_and_shift_of_one_set_change_nothing(seed, scale, shift):
    A, B = np.random.default_rng(seed).standard_normal((2, 40, 3))
    assert np.array_equal(stls.assign(A, (B + shift) * scale), plain.assign(A, B))


def test_one_wild_pair_does_not_blur_the_rest():
    A, B = np.random.default_rng(0).standard_normal((2, 200, 2))
    A[0] = B[7] = 1e17
    assert np.array_equal(stls.assign(A, B), plain.assign(A, B))


@pytest.mark.parametrize("method", [tree, scan])
@given(seed=st.integers(0, 999), n=st.integers(1, 200), p=st.integers(1, 9), k=st.integers(1, 20))
def test_best_columns_agree_with_sorting(method, seed, n, p, k):
    rng = np.random.default_rng(seed)
    A, B, duals = rng.standard_cauchy((9, p)), rng.standard_cauchy((n, p)), rng.standard_cauchy(n)
    _, values = method.best_columns(A, B, duals, k, np.full(9, np.inf))
    expected = np.sort(plain.distances(A, B) - duals)[:, :k]
    np.testing.assert_allclose(values[:, :n], expected, rtol=1e-10, atol=1e-10)


def test_duals_prove_a_large_answer_in_linear_memory():
    problem = stls.simulate(12_000)
    A, B = problem.Y2, problem.Y1
    sparse.solve(A[:3000], B[:3000], None, insist=False)  # compiles
    tracemalloc.start()
    pairing, duals = sparse.solve(A, B, None, insist=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000 * len(A)
    least = [(plain.distances(rows, B) - duals).min(axis=1).sum() for rows in np.split(A, 24)]
    assert cost(A, B, pairing) == pytest.approx(sum(least) + duals.sum(), rel=1e-10)


def test_a_signal_is_handled_inside_a_long_solve():
    problem, handled = stls.simulate(60_000), []
    stls.assign(problem.Y2[:3000], problem.Y1[:3000])
    previous = signal.signal(signal.SIGALRM, lambda *_: handled.append(time.monotonic()))
    signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
    try:
        stls.assign(problem.Y2, problem.Y1)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert np.diff(handled).max() < (handled[-1] - handled[0]) / 3
