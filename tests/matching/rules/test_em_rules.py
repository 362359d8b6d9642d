"""For each rule of EM and the choice of family, a problem that goes worse without it."""

import numpy as np
import patterns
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
    padded,
    perspective,
    warped,
)
from scores import (
    brier,
    matched,
    misfit,
    rows_right,
    steps,
)


def test_half_of_the_overlap_is_expected_to_pair():
    rng = np.random.default_rng(60103)
    problem = in_place(rng, rng.standard_normal((150, 25)), 0.55)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.693  # It is 0.387 without the rule.


def test_a_start_that_holds_everywhere_is_expected_to_pair_every_row():
    rng = np.random.default_rng(46102)
    problem = model(rng, 30, 2, 0.15)
    fit = matched(problem)
    assert brier(fit, problem) < 0.309  # It is 0.426 without the rule.


def test_few_rows_are_expected_to_lack_a_partner():
    rng = np.random.default_rng(38003)
    problem = not_exhaustive(patterns.unrelated(rng, 5))
    fit = matched(problem)
    assert brier(fit, problem) < 0.0788  # It is 0.139 without the rule.


def test_the_noise_pays_for_its_parameters():
    rng = np.random.default_rng(40002)
    problem = patterns.unrelated(rng, 10, 3)
    fit = matched(problem)
    assert brier(fit, problem) < 0.0529  # It is 0.085 without the rule.


def test_soft_pairs_gain_nothing_from_a_small_overlap():
    rng = np.random.default_rng(17504)
    problem = known(warped(rng, 80, 0.8, 0.5), 4)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.364  # It is 0.227 without the rule.


def test_whole_sets_pay_only_for_a_rotation():
    rng = np.random.default_rng(46000)
    problem = model(rng, 30, 2, 0.15)
    fit = matched(problem)
    assert brier(fit, problem) < 0.461  # It is 0.587 without the rule.


def test_a_doubtful_pair_removes_little_doubt():
    rng = np.random.default_rng(6)
    problem = warped(rng, 200, 1.0)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.617  # It is 0.279 without the rule.


def test_rows_in_doubt_have_little_weight_in_the_noise():
    rng = np.random.default_rng(80101)
    problem = warped(rng, 200, 0.6)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.524  # It is 0.408 without the rule.


def test_soft_steps_have_momentum():
    rng = np.random.default_rng(26)
    problem = model(rng, 300, 2, 0.1)
    assert steps(problem) < 122  # It is 167 without the rule.


def test_momentum_is_bounded():
    rng = np.random.default_rng(82009)
    problem = padded(copies(rng, rng.exponential(size=(60, 1)), 0.002), 8, 2)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.433  # It is 0 without the rule.


def test_refinement_stops_on_joining_a_map_already_found():
    rng = np.random.default_rng(10005)
    problem = apart(nasty(rng, 3), nasty(rng, 3))
    assert steps(problem) < 301  # It is 461 without the rule.


def test_a_map_far_behind_gives_up():
    rng = np.random.default_rng(15001)
    problem = patterns.field(rng)
    assert steps(problem) < 45  # It is 83 without the rule.


def test_a_map_whose_noise_is_falling_goes_on():
    rng = np.random.default_rng(79103)
    problem = patterns.hot_pixels(rng, 30)
    assert not matched(problem).reliable


def test_hard_pairs_settle_in_one_idle_step():
    rng = np.random.default_rng(74123)
    problem = patterns.tiles(rng, 30, 2)
    assert steps(problem) < 20  # It is 24 without the rule.


def test_soft_pairs_do_not_settle_in_one_idle_step():
    rng = np.random.default_rng(46101)
    problem = model(rng, 30, 2, 0.15)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.683  # It is 0.633 without the rule.


def test_refinement_stops_without_pairs():
    rng = np.random.default_rng(88002)
    problem = apart(nasty(rng, 2), nasty(rng, 2))
    assert steps(problem) < 26  # It is 53 without the rule.


def test_a_smooth_map_heeds_only_rows_whose_neighbours_fit():
    rng = np.random.default_rng(30000)
    problem = given(warped(rng, 100, 0.3), family="smooth")
    fit = matched(problem)
    assert misfit(fit, problem) < 0.0157  # It is 0.0372 without the rule.


def test_the_noise_allows_for_what_the_map_fitted():
    rng = np.random.default_rng(62000)
    problem = model(rng, 40, 20, 0.05)
    fit = matched(problem)
    assert brier(fit, problem) < 0.12  # It is 0.24 without the rule.


def test_the_occam_penalty_is_taken_at_the_new_noise():
    rng = np.random.default_rng(87113)
    problem = patterns.unrelated(rng, 8)
    fit = matched(problem)
    assert brier(fit, problem) < 0.125  # It is 0.204 without the rule.


