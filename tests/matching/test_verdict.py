"""Problems on which a wrong map looks good."""

from functools import partial

import hard
import numpy as np
import patterns
import pytest
import scenes
from scipy.stats import fisher_exact, special_ortho_group
from scores import matched, misfit, rows_right

import stls
from stls import Verdict
from stls.matching.points import both_ways, em, evenness


def generator(seed=0):
    return np.random.default_rng(seed)


def test_a_map_that_collapses_loses_its_evidence(monkeypatch):
    evidences = []

    def spy(candidate):
        judged = both_ways.in_both_directions(candidate)
        if not candidate.sets.by_shape:
            evidences.append((candidate.evidence, judged.evidence))
        return judged

    monkeypatch.setattr(em, "in_both_directions", spy)
    assert not any(matched(hard.edges(generator(seed))).reliable for seed in (2, 11))
    one_way, both = np.max(evidences, axis=0)
    assert both < 20 < 60 < one_way


@pytest.mark.parametrize(
    "pattern",
    [
        hard.exact_grid,
        partial(hard.exact_grid, p=3),
        hard.exact_symmetry,
        partial(hard.exact_symmetry, p=8),
        hard.two_skulls,
    ],
)
def test_a_symmetry_is_ambiguous_however_simple_one_of_its_maps_is(pattern):
    assert all(matched(pattern(generator(seed))).verdict.ambiguous for seed in range(3))


@pytest.mark.parametrize("seed", [13, 18])
def test_a_skull_that_fits_only_by_bending_is_still_a_rival(seed):
    assert matched(hard.two_skulls(generator(seed))).verdict.ambiguous


def test_naming_the_family_settles_an_exact_grid():
    grid = np.indices((9, 8)).reshape(2, -1).T
    fit = stls.match(grid, grid[::-1] + 3, family="translation")
    assert fit.reliable
    assert fit.pairing.tolist() == list(range(72))[::-1]


@pytest.mark.parametrize("order", [4, 10])
def test_exact_orbits_in_many_axes_are_ambiguous(order):
    for seed in range(8):
        Y1, Y2, _ = patterns.symmetric(generator(seed), 100, 40, order, sigma=0, lost=0)
        assert not stls.match(Y1, Y2, mirror=False).reliable


@pytest.mark.parametrize("flipped", [39, 40])
def test_embeddings_that_are_their_own_opposite_give_no_wrong_reliable_map(flipped):
    for seed in range(8):
        rng = generator(seed)
        half = rng.standard_normal((50, 40))
        X = np.vstack([half, half * np.where(np.arange(40) < flipped, -1, 1)])
        truth = rng.permutation(100)
        fit = stls.match(X, X[truth] @ special_ortho_group.rvs(40, random_state=rng), mirror=False)
        assert not fit.reliable or (flipped == 39 and np.array_equal(fit.pairing, truth))


def torn(rng, share=0.5):
    """The map holds only on one side. On the other, rows are moved by about their spacing."""
    X = rng.random((300, 2))
    B = X + rng.normal(0, 0.002, X.shape)
    moved = X[:, 0] > 1 - share
    B[moved] += rng.normal(0, 0.08, (moved.sum(), 2))
    return X, B, np.arange(300)


def test_a_map_that_fits_half_of_its_overlap_is_partial():
    assert matched(torn(generator())).verdict is Verdict.PARTIAL
    assert matched(torn(generator(), share=0)).reliable


@pytest.mark.parametrize("explained_outside", range(2, 30, 3))
def test_the_test_of_evenness_agrees_with_fishers(explained_outside):
    X = np.linspace(0, 1, 90)[:, None]
    explained = np.r_[np.arange(30) < explained_outside, np.arange(60) % 6 > 0]
    table = [[explained_outside, 30 - explained_outside], [50, 10]]
    by_chance = 2 * fisher_exact(table, "less").pvalue > np.exp(-5)
    under_half = explained_outside / 30 < 50 / 60 / 2
    assert evenness.fits_throughout(X, X, X, explained) == (by_chance or not under_half)


def test_pairs_are_unsure_where_the_map_does_not_hold():
    X, *_ = problem = torn(generator(), share=0.2)
    fit = matched(problem)
    astray = (fit.pairing >= 0) & (X[fit.pairing, 0] > 0.87)
    assert fit.reliable
    assert fit.confidence[astray].mean() < 0.3
    assert np.median(fit.confidence[X[:, 0] < 0.7]) > 0.95


def test_a_warp_near_the_noise_is_not_reliable_but_keeps_the_shape():
    problems = [hard.strong_warp(generator(seed)) for seed in range(4)]
    fits = [matched(problem) for problem in problems]
    right = [rows_right(*each) for each in zip(fits, problems, strict=True)]
    assert not any(fit.reliable and share < 0.5 for fit, share in zip(fits, right, strict=True))
    assert np.mean(right) > 0.18


@pytest.mark.parametrize("noise", [0, 1e-7, 1e-5, 1e-3])
@pytest.mark.parametrize("n", [300, 2500])
def test_more_precise_data_give_no_fewer_pairs(n, noise):
    rng = generator()
    X = rng.random((n, 2))
    # A few rows are off by many times the noise, but by little of the spacing.
    slips = (rng.random((n, 1)) < 0.1) * rng.normal(0, 1e-4, X.shape)
    B = X + 0.02 * np.sin(4 * X[:, ::-1]) + slips + rng.normal(0, noise / np.sqrt(n), X.shape)
    problem = patterns.observed(rng, X, B, X[:, 0] < 0.7, True)
    assert rows_right(matched(problem), problem) > 0.99


@pytest.mark.parametrize("p", [33, 40])
def test_exact_data_give_an_exact_map_on_many_axes(p):
    X = generator().standard_normal((50, p))
    R = stls.random_map(p, 4, generator())
    fit = stls.match(X, X[::-1] @ R)
    np.testing.assert_allclose(fit.R, R, atol=1e-4)
    assert fit.noise < 1e-3


def test_four_exact_points_give_a_map_that_fits_its_pairs():
    for seed in range(20):
        problem = scenes.copies(generator(seed), generator(seed).standard_normal((4, 2)), 0)
        fit = matched(problem)
        assert not fit.reliable or misfit(fit, problem) < 1e-4


def test_wrong_known_pairs_among_four_points_are_not_reliable():
    for seed in range(20):
        x = generator(seed).standard_normal(4)
        assert not stls.match(x, 2 * x, known=[(1, 0), (2, 1), (0, 2)]).reliable


@pytest.mark.parametrize("rounded", [np.float64, np.float32, partial(np.round, decimals=5)])
def test_a_plane_is_reliable_however_it_was_rounded(rounded):
    rng = generator()
    X = rng.standard_normal((40, 2)) @ special_ortho_group.rvs(3, random_state=rng)[:2] + 3
    fit = stls.match(rounded(X), rounded(X[::-1] @ special_ortho_group.rvs(3, random_state=rng)))
    assert fit.reliable
    assert fit.status == ("converged" if isinstance(rounded, partial) else "degenerate")


@pytest.mark.parametrize("seed", [1, 7, 10])
def test_rows_a_pixel_off_are_paired_though_most_agree_exactly(seed):
    X = generator(seed).random((300, 2)) * 500
    fit = stls.match(X.round(), (X + generator().normal(7, 0.2, X.shape)).round())
    assert np.mean(fit.pairing == np.arange(300)) > 0.95
