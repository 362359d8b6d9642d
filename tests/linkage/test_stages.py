from itertools import permutations
from math import comb, factorial

import linked
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

import stls
from stls.linkage import corners, diagnostics, links, sampler
from stls.linkage.blocks import Blocks
from stls.linkage.design import design_of
from stls.linkage.estimate import Estimate
from stls.linkage.inputs import linked as checked
from stls.linkage.moments import moment_estimate
from stls.linkage.ranks import rank_square


def table(X, Y, blocks=None, clusters=None):
    return checked(design_of(X, Y, blocks=blocks, wrong=None, clusters=clusters), None, "gaussian")


@pytest.mark.parametrize("loose", [0.3, 1])
def test_sweeps_draw_from_the_posterior_that_enumeration_gives(loose):
    X, Y = np.random.default_rng(0).standard_normal((2, 4, 1))
    exact = {}
    for pairing in permutations(range(4)):
        k = np.count_nonzero(pairing - np.arange(4))
        ways = (
            comb(4 - k, s - k) * loose**s * (1 - loose) ** (4 - s) / factorial(s)
            for s in range(k, 5)
        )
        exact[pairing] = sum(ways) * np.exp(-np.sum((Y - X[list(pairing)]) ** 2) / 2)
    rng = np.random.default_rng(0)
    state = sampler.first_state(X, Y, np.zeros(4, int), np.ones(4, bool), rng)
    counts = dict.fromkeys(exact, 0)
    log_odds = min(special.logit(loose), sampler.CERTAIN)
    sampler.seed_sweeps(np.int64(0))
    for _ in range(20_000):
        sampler.sweep(X, Y, np.inf, float(log_odds), state)
        counts[tuple(state[0])] += 1
    shares = np.array([*exact.values()]) / sum(exact.values())
    assert np.array([*counts.values()]) / 20_000 == pytest.approx(shares, abs=0.012)


def test_block_means_give_lahiri_and_larsens_estimate():
    X, Y, *_, options = linked.simulated(0, wrong=1, blocks=True)
    data = table(X, Y, options["blocks"])
    ours = data.x.forward @ moment_estimate(data, 1 - 1 / data.blocks.row_sizes).coef[:-1]
    assert ours == pytest.approx(linked.lahiri_larsen(X, Y, options["blocks"])[0])


def test_the_share_of_wrong_links_that_loose_rows_give():
    file = linked.simulated(0, n=20_000, wrong=0.4, blocks=True)
    wrong = np.mean(file.truth != np.arange(20_000))
    assert Blocks(file.options["blocks"]).loose_share(wrong) == pytest.approx(0.4, abs=0.01)


@given(st.integers(0, 999), st.integers(1, 4))
def test_the_equations_undo_the_mean_of_all_shuffles_whatever_the_relation(seed, n_blocks):
    rng = np.random.default_rng(seed)
    blocks = np.arange(48) % n_blocks
    X = rng.standard_normal((48, 2)) + blocks[:, None]
    Y = np.exp(X[:, :1]) - 3 * blocks[:, None] * X[:, 1:]
    others = (blocks[:, None] == blocks) & ~np.eye(48, dtype=bool)
    mean_as_linked = 0.6 * Y + 0.4 * others @ Y / others.sum(axis=1, keepdims=True)
    data = table(X, mean_as_linked, blocks)
    ours = data.x.forward @ moment_estimate(data, np.full(48, 0.4)).coef[:-1]
    np.testing.assert_allclose(ours, linked.least_squares(X, Y)[0], atol=1e-9)


@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_with_no_wrong_link_a_glm_maximises_the_likelihood(family):
    X, Y, truth, *_ = linked.scored(0, family, "share", n=300)
    X = X[truth]

    def loss(coef):
        linear = coef[0] + X @ coef[1:]
        law = stats.poisson(np.exp(linear))
        if family == "binomial":
            law = stats.bernoulli(special.expit(linear))
        return -law.logpmf(Y[:, 0]).sum()

    fit = stls.regress(X, Y, wrong=0, family=family)
    np.testing.assert_allclose(fit.table()["estimate"], optimize.minimize(loss, [0] * 4).x, 1e-4)


def test_cluster_robust_errors_are_near_the_jackknifes():
    rng = np.random.default_rng(0)
    clusters = np.arange(400) // 10
    X = rng.standard_normal((400, 2)) + rng.standard_normal((40, 2))[clusters]
    Y = X[:, :1] + rng.standard_normal((40, 1))[clusters] + rng.standard_normal((400, 1))
    without = [linked.least_squares(X[clusters != k], Y[clusters != k])[0] for k in range(40)]
    jackknife = np.sqrt(np.sum((without - linked.least_squares(X, Y)[0]) ** 2, axis=0))
    fit = stls.regress(X, Y, wrong=0, clusters=clusters)
    np.testing.assert_allclose(fit.stderr, jackknife, rtol=0.03)


@pytest.mark.parametrize("blocks", [None, np.arange(600) // 3])
def test_unrelated_rows_are_uniform_on_the_square_whatever_their_ties(blocks):
    rng = np.random.default_rng(0)
    X = rng.poisson(1, (600, 30))
    u, v = rank_square(table(X, np.maximum(rng.standard_normal(600), 0), blocks), rng)
    counts = np.histogram2d(u, v, 4, [[0, 1]] * 2)[0]
    assert stats.chisquare(counts.ravel()).pvalue > 0.01


def test_the_corners_bound_the_share_when_nothing_leaks_into_them():
    bounds = []
    for seed in range(40):
        data = table(*linked.simulated(seed, n=2000, noise=0.05)[:2])
        square = rank_square(data, np.random.default_rng(seed))
        bounds.append(corners.Corners(data, square).upper_bound(0.95))
    assert np.mean(np.array(bounds) >= 0.3) >= 0.8
    assert max(bounds) < 0.4


def test_the_leak_of_the_copula_agrees_with_simulation():
    correlation = corners._CORRELATIONS[30]
    law = stats.multivariate_t(shape=[[1, correlation], [correlation, 1]], df=4, seed=0)
    u, v = stats.t.cdf(law.rvs(200_000), 4).T
    simulated = np.mean((u - v)[:, None] > 1 - corners._SIDES, axis=0)
    np.testing.assert_allclose(corners._leaks(4)[:, 30], simulated, rtol=0.05, atol=2e-4)


def test_an_estimate_agrees_with_any_point_between_the_anchors():
    def at(value):
        return Estimate(np.full((3, 1), value), 1e-4 * np.eye(3)[None], 100)

    assert diagnostics.agrees(at(1.5), [at(1), at(2)])
    assert not diagnostics.agrees(at(2.1), [at(1), at(2)])


def test_the_test_of_fit_sees_curves_and_uneven_noise_but_not_chance():
    x, noise = np.random.default_rng(0).standard_normal((2, 2000, 1))
    residuals = (noise, noise + (x**2 - 1) / 5, noise * np.exp(x / 5))
    verdicts = [diagnostics.model_fits(x, special.ndtr(each)) for each in residuals]
    assert verdicts == [True, False, False]


def test_corrected_links_are_the_commonest_and_rated_by_other_draws():
    drawn = np.array([[1, 0, 2]] * 3 + [[1, 0, 2], [0, 1, 2]] * 3, np.int32)
    pairing, confidence, _ = links.corrected(drawn, np.zeros(3, int))
    assert (pairing.tolist(), confidence.tolist()) == ([1, 0, 2], [0.5, 0.5, 1])
