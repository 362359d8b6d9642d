import numpy as np
import pytest
from scipy import stats

import stls
from stls.experiments import models


def noise(problem):
    """E1 and E2, in the order of X."""
    return problem.Y1 - problem.X, (problem.Y2 - problem.X[problem.truth] @ problem.R)[
        np.argsort(problem.truth)
    ]


def test_the_papers_model_is_simulate():
    assert np.array_equal(models.paper(30, 3, 0.1, 5).Y2, stls.simulate(30, 3, 0.1, seed=5).Y2)


@pytest.mark.parametrize("name", ["heavy_tails", "heteroscedastic", "correlated", "dependent"])
def test_a_variant_keeps_x_the_truth_and_the_variance(name):
    options = {"df": 8} if name == "heavy_tails" else {}
    plain, problem = (
        models.paper(20_000, 2, 0.3, 1),
        getattr(models, name)(20_000, 2, 0.3, 1, **options),
    )
    assert np.array_equal(plain.X, problem.X)
    assert np.array_equal(plain.truth, problem.truth)
    assert np.std(noise(problem), axis=(1, 2)) == pytest.approx([0.3, 0.3], rel=0.05)


def test_heavy_tails_are_students():
    E = noise(models.heavy_tails(5000, 2, 1, 0, df=3))[1][:, 0]
    assert stats.kstest(E * np.sqrt(3), "t", (3,)).pvalue > 0.01
    assert stats.kstest(E, "norm").pvalue < 1e-6


def test_heteroscedastic_noise_grows_outwards():
    problem = models.heteroscedastic(40_000, 2, 1, 0, ratio=16)
    E = noise(problem)[0][np.argsort(np.linalg.norm(problem.X, axis=1))]
    assert E[20_000:].var() / E[:20_000].var() == pytest.approx(4, rel=0.05)


def test_correlated_errors():
    problem = models.correlated(10_000, 2, 1, 0, rho=0.7)
    E1, E2 = noise(problem)
    np.testing.assert_allclose((E1 @ problem.R).T @ E2 / 10_000, 0.7 * np.eye(2), atol=0.04)


def test_dependent_errors():
    problem = models.dependent(20_000, 2, 1, 0, rho=0.6)
    E1, E2 = (E[np.argsort(problem.X[:, 0]), 1] for E in noise(problem))
    lagged = [
        np.corrcoef(a[k:], b[:-k])[0, 1] for a, b, k in ((E1, E1, 1), (E2, E2, 2), (E1, E2, 1))
    ]
    assert lagged == pytest.approx([0.6, 0.36, 0], abs=0.03)


def test_the_noise_of_graphs_falls_as_the_root_of_n():
    small, large = (np.std(noise(models.graphs(n, 2, 0, 0))) for n in (200, 800))
    assert small / large == pytest.approx(2, rel=0.15)
    same = models.graphs(100, 2, 0, 0, rho=1)
    np.testing.assert_allclose(same.Y2, same.Y1[same.truth] @ same.R, atol=1e-9)


def test_sparse_and_blockwise_truths():
    sparse, blocks = (
        models.paper(400, 2, 0.1, 0, moved=0.1),
        models.correlated(400, 2, 0.1, 0, blocks=8),
    )
    assert 35 <= np.sum(sparse.truth != np.arange(400)) <= 40
    assert np.array_equal(blocks.truth // 50, np.arange(400) // 50)
    assert np.mean(blocks.truth != np.arange(400)) > 0.9
    for problem in (sparse, blocks):
        assert sorted(problem.truth) == list(range(400))
        assert np.std(noise(problem)) == pytest.approx(0.1, rel=0.1)
