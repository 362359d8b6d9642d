"""For each rule of the sources of starts, a problem that goes worse without it."""

import numpy as np
import patterns
from scenes import (
    apart,
    both_ways,
    copies,
    in_place,
    known,
    model,
    padded,
    untidy,
    warped,
)
from scores import (
    brier,
    matched,
    misfit,
    rows_right,
    steps,
)


def test_rotations_sit_out_one_pass():
    rng = np.random.default_rng(19007)
    problem = padded(model(rng, 50, 4, 0.1), 10, 2)
    assert steps(problem) < 137  # It is 172 without the rule.


def test_later_passes_try_more_rotations():
    rng = np.random.default_rng(76103)
    problem = untidy(rng, "around it", 4, 100)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.5  # It is 0 without the rule.


def test_the_first_pass_probes_the_outer_rows():
    rng = np.random.default_rng(81015)
    problem = model(rng, 100, 2, 0.25)
    fit = matched(problem)
    assert brier(fit, problem) < 0.105  # It is 0.191 without the rule.


def test_later_passes_leave_broad_fits_to_the_density():
    rng = np.random.default_rng(16000)
    problem = apart(
        *np.repeat(rng.random((2, 5, 2)), 12, axis=1) + rng.normal(0, 0.003, (2, 60, 2))
    )
    assert steps(problem) < 48  # It is 57 without the rule.


def test_known_pairs_steer_the_rotations():
    rng = np.random.default_rng(31002)
    problem = known(patterns.tiles(rng, 40, 4, 0.05), 2)
    fit = matched(problem)
    assert brier(fit, problem) < 0.149  # It is 0.253 without the rule.


def test_each_pass_smooths_the_density_differently():
    rng = np.random.default_rng(81007)
    problem = model(rng, 100, 2, 0.25)
    fit = matched(problem)
    assert misfit(fit, problem) < 0.704  # It is 1.49 without the rule.


def test_the_density_is_scored_at_outer_rows():
    rng = np.random.default_rng(81015)
    problem = model(rng, 100, 2, 0.25)
    fit = matched(problem)
    assert brier(fit, problem) < 0.0993  # It is 0.181 without the rule.


def test_codes_are_taken_in_the_callers_axes():
    rng = np.random.default_rng(17110)
    problem = patterns.scattered(rng, 200, 0.6)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.5  # It is 0 without the rule.


def test_codes_are_also_taken_in_white_axes():
    rng = np.random.default_rng(5002)
    problem = patterns.sheared(rng, 100, 8)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.491  # It is 0.0175 without the rule.


def test_later_passes_test_codes_more_leniently():
    rng = np.random.default_rng(4000)
    problem = patterns.tiles(rng, 80, 2, 0.12)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.424  # It is 0 without the rule.


def test_the_smaller_set_asks_for_codes():
    rng = np.random.default_rng(88002)
    problem = patterns.deeper(rng, 60)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.5  # It is 0 without the rule.


def test_a_larger_catalogue_gets_more_proposals():
    rng = np.random.default_rng(50113)
    problem = patterns.field(rng, 15, 10)
    assert steps(problem) < 29  # It is 50 without the rule.


def test_local_starts_must_beat_chance():
    rng = np.random.default_rng(24002)
    problem = patterns.cells(rng, 150)
    assert steps(problem) < 34  # It is 57 without the rule.


def test_a_local_start_within_another_is_skipped():
    rng = np.random.default_rng(46110)
    problem = patterns.symmetric(rng, 40, 2, 1, 0.03, 0.25)
    assert not matched(problem).reliable


def test_a_local_map_shears_only_so_much():
    rng = np.random.default_rng(13109)
    problem = known(patterns.tiles(rng, 150, 2, 0.15), 8)
    assert steps(problem) < 77  # It is 92 without the rule.


def test_a_very_tight_local_start_comes_first():
    rng = np.random.default_rng(8004)
    problem = patterns.outline(rng, 120, 0.001, 0, 0.03)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.5  # It is 0 without the rule.


def test_the_identity_for_embeddings_is_left_as_it_is():
    rng = np.random.default_rng(70009)
    problem = in_place(rng, rng.standard_normal((100, 60)) / np.arange(1, 61) ** 0.5, 0.15, 0.4)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.763  # It is 0.737 without the rule.


def test_known_pairs_give_similarities_as_starts():
    rng = np.random.default_rng(48012)
    problem = known(patterns.cells(rng, 120, True, 0.16), 2)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.557  # It is 0.171 without the rule.


def test_known_pairs_give_a_rotation_as_a_start():
    rng = np.random.default_rng(45000)
    problem = known(patterns.plate(rng, 49), 4, 1)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.762  # It is 0.575 without the rule.


def test_known_pairs_give_an_affine_start():
    rng = np.random.default_rng(7000)
    problem = known(copies(rng, rng.standard_normal((100, 3)), 0.002, p2=2), 6)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.55  # It is 0.1 without the rule.


def test_known_pairs_give_a_local_start():
    rng = np.random.default_rng(17015)
    problem = known(warped(rng, 80, 0.8, 0.5), 4)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.8  # It is 0.76 without the rule.


def test_known_starts_are_tried_at_two_spreads():
    rng = np.random.default_rng(17013)
    problem = known(warped(rng, 80, 0.8, 0.5), 4)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.364  # It is 0.227 without the rule.


def test_round_embeddings_start_from_features():
    rng = np.random.default_rng(44001)
    problem = model(rng, 300, 40, 0.3)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.503  # It is 0.00667 without the rule.


def test_elongated_embeddings_try_features_second():
    rng = np.random.default_rng(36007)
    problem = copies(rng, both_ways(rng.standard_normal((60, 40))), 0.15, 1)
    assert steps(problem) < 86  # It is 104 without the rule.


def test_each_pass_expects_another_noise_in_the_features():
    rng = np.random.default_rng(16003)
    problem = model(rng, 60, 7, 0.3)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.508  # It is 0.0167 without the rule.


def test_known_pairs_anchor_the_features():
    rng = np.random.default_rng(39001)
    problem = known(model(rng, 60, 8, 0.35), 4)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.742  # It is 0.483 without the rule.


def test_features_try_mirrors_along_unsure_axes():
    rng = np.random.default_rng(67005)
    problem = padded(model(rng, 100, 12, 0.1), 10, 2.5)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.59  # It is 0.18 without the rule.


def test_features_trust_one_pair_at_a_time():
    rng = np.random.default_rng(16009)
    problem = model(rng, 60, 7, 0.3)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.725  # It is 0.45 without the rule.


def test_later_passes_trim_the_quantiles():
    rng = np.random.default_rng(82004)
    problem = padded(copies(rng, rng.exponential(size=(60, 1)), 0.002), 8, 2)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.45  # It is 0 without the rule.


def test_a_curve_is_pulled_along_its_tangents_at_first():
    rng = np.random.default_rng(12007)
    problem = copies(rng, rng.standard_normal((80, 2)) + 1e4 * (rng.random((80, 1)) < 0.35), 0.002)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.762  # It is 0.525 without the rule.


def test_rows_far_off_a_curve_weigh_less():
    rng = np.random.default_rng(80001)
    problem = padded(patterns.outline(rng, 150, 0.002, 0.3), 6, 1)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.682  # It is 0.365 without the rule.


def test_a_collapsed_curve_is_no_start():
    rng = np.random.default_rng(81005)
    problem = copies(
        rng, np.sin(np.outer(np.linspace(0, 4, 100), [1, 1.7, 2.3]) + rng.random(3)), 0.002, 1, 0.2
    )
    assert matched(problem).reliable
