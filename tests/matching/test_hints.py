"""What users know: a rough map, labels, and that the map is simple."""

from itertools import permutations

import hard
import numpy as np
import patterns
import pytest
import scenes
from scipy.linalg import orthogonal_procrustes
from scores import matched, rows_right

import stls


def generator(seed=0):
    return np.random.default_rng(seed)


@pytest.mark.parametrize("p", [2, 3])
def test_a_guess_solves_tiles_that_share_a_twentieth(p):
    for seed in range(3):
        *problem, guess = hard.small_overlap(generator(seed), p=p)
        fit = matched(scenes.given(problem, guess=guess))
        assert fit.reliable
        assert rows_right(fit, problem) > 0.9


def test_a_guess_may_be_off_by_more_than_the_spacing():
    *problem, guess = hard.small_overlap(generator(), n=3000, p=2, share=0.03)
    fit = matched(scenes.given(problem, guess=lambda x: guess(x) + np.array([0, 25])))
    assert rows_right(fit, problem) > 0.9


def test_a_wrong_guess_does_not_hide_the_true_map():
    problem = patterns.scattered(generator())
    fit = matched(scenes.given(problem, guess=lambda x: x))
    assert fit.reliable
    assert rows_right(fit, problem) > 0.95


def test_a_guess_makes_no_map_between_unrelated_sets_reliable():
    for seed in range(10):
        assert not stls.match(*generator(seed).random((2, 40, 2)), guess=lambda x: x).reliable


@pytest.mark.parametrize("turn", [1, -1])
def test_a_guess_chooses_among_equal_maps_but_cannot_vouch_for_one(turn):
    X = scenes.both_ways(generator().standard_normal((20, 2)))
    fit = stls.match(X, X + generator().normal(0, 0.005, X.shape), guess=lambda x: turn * x)
    assert fit.verdict.ambiguous
    np.testing.assert_allclose(fit.R, turn * np.eye(2), atol=0.02)


def test_a_guess_starts_the_matcher_for_embeddings():
    X = generator().standard_normal((60, 50))
    R = stls.random_map(50, 1, generator())
    Y = X[::-1] @ R + generator(1).normal(0, 0.6, X.shape)
    right = [
        np.mean(stls.match(X, Y, guess=guess).pairing == np.arange(60)[::-1])
        for guess in (None, lambda x: x @ R)
    ]
    assert right[0] < 0.5 < right[1]


def test_labels_settle_a_symmetric_shape():
    X = scenes.both_ways(generator().standard_normal((20, 3)))
    labels = np.repeat(["N", "O"], 20)
    truth = generator().permutation(40)
    Y = -X[truth] + generator().normal(0, 0.01, X.shape)
    fit = stls.match(X, Y, labels=(labels, labels[truth]))
    assert fit.reliable
    assert np.array_equal(fit.pairing, truth)


@pytest.mark.parametrize(("n", "p"), [(300, 1), (300, 2), (2000, 2), (100, 10), (80, 40)])
def test_rows_pair_only_within_a_label(n, p):
    Y1, Y2, truth = scenes.model(generator(), n, p, 0.05 if p > 1 else 0.002)
    labels1 = generator().integers(4, size=n)
    labels2 = labels1[truth]
    labels2[:5] = 9
    fit = stls.match(Y1, Y2, labels=(labels1, labels2))
    paired = fit.pairing >= 0
    assert np.array_equal(labels1[fit.pairing[paired]], labels2[paired])
    assert np.mean(fit.pairing == truth) > np.mean(stls.match(Y1, Y2).pairing == truth) - 0.07


def test_labels_tell_crowded_rows_apart():
    Y1, Y2, truth = scenes.model(generator(), 300, 2, 0.1)
    labels = generator().integers(30, size=300)
    assert np.mean(stls.match(Y1, Y2, labels=(labels, labels[truth])).pairing == truth) > 0.85


@pytest.mark.parametrize("count", [2, 20, 200])
def test_the_same_labels_are_no_evidence_for_a_map(count):
    labels = np.arange(200) % count
    Y1, Y2 = generator().standard_normal((2, 200, 2))
    assert not stls.match(Y1, Y2, labels=(labels, labels)).reliable


@pytest.mark.parametrize("p", [2, 3])
def test_control_points_agree_with_enumeration(p):
    def residual(x, y):
        x = x - x.mean(axis=0)
        y = y - y.mean(axis=0)
        return np.linalg.norm(x @ orthogonal_procrustes(x, y)[0] - y)

    for seed in range(5):
        Y1, Y2, _ = hard.control_points(generator(seed), n=8, p=p)
        best = min(permutations(range(8), 4), key=lambda rows: residual(Y1[list(rows)], Y2))
        assert stls.match(Y1, Y2, family="rigid").pairing.tolist() == list(best)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"guess": np.eye(2)}, "function of points"),
        ({"guess": lambda x: x[:5]}, "to the shape"),
        ({"guess": lambda x: x * np.nan}, "result of guess"),
        ({"labels": [0] * 20}, "two lists"),
        ({"labels": ([0] * 19, [0] * 20)}, "Y1 has 20 rows, but 19 labels"),
        ({"labels": ([0] * 20, ["0"] * 20)}, "share no label"),
        ({"labels": (range(20), range(20)), "known": [(0, 1)]}, "labels differ"),
    ],
)
def test_bad_hints_name_their_cause(options, cause):
    with pytest.raises(stls.InputError, match=cause):
        stls.match(*generator().random((2, 20, 2)), **options)


def test_if_nothing_beats_chance_the_guess_still_pairs_its_nearest_rows():
    A, B = generator().random((2, 100, 2))
    B[:5] = A[:5] + 0.003
    fit = stls.match(A, B, guess=lambda x: x)
    assert not fit.reliable
    assert np.sum(fit.pairing[:5] == np.arange(5)) >= 4


def test_a_handful_of_rows_may_share_only_one_label():
    Y1, Y2 = generator().random((2, 5, 2))
    assert not stls.match(Y1, Y2, labels=(list("abcde"), list("avwxy"))).reliable


def test_a_rare_label_does_not_pair_rows_that_lie_far_apart():
    X = generator().random((40, 3))
    Y = X + generator().normal(0, 0.001, X.shape)
    Y[0] = 1 - Y[0]
    labels = ["N", *["C"] * 39]
    assert stls.match(X, Y, labels=(labels, labels)).confidence[0] < 0.5
