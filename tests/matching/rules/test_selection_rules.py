"""For each rule of the selection and the verdict, a problem that goes worse without it."""

import numpy as np
import patterns
from scenes import (
    apart,
    changed,
    clusters,
    embeddings,
    given,
    in_place,
    known,
    model,
    padded,
)
from scores import (
    brier,
    matched,
    misfit,
    rows_right,
    steps,
)


def test_a_winner_beyond_doubt_ignores_maps_that_are_not_significant():
    rng = np.random.default_rng(49518)
    problem = model(rng, 6, 2, 0.01)
    assert matched(problem).reliable


def test_only_a_very_close_winner_is_beyond_doubt():
    rng = np.random.default_rng(60507)
    problem = patterns.symmetric(rng, 40, 2, 1, 0.1)
    assert not matched(problem).reliable


def test_a_costly_bend_does_not_tie_with_a_linear_map():
    rng = np.random.default_rng(54001)
    problem = patterns.outline(rng, 300, 0.002, 0.2)
    fit = matched(problem)
    assert brier(fit, problem) < 0.185  # It is 0.366 without the rule.


def test_of_two_maps_that_fit_alike_the_unmirrored_is_returned():
    rng = np.random.default_rng(38003)
    problem = patterns.skull(rng, 20)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.6  # It is 0.2 without the rule.


def test_a_lesser_map_does_not_win_by_being_unmirrored():
    rng = np.random.default_rng(81010)
    problem = model(rng, 100, 2, 0.25)
    fit = matched(problem)
    assert misfit(fit, problem) < 0.622  # It is 1.19 without the rule.


def test_of_two_maps_the_one_with_more_pairs_is_returned():
    rng = np.random.default_rng(79004)
    problem = patterns.hot_pixels(rng, 30)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.5  # It is 0 without the rule.


def test_one_known_pair_does_not_settle_many_maps():
    rng = np.random.default_rng(5000)
    problem = known(patterns.symmetric(rng), 1)
    assert not matched(problem).reliable


def test_one_known_pair_settles_two_maps():
    rng = np.random.default_rng(40000)
    problem = known(patterns.skull(rng), 1)
    fit = matched(problem)
    assert brier(fit, problem) < 0.101  # It is 0.202 without the rule.


def test_maps_that_nearly_tie_lower_the_confidence():
    rng = np.random.default_rng(87149)
    problem = patterns.unrelated(rng, 8)
    fit = matched(problem)
    assert brier(fit, problem) < 0.0426  # It is 0.0521 without the rule.


def test_a_costly_bend_casts_no_doubt_on_a_linear_map():
    rng = np.random.default_rng(54001)
    problem = patterns.outline(rng, 300, 0.002, 0.2)
    fit = matched(problem)
    assert brier(fit, problem) < 0.123  # It is 0.243 without the rule.


def test_rows_outside_an_overlap_give_no_lead():
    rng = np.random.default_rng(38500)
    problem = patterns.skull(rng, 20)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.6  # It is 0.2 without the rule.


def test_twice_the_evidence_is_decisive():
    rng = np.random.default_rng(81006)
    problem = model(rng, 10, 2, 0.04)
    fit = matched(problem)
    assert brier(fit, problem) < 0.133  # It is 0.265 without the rule.


def test_a_second_map_must_be_significant():
    rng = np.random.default_rng(59002)
    problem = patterns.cells(rng, 120, cropped=True, sigma=0.11)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.5  # It is 0 without the rule.


def test_in_many_axes_rows_must_be_close_both_ways():
    rng = np.random.default_rng(29009)
    problem = apart(clusters(rng, 60, 6), clusters(rng, 60, 6))
    fit = matched(problem)
    assert brier(fit, problem) < 0.17  # It is 0.247 without the rule.


def test_more_axes_need_closer_rows():
    rng = np.random.default_rng(29000)
    problem = apart(clusters(rng, 60, 6), clusters(rng, 60, 6))
    fit = matched(problem)
    assert brier(fit, problem) < 0.103  # It is 0.145 without the rule.


def test_few_rows_are_not_asked_for_more_closeness_than_they_can_show():
    rng = np.random.default_rng(60000)
    problem = in_place(rng, rng.standard_normal((150, 25)), 0.55)
    assert steps(problem) < 303  # It is 1950 without the rule.


def test_closeness_needs_two_standard_errors():
    rng = np.random.default_rng(26102)
    problem = patterns.unrelated(rng, 200, 1)
    assert not matched(problem).reliable


def test_the_displaced_share_is_allowed_its_error():
    rng = np.random.default_rng(14)
    problem = model(rng, 100, 2, 0.1)
    assert matched(problem).reliable


def test_a_few_very_close_rows_are_enough():
    rng = np.random.default_rng(61002)
    problem = patterns.hot_pixels(rng, 150, 0.3)
    assert not matched(problem).reliable


def test_the_error_of_a_map_counts_its_parameters():
    rng = np.random.default_rng(62001)
    problem = model(rng, 14, 5, 0.15)
    assert not matched(problem).reliable


