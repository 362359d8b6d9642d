"""For each rule of the embedding matcher, a problem that goes worse without it."""

import numpy as np
from scenes import (
    both_ways,
    copies,
    embeddings,
    given,
    known,
    model,
    padded,
)
from scores import (
    brier,
    found_anew,
    matched,
    misfit,
    rows_right,
    steps,
)


def test_a_margin_that_holding_out_explains_counts_for_nothing():
    rng = np.random.default_rng(88114)
    problem = embeddings(rng, 50, noise=0.3)
    fit = matched(problem)
    assert brier(fit, problem) < 0.0397  # It is 0.0794 without the rule.


def test_symmetric_embeddings_tie_despite_unequal_evidence():
    rng = np.random.default_rng(45001)
    problem = copies(
        rng, both_ways(embeddings(rng, 100, widths=(64, 64), noise=0)[0] - 1.0), 0.01, 1
    )
    assert not matched(problem).reliable


def test_self_learning_stops_when_evidence_stalls():
    rng = np.random.default_rng(76001)
    problem = embeddings(rng, 400, shared=0.7)
    assert steps(problem) < 195  # It is 267 without the rule.


def test_only_a_sure_pair_contradicts_a_known_one():
    rng = np.random.default_rng(70001)
    problem = known(embeddings(rng, 60, noise=0.8), 60)
    fit = matched(problem)
    assert len(fit.contradicted) == 0  # It is 1 without the rule.


def test_a_repeated_embedding_counts_once():
    rng = np.random.default_rng(73100)
    problem = padded(embeddings(rng, 150, noise=0.3), 200)
    fit = matched(problem)
    assert brier(fit, problem) < 0.237  # It is 0.264 without the rule.


def test_annealing_on_many_axes_takes_fewer_steps():
    rng = np.random.default_rng(51001)
    problem = model(rng, 500, 150, 0.2)
    assert steps(problem) < 59  # It is 69 without the rule.


def test_the_affinity_is_balanced_before_annealing():
    rng = np.random.default_rng(75000)
    problem = known(embeddings(rng, 150, noise=0.9), 10)
    fit = matched(problem)
    assert brier(fit, problem) < 0.353  # It is 0.56 without the rule.


def test_the_first_step_trusts_the_affinity_more():
    rng = np.random.default_rng(59110)
    problem = embeddings(rng, 200, noise=0.65)
    fit = matched(problem)
    assert brier(fit, problem) < 0.0401  # It is 0.0562 without the rule.


def test_known_pairs_weigh_more_in_annealing():
    rng = np.random.default_rng(75005)
    problem = known(embeddings(rng, 150, noise=0.9), 10)
    fit = matched(problem)
    assert brier(fit, problem) < 0.347  # It is 0.487 without the rule.


def test_annealing_leaves_out_half_of_a_rows_own_pair():
    rng = np.random.default_rng(59102)
    problem = embeddings(rng, 200, noise=0.65)
    fit = matched(problem)
    assert brier(fit, problem) < 0.088  # It is 0.0998 without the rule.


def test_annealing_sharpens_as_it_goes():
    rng = np.random.default_rng(23005)
    problem = known(embeddings(rng, 150, noise=0.75), 3, 1)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.51  # It is 0.167 without the rule.


def test_known_pairs_guide_the_affinity():
    rng = np.random.default_rng(23005)
    problem = known(embeddings(rng, 150, noise=0.75), 3, 1)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.447  # It is 0.04 without the rule.


def test_more_known_pairs_guide_the_affinity_more():
    rng = np.random.default_rng(23005)
    problem = known(embeddings(rng, 150, noise=0.75), 3, 1)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.74  # It is 0.627 without the rule.


def test_a_pair_must_stand_out_by_both_margins():
    rng = np.random.default_rng(76001)
    problem = embeddings(rng, 400, shared=0.7)
    assert matched(problem).reliable


def test_decoys_are_blurred_as_the_map_blurs_pairs():
    rng = np.random.default_rng(16002)
    problem = embeddings(rng, 30, noise=0.3)
    assert matched(problem).reliable


def test_margins_must_beat_what_noise_gives():
    rng = np.random.default_rng(36515)
    problem = copies(rng, both_ways(rng.standard_normal((60, 40))), 0.15, 1)
    assert not matched(problem).reliable


def test_the_ridge_falls_when_pairs_fit_well():
    rng = np.random.default_rng(20100)
    problem = given(copies(rng, rng.standard_normal((200, 40)), 0.01), mirror=False)
    fit = matched(problem)
    assert misfit(fit, problem) < 0.043  # It is 0.151 without the rule.


def test_a_simpler_family_for_embeddings_wins_a_near_tie():
    rng = np.random.default_rng(0)
    problem = copies(rng, rng.standard_normal((200, 40)), 0.1, condition=1)
    assert matched(problem).family == "rigid"  # It is freer without the rule.


def test_canonical_pairs_count_by_roots_of_correlations():
    rng = np.random.default_rng(88002)
    problem = embeddings(rng, 50, noise=0.3)
    fit = matched(problem)
    assert misfit(fit, problem) < 0.217  # It is 0.254 without the rule.


def test_a_map_of_embeddings_keeps_the_mirroring_asked_for():
    rng = np.random.default_rng(20000)
    problem = given(copies(rng, rng.standard_normal((200, 40)), 0.01), mirror=False)
    fit = matched(problem)
    assert misfit(fit, problem) < 0.0487  # It is 0.192 without the rule.


def test_a_map_of_embeddings_restores_the_spread_of_each_axis():
    rng = np.random.default_rng(88003)
    problem = embeddings(rng, 50, noise=0.3)
    fit = matched(problem)
    assert found_anew(fit, problem) > 0.867  # It is 0.755 without the rule.


def test_profiles_include_those_of_neighbours():
    rng = np.random.default_rng(47023)
    problem = embeddings(rng, 120, noise=0.7)
    fit = matched(problem)
    assert found_anew(fit, problem) > 0.403  # It is 0.005 without the rule.


def test_repeated_scores_do_not_set_the_scale():
    rng = np.random.default_rng(3003)
    problem = padded(embeddings(rng, 100, noise=0.3), 500)
    fit = matched(problem)
    assert rows_right(fit, problem) > 0.5  # It is 0 without the rule.


def test_later_passes_take_profiles_in_other_views():
    rng = np.random.default_rng(59000)
    problem = embeddings(rng, 200, noise=0.65)
    fit = matched(problem)
    assert found_anew(fit, problem) > 0.492  # It is 0.03 without the rule.


def test_profiles_are_half_whitened():
    rng = np.random.default_rng(47004)
    problem = embeddings(rng, 120, noise=0.7)
    fit = matched(problem)
    assert brier(fit, problem) < 0.417  # It is 0.792 without the rule.
