"""For each rule of the final pairs, map and confidence, a problem that goes worse without it."""

import numpy as np
import patterns
import problems
import pytest
from scenes import (
    apart,
    copies,
    given,
    heavy,
    in_place,
    known,
    model,
    nasty,
    not_exhaustive,
    warped,
)
from scores import (
    brier,
    matched,
    misfit,
    rows_right,
    steps,
    sure_and_wrong,
)

import stls


def test_a_row_in_a_crowd_is_no_outlier():
    rng = np.random.default_rng(16)
    problem = model(rng, 100, 2, 0.1)
    fit = matched(problem)
    assert brier(fit, problem) < 0.18  # It is 0.187 without the rule.


def test_the_shape_of_the_noise_is_refitted_on_all_pairs():
    rng = np.random.default_rng(4)
    problem = model(rng, 30, 2, 0.15)
    fit = matched(problem)
    assert brier(fit, problem) < 0.185  # It is 0.22 without the rule.


def test_sets_that_nearly_all_pair_are_paired_whole():
    rng = np.random.default_rng(46000)
    problem = model(rng, 30, 2, 0.15)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.767  # It is 0.733 without the rule.


def test_a_good_whole_pairing_is_taken_at_once():
    rng = np.random.default_rng(25510)
    problem = known(model(rng, 80, 12, 0.42), 5)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.938  # It is 0.875 without the rule.


def test_a_whole_pairing_wins_a_near_tie():
    rng = np.random.default_rng(80111)
    problem = heavy(rng, 100, 2, 0.06)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.945  # It is 0.93 without the rule.


def test_rows_crowded_out_bid_again():
    rng = np.random.default_rng(16101)
    problem = copies(rng, rng.standard_normal((30, 2))[rng.integers(30, size=900)], 0, lost=0.15)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.944  # It is 0.934 without the rule.


def test_a_pair_at_slightly_bad_odds_is_still_shown():
    rng = np.random.default_rng(9002)
    problem = given(copies(rng, rng.standard_normal((4, 2)), 0.001, 1), family="rigid")
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.25  # It is 0 without the rule.


def test_large_residuals_are_paired_by_squared_distance():
    rng = np.random.default_rng(48111)
    problem = patterns.tiles(rng, 100, 2, 0.08)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.912  # It is 0.895 without the rule.


def test_many_repeated_rows_all_get_partners():
    rng = np.random.default_rng(79005)
    problem = copies(
        rng, rng.standard_normal((40, 2))[rng.integers(40, size=400)], 0, lost=[[0], [0.6]]
    )
    fit = matched(problem)
    assert brier(fit, problem) < 0.0991  # It is 0.11 without the rule.


def test_a_spare_row_lowers_the_confidence_of_its_neighbour():
    rng = np.random.default_rng(52107)
    problem = patterns.outliers(rng, 40, 2, 0.05)
    fit = matched(problem)
    assert brier(fit, problem) < 0.0646  # It is 0.0767 without the rule.


def test_the_map_is_refitted_on_the_final_pairs():
    rng = np.random.default_rng(80108)
    problem = warped(rng, 200, 0.6)
    fit = matched(problem)
    assert misfit(fit, problem) < 0.00527  # It is 0.00614 without the rule.


def test_only_a_significant_map_contradicts_known_pairs():
    rng = np.random.default_rng(48013)
    problem = known(patterns.cells(rng, 120, True, 0.16), 2)
    fit = matched(problem)
    assert len(fit.contradicted) == 0  # It is 1 without the rule.


def test_with_rows_shared_the_map_uses_only_likely_pairs():
    rng = np.random.default_rng(78000)
    problem = copies(
        rng, np.repeat(rng.standard_normal((100, 50)), [1, 1, 1, 1, 3] * 20, axis=0), 0, 1
    )
    fit = matched(problem)
    assert misfit(fit, problem) < 1.74e-08  # It is 3.02e-07 without the rule.


def test_a_row_with_a_near_copy_is_less_sure():
    rng = np.random.default_rng(78000)
    problem = copies(
        rng, np.repeat(rng.standard_normal((100, 50)), [1, 1, 1, 1, 3] * 20, axis=0), 0, 1
    )
    fit = matched(problem)
    assert sure_and_wrong(fit, problem) < 20  # It is 39 without the rule.


def test_a_few_rows_are_no_contour():
    rng = np.random.default_rng(88003)
    problem = not_exhaustive(apart(nasty(rng, 2), nasty(rng, 2)))
    assert steps(problem) < 39  # It is 47 without the rule.


def test_noise_does_not_shrink_the_final_map():
    problem = problems.general(300, 10, 0.3, 0)
    fit = stls.match(problem.Y1, problem.Y2)
    assert np.linalg.norm(fit.R) == pytest.approx(np.linalg.norm(problem.R), rel=0.04)


def test_a_map_of_flat_data_is_invertible():
    rng = np.random.default_rng(0)
    problem = copies(rng, rng.standard_normal((60, 2)) @ rng.standard_normal((2, 3)), 0)
    assert np.linalg.matrix_rank(matched(problem).R) == 3


def test_an_axis_of_noise_is_not_mirrored():
    for seed in range(8):
        rng = np.random.default_rng(seed)
        Y1, Y2, _ = in_place(rng, rng.random((60, 3)) * [1, 1, 0], 0.003)
        assert np.linalg.det(stls.match(Y1, Y2 * [1, 2, 1]).R) > 0