def test_an_axis_of_noise_does_not_tell_the_mirroring():
    rng = np.random.default_rng(32000)
    problem = given(
        patterns.observed(rng, *patterns.noisy(rng, rng.random((60, 3)) * [1, 1, 0], 0.003)),
        mirror=False,
        family="affine",
    )
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.508  # It is 0.0167 without the rule.


def test_maps_with_the_same_pairs_are_one():
    rng = np.random.default_rng(13009)
    problem = changed(
        in_place(rng, rng.random((60, 3)) * [1, 1, 0], 0.003), lambda Y: Y * [1, 2, 1]
    )
    assert steps(problem) < 23  # It is 31 without the rule.


def test_maps_within_the_noise_are_one():
    rng = np.random.default_rng(79001)
    problem = patterns.hot_pixels(rng, 30)
    assert steps(problem) < 54  # It is 72 without the rule.


def test_maps_nearly_within_the_noise_are_not_rivals():
    rng = np.random.default_rng(19008)
    problem = padded(model(rng, 50, 4, 0.1), 10, 2)
    assert steps(problem) < 285  # It is 547 without the rule.


def test_a_family_that_does_not_fit_is_not_reliable():
    rng = np.random.default_rng(18003)
    problem = given(embeddings(rng, 100, widths=(96, 96), noise=0.3), family="translation")
    assert not matched(problem).reliable


def test_a_map_with_a_large_error_is_not_reliable():
    rng = np.random.default_rng(39001)
    problem = known(model(rng, 60, 8, 0.35), 4)
    assert not matched(problem).reliable


def test_a_map_against_most_known_pairs_is_not_reliable():
    rng = np.random.default_rng(38000)
    problem = known(patterns.scattered(rng), 4, 3)
    assert not matched(problem).reliable


def test_a_mirror_tie_is_named_as_one():
    rng = np.random.default_rng(46002)
    problem = patterns.symmetric(rng, 40, 2, 1, 0.03, 0.25)
    fit = matched(problem)
    assert fit.reason.startswith("ambiguous: the map and")


def test_crowded_pairs_are_believed_beyond_their_evidence():
    rng = np.random.default_rng(46000)
    problem = model(rng, 30, 2, 0.15)
    fit = matched(problem)
    assert brier(fit, problem) < 0.498  # It is 0.661 without the rule.


def test_in_many_axes_pairs_that_are_not_near_are_doubted():
    rng = np.random.default_rng(29009)
    problem = apart(clusters(rng, 60, 6), clusters(rng, 60, 6))
    fit = matched(problem)
    assert brier(fit, problem) < 0.211  # It is 0.327 without the rule.


def test_in_few_axes_pairs_need_not_be_near():
    rng = np.random.default_rng(46115)
    problem = model(rng, 30, 2, 0.15)
    fit = matched(problem)
    assert brier(fit, problem) < 0.43  # It is 0.672 without the rule.


def test_symmetries_are_sought_with_gaps_filled():
    rng = np.random.default_rng(59013)
    problem = patterns.symmetric(rng, 80, 6, 2, 0.03, 0.1)
    assert not matched(problem).reliable


def test_among_many_outliers_symmetries_are_sought_in_pairs_only():
    rng = np.random.default_rng(79119)
    problem = patterns.hot_pixels(rng, 30)
    assert not matched(problem).reliable


def test_the_search_for_symmetries_avoids_the_identity():
    rng = np.random.default_rng(25500)
    problem = known(model(rng, 80, 12, 0.42), 5)
    fit = matched(problem)
    assert brier(fit, problem) < 0.045  # It is 0.0525 without the rule.


def test_symmetries_are_found_in_many_axes():
    rng = np.random.default_rng(62111)
    problem = model(rng, 40, 20, 0.05)
    assert steps(problem) < 29  # It is 34 without the rule.


def test_forbidden_mirrors_are_not_tried_as_symmetries():
    rng = np.random.default_rng(34100)
    problem = given(patterns.skull(rng), mirror=False)
    assert steps(problem) < 28  # It is 37 without the rule.


def test_two_symmetries_are_tried():
    rng = np.random.default_rng(81506)
    problem = padded(patterns.symmetric(rng, 40, 2, 2), 30, 1)
    fit = matched(problem)
    assert brier(fit, problem) < 0.322  # It is 0.509 without the rule.


def test_only_a_lattice_is_shifted():
    rng = np.random.default_rng(32001)
    problem = given(
        patterns.observed(rng, *patterns.noisy(rng, rng.random((60, 3)) * [1, 1, 0], 0.003)),
        mirror=False,
        family="affine",
    )
    assert steps(problem) < 13  # It is 29 without the rule.


def test_a_few_leftover_rows_are_not_searched():
    rng = np.random.default_rng(8006)
    problem = patterns.hot_pixels(rng, 60, 0.17)
    assert steps(problem) < 15  # It is 19 without the rule.