def test_local_starts_may_bend_as_they_grow():
    rng = np.random.default_rng(65001)
    problem = warped(rng, 50, 0.25, 0.1)
    assert steps(problem) < 13  # It is 22 without the rule.


def test_a_slide_along_a_contour_may_bend():
    rng = np.random.default_rng(8004)
    problem = patterns.outline(rng, 120, 0.001, 0, 0.03)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.5  # It is 0 without the rule.


def test_no_bend_is_tried_without_evidence():
    rng = np.random.default_rng(78107)
    problem = apart(patterns.cells(rng, 60)[0], patterns.cells(rng, 60)[0])
    assert steps(problem) < 173  # It is 215 without the rule.


def test_a_linear_winner_tries_a_bend():
    rng = np.random.default_rng(86104)
    problem = patterns.outline(rng, 120, 0.001, warp=0.01)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.5  # It is 0 without the rule.


def test_a_hopeless_family_is_not_refined():
    rng = np.random.default_rng(14)
    problem = warped(rng, 200, 0.6)
    assert steps(problem) < 21  # It is 27 without the rule.


def test_a_bend_must_be_convincing_in_itself():
    rng = np.random.default_rng(49126)
    problem = model(rng, 6, 2, 0.01)
    fit = matched(problem)
    assert fit.family == "affine"  # It is smooth without the rule.


def test_a_forecast_allows_for_overfitting():
    rng = np.random.default_rng(19003)
    problem = perspective(rng, 30, 0.1, 0.003)
    fit = matched(problem)
    assert fit.family == "projective"  # It is smooth without the rule.


def test_a_few_residuals_borrow_from_the_last_noise():
    rng = np.random.default_rng(9003)
    problem = given(copies(rng, rng.standard_normal((4, 2)), 0.001, 1), family="rigid")
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.5  # It is 0 without the rule.


def test_soft_pairs_are_taken_as_gaussian():
    rng = np.random.default_rng(46005)
    problem = model(rng, 30, 2, 0.15)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.5  # It is 0.467 without the rule.


def test_tails_are_only_so_heavy():
    rng = np.random.default_rng(4003)
    problem = heavy(rng, 100, 2, 0.04, 0.1)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.981  # It is 0.962 without the rule.


def test_light_tails_are_taken_as_gaussian():
    rng = np.random.default_rng(60101)
    problem = known(model(rng, 60, 5, 0.3), 2)
    fit = matched(problem)
    assert brier(fit, problem) < 0.125  # It is 0.136 without the rule.


def test_the_noise_of_few_rows_is_round():
    rng = np.random.default_rng(38000)
    problem = patterns.unrelated(rng, 5)
    fit = matched(problem)
    assert np.isfinite(fit.R).all()


def test_the_shape_of_the_noise_is_shrunk():
    rng = np.random.default_rng(60001)
    problem = known(model(rng, 60, 5, 0.3), 2)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.775  # It is 0.733 without the rule.


def test_the_size_of_the_noise_is_unbiased():
    rng = np.random.default_rng(60107)
    problem = known(model(rng, 60, 5, 0.3), 2)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.917  # It is 0.9 without the rule.


def test_doubtful_rows_far_from_pairs_are_trusted_less():
    rng = np.random.default_rng(80107)
    problem = warped(rng, 200, 0.6)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.825  # It is 0.65 without the rule.


def test_the_prior_on_a_map_follows_its_scale():
    rng = np.random.default_rng(87154)
    problem = patterns.unrelated(rng, 8)
    fit = matched(problem)
    assert brier(fit, problem) < 0.0866  # It is 0.149 without the rule.


def test_a_local_start_grows_only_where_it_is_sure():
    rng = np.random.default_rng(80103)
    problem = warped(rng, 200, 0.6)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.722  # It is 0.556 without the rule.


def test_the_occam_penalty_is_not_paid_twice():
    rng = np.random.default_rng(80001)
    problem = warped(rng, 200, 0.6)
    fit = matched(problem)
    assert misfit(fit, problem) < 0.0091  # It is 0.0148 without the rule.


def test_no_pair_decides_its_own_prediction():
    rng = np.random.default_rng(65109)
    problem = model(rng, 8, 3, 0.01)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.812  # It is 0.625 without the rule.


def test_rows_within_the_noise_are_in_reach():
    rng = np.random.default_rng(39002)
    problem = padded(model(rng, 100, 2, 0.1), 8, 5)
    fit = matched(problem)
    assert brier(fit, problem) < 0.0365  # It is 0.0638 without the rule.


def test_a_flat_set_is_not_mirrored():
    for seed in range(8):
        rng = np.random.default_rng(seed)
        problem = copies(rng, rng.random((40, 3)) * [1, 1, 0], 0, 1)
        assert np.linalg.det(matched(problem).R) > 0
