"""What `match` says about its own work: the method, the verdict, the rivals and the log."""

import logging
from functools import partial

import numpy as np
import patterns
import problems
import pytest
from scipy.spatial import KDTree

import stls
from stls import Verdict
from stls.matching import STARTS, Start


def drawn(pattern, seed=0):
    return pattern(np.random.default_rng(seed))


def model(n, p, sigma=0.01):
    problem = problems.general(n, p, sigma, seed=0)
    return problem.Y1, problem.Y2, problem.truth


@pytest.mark.parametrize(
    ("n", "p", "method"),
    [(100, 2, "points"), (200, 16, "points"), (1500, 16, "embeddings"), (200, 40, "embeddings")],
)
def test_the_method_goes_by_the_shape_of_the_input(n, p, method):
    assert stls.match(*model(n, p)[:2]).method == method


@pytest.mark.parametrize("method", ["points", "embeddings"])
@pytest.mark.parametrize("p", [16, 40])
def test_a_method_that_is_asked_for_is_used(method, p):
    Y1, Y2, truth = model(300, p)
    fit = stls.match(Y1, Y2, method=method)
    assert (fit.method, fit.verdict) == (method, Verdict.RELIABLE)
    assert np.array_equal(fit.pairing, truth)


@pytest.mark.parametrize(
    ("shape", "options", "cause"),
    [
        ((30, 2), {"method": "point"}, "did you mean 'points'"),
        ((20, 12), {"method": "embeddings"}, "needs 24 rows, not 20"),
        ((50, 12), {"method": "embeddings", "family": "smooth"}, "choose a linear family"),
        ((30, 50), {"method": "points"}, "needs 31 rows for 29 axes"),
        ((300, 200), {"method": "points"}, "at most 64 axes"),
        ((50, 3), {"method": "embeddings"}, "needs 12 axes, not 3"),
        ((30, 2), {"starts": []}, "no map to try"),
        ((30, 50), {"starts": []}, "no map to try"),
    ],
)
def test_a_method_that_cannot_run_says_why(shape, options, cause):
    Y1, Y2 = np.random.default_rng(0).standard_normal((2, *shape))
    with pytest.raises(stls.InputError, match=cause):
        stls.match(Y1, Y2, **options)


@pytest.mark.parametrize("source", STARTS, ids=lambda source: type(source).__name__)
@pytest.mark.parametrize("p", [2, 40])
def test_any_one_source_gives_an_answer_or_a_reason(source, p):
    Y1, Y2, _ = model(80, p)
    try:
        assert len(stls.match(Y1, Y2, starts=[source]).pairing) == 80
    except stls.InputError as error:
        assert "no map to try" in str(error)


@pytest.mark.parametrize("p", [3, 40])
def test_a_users_source_serves_each_matcher(p):
    Y1, Y2, truth = model(200, p)

    def from_the_truth(sets, rng, effort):
        # Both sets come in an order of their own, so the map is taken between their frames.
        R = np.linalg.lstsq(Y1[truth] - Y1.mean(axis=0), Y2 - Y2.mean(axis=0))[0]
        assert sets.X.shape == sets.Y.shape == (200, sets.rank)
        yield Start(sets.frames.to_white(R), spread=0.1)

    assert np.array_equal(stls.match(Y1, Y2, starts=[from_the_truth]).pairing, truth)


def two_samples_of_a_shape():
    rng = np.random.default_rng(0)
    centres = 5 * np.eye(3, 10)[rng.choice(3, (2, 300), p=[0.6, 0.3, 0.1])]
    return stls.match(*(centres + rng.standard_normal(centres.shape)))


def mostly_wrong_known_pairs():
    Y1, Y2, truth = model(60, 2, 0.003)
    return stls.match(Y1, Y2, known=[(truth[0], 1), (truth[1], 0), (truth[2], 2)])


def rotated_embeddings_as_a_translation():
    return stls.match(*model(200, 40)[:2], family="translation")


@pytest.mark.parametrize(
    ("verdict", "solve"),
    [
        (Verdict.RELIABLE, lambda: stls.match(*drawn(patterns.scattered)[:2])),
        (Verdict.CHANCE, lambda: stls.match(*drawn(patterns.unrelated)[:2])),
        (Verdict.AMBIGUOUS, lambda: stls.match(*drawn(patterns.symmetric)[:2])),
        (Verdict.AMBIGUOUS_MIRROR, lambda: stls.match(*drawn(patterns.skull)[:2])),
        (Verdict.AMBIGUOUS_MOTION, lambda: stls.match(*drawn(patterns.hot_pixels)[:2])),
        (Verdict.SHAPE_ONLY, two_samples_of_a_shape),
        (Verdict.WRONG_FAMILY, rotated_embeddings_as_a_translation),
        (Verdict.CONTRADICTED, mostly_wrong_known_pairs),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_each_verdict_is_given_with_its_sentence(verdict, solve):
    fit = solve()
    assert fit.verdict is verdict
    assert fit.reliable == (verdict is Verdict.RELIABLE)
    assert bool(fit.rivals) == verdict.ambiguous
    assert fit.reason[:20] == verdict.sentence(maps=2, pairs=1, other_pairs=1)[:20]


def test_every_verdict_has_a_sentence():
    assert all(verdict.sentence(maps=2, pairs=9, other_pairs=5, error=0.2) for verdict in Verdict)


def symmetric_embeddings(rng):
    half = problems.embeddings(150, (64, 64), noise=0)[0].astype(float)
    half -= half.mean(axis=0)
    return patterns.observed(rng, *patterns.noisy(rng, np.vstack([half, -half]), 0.001))


@pytest.mark.parametrize(
    "pattern",
    [
        patterns.skull,
        patterns.symmetric,
        partial(patterns.symmetric, n=4000, sigma=0.05, lost=0),
        partial(patterns.outline, warp=0.05, sigma=1e-3),
        symmetric_embeddings,
    ],
)
def test_rivals_are_other_maps_that_fit_in_the_callers_units(pattern):
    Y1, Y2, _ = drawn(pattern)
    fit = stls.match(Y1, Y2)
    tree = KDTree(Y2)
    misfit = np.median(tree.query(fit.transform(Y1))[0])
    assert fit.rivals
    for rival in fit.rivals:
        assert np.median(tree.query(rival(Y1))[0]) < 2 * misfit
        assert np.median(np.linalg.norm(rival(Y1) - fit.transform(Y1), axis=1)) > 5 * misfit


def test_the_rival_of_moving_stars_is_the_map_that_leaves_hot_pixels_in_place():
    Y1, Y2, _ = drawn(patterns.hot_pixels)
    (rival,) = stls.match(Y1, Y2).rivals
    np.testing.assert_allclose(rival(Y1), Y1, atol=1e-6)


def test_the_log_says_what_was_tried_and_why_the_winner_won(caplog):
    Y1, Y2, _ = drawn(patterns.skull)
    quiet = stls.match(Y1, Y2)
    assert not caplog.text
    with caplog.at_level(logging.DEBUG, "stls.matching"):
        logged = stls.match(Y1, Y2)
    assert np.array_equal(logged.confidence, quiet.confidence)
    for words in ("points on 3 axes", "geometric hashing", "so it is a rival", "ambiguous_mirror"):
        assert words in caplog.text
