"""Embeddings: sets of different widths, of more columns than rows, or that share few items."""

import numpy as np
import problems
import pytest
from aligners import unit
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import stls
from stls.matching import STARTS
from stls.matching.embeddings import EmbeddingMatcher, annealing, decoys, self_learning, views
from stls.matching.embeddings.config import EmbeddingConfig
from stls.matching.embeddings.margins import MarginPairs
from stls.matching.embeddings.top_scores import top_scores
from stls.matching.request import checked_request
from stls.matching.selection import select


def normal(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).standard_normal(shape)


def copies(X, R, sigma):
    truth = np.random.default_rng(0).permutation(len(X))
    Y2 = X[truth] @ R + 3
    return X + sigma * normal(*X.shape, seed=1), Y2 + sigma * normal(*Y2.shape, seed=2), truth


def rotation(p):
    return np.linalg.qr(normal(p, p))[0]


def right(fit, truth):
    return np.mean((fit.pairing == truth)[truth >= 0])


def found_anew(fit, new):
    return np.mean((unit(fit.transform(new[0])) @ unit(new[1]).T).argmax(axis=1) == range(200))


def prepared(Y1, Y2, **settings):
    request = checked_request(Y1, Y2, "auto", None, None, STARTS, print)
    return EmbeddingMatcher(request, request.shared_axes, EmbeddingConfig(**settings))


@pytest.mark.parametrize(("n", "widths"), [(500, (96, 128)), (100, (300, 200))])
def test_two_models_are_aligned_in_single_precision(n, widths):
    Y1, Y2, truth, new = problems.embeddings(n, widths)
    fit = stls.match(Y1, Y2)
    assert fit.reliable
    assert right(fit, truth) > 0.98
    assert np.mean(fit.confidence >= 0.9) > 0.7
    assert found_anew(fit, new) > 0.9
    assert fit.R.shape == widths
    assert fit.R.dtype == fit.transform(Y1).dtype == np.float32


def test_half_shared():
    Y1, Y2, truth, _ = problems.embeddings(1000, shared=0.5)
    fit = stls.match(Y1, Y2)
    assert fit.reliable
    assert right(fit, truth) > 0.95
    assert problems.calibration_error(fit.confidence, (fit.pairing == truth) & (truth >= 0)) < 0.2


def test_with_none_shared_the_map_is_useful_and_no_pair_is_trusted():
    Y1, Y2, _, new = problems.embeddings(1000, shared=0)
    fit = stls.match(Y1, Y2)
    assert found_anew(fit, new) > 0.85
    assert not fit.reliable
    assert fit.confidence.mean() < 0.02


def test_large_sets_are_searched_on_a_part():
    Y1, Y2, truth, _ = problems.embeddings(900)
    matcher = prepared(Y1, Y2, part_rows=500)
    rng = np.random.default_rng(0)
    assert matcher.sets.large
    assert right(matcher.finish(select(matcher.search(rng)), rng), truth) > 0.98


@pytest.mark.parametrize(("n", "p", "clusters"), [(40, 200, 0), (300, 64, 0), (500, 64, 50)])
def test_unrelated_rows_are_not_reliable_though_a_map_could_fit_them(n, p, clusters):
    centres = normal(clusters or 1, p)[np.arange(n) % (clusters or 1)]
    fit = stls.match(*(2 * centres + normal(n, p, seed=seed) for seed in (1, 2)))
    assert not fit.reliable
    assert fit.confidence.mean() < 0.05


def test_a_symmetric_set_is_ambiguous_until_pairs_are_known():
    half = problems.embeddings(150, (64, 64), noise=0)[0].astype(float)
    half -= half.mean(axis=0)
    Y1, Y2, truth = copies(np.vstack([half, -half]), rotation(64), 0.01)
    assert stls.match(Y1, Y2).reason.startswith("ambiguous")
    fit = stls.match(Y1, Y2, known=[(truth[i], i) for i in range(3)])
    assert fit.reliable
    assert right(fit, truth) == 1


def test_known_pairs_solve_what_the_search_cannot_and_a_slip_is_named():
    Y1, Y2, truth, _ = problems.embeddings(200, noise=0.8)
    assert right(stls.match(Y1, Y2), truth) < 0.5
    assert right(stls.match(Y1, Y2, known=[(truth[i], i) for i in range(30)]), truth) > 0.8
    Y1, Y2, truth, _ = problems.embeddings(200)
    fit = stls.match(Y1, Y2, known=[(truth[0], 0), (truth[1], 1), (truth[3], 2)])
    assert (fit.contradicted.tolist(), fit.pairing[2], fit.confidence[2]) == ([2], truth[3], 0)


def test_copies_of_a_row_share_its_confidence():
    X = np.repeat(normal(150, 50), [1, 1, 1, 1, 3] * 30, axis=0)
    Y1, Y2, truth = copies(X, rotation(50), 0)
    counts = np.repeat([1, 1, 1, 1, 3] * 30, [1, 1, 1, 1, 3] * 30)
    assert stls.match(Y1, Y2).confidence == pytest.approx(1 / counts[truth], abs=0.05)


@pytest.mark.parametrize(
    ("R", "family"),
    [
        (np.eye(50), "translation"),
        (rotation(50), "rigid"),
        (3 * rotation(50), "similarity"),
        (stls.random_map(50, 3, np.random.default_rng(0)), "affine"),
        (normal(50, 70), "affine"),
    ],
)
def test_the_papers_model_gets_its_own_map(R, family):
    Y1, Y2, truth = copies(normal(300, 50), R, 1e-3)
    fit = stls.match(Y1, Y2)
    assert (fit.family, fit.reliable, right(fit, truth)) == (family, True, 1)
    assert np.linalg.norm(fit.R - R) < 2e-3 * np.linalg.norm(R)
    centred = np.hstack([Y2, Y1[truth]]) - np.hstack([Y2, Y1]).mean(axis=0)
    assert fit.objective == pytest.approx(np.sum(np.linalg.svd(centred)[1][50:] ** 2), rel=1e-5)


@pytest.mark.parametrize(("latent", "p1", "p2"), [(3, 3, 5), (8, 8, 5), (3, 60, 80), (3, 3, 2)])
def test_few_dimensions_in_different_widths(latent, p1, p2):
    X, R = normal(200, latent) @ rotation(p1)[:latent], normal(p1, p2)
    Y1, Y2, truth = copies(X, R, 0.002)
    fit = stls.match(Y1, Y2, known=[(truth[i], i) for i in range((p1 + 3) * (p2 < latent))])
    assert fit.reliable
    assert right(fit, truth) > 0.98
    assert fit.transform(X) == pytest.approx(X @ R + 3, abs=0.02)


def test_wild_rows_and_units_do_not_matter():
    Y1, Y2, truth = copies(normal(300, 40), rotation(40), 0.01)
    Y1[:, 0] *= 1e9
    Y2[:3] = 1e12 * normal(3, 40)
    assert right(stls.match(Y1 * 1e-100, Y2), truth) > 0.98


@pytest.mark.parametrize(
    ("shapes", "options", "cause"),
    [
        (((30, 4097), (30, 5)), {}, "limit of 4,096 columns"),
        (((23, 50), (30, 50)), {}, "50 columns need at least 24"),
        (((30, 50), (30, 50)), {"family": "smooth"}, "too free"),
        (((30, 3), (30, 4)), {"mirror": False}, "same number of columns"),
    ],
)
def test_refusals(shapes, options, cause):
    with pytest.raises(stls.InputError, match=cause):
        stls.match(*(normal(*shape) for shape in shapes), **options)


@given(st.integers(6, 700), st.integers(6, 700), st.integers(1, 32))
def test_best_equals_sorting(n, m, k):
    A, B = views.unit(normal(n, 9)), views.unit(normal(m, 9, seed=1))
    best, scores = top_scores(A, B, k), A @ B.T
    assert np.take_along_axis(scores, best.columns, 1) == pytest.approx(
        -np.sort(-scores)[:, :k], abs=1e-5
    )
    assert (
        np.corrcoef(best.column_scores.ravel(), -np.sort(-scores.T)[:, :5].ravel())[0, 1] > 0.99999
    )


def test_scores_leave_out_both_rows_own_pairs():
    sets = prepared(*problems.embeddings(30, (40, 50))[:2]).sets
    P = np.random.default_rng(0).random((30, 30)) ** 8
    Gx, Gy = (rows @ rows.T - np.eye(30) for rows in (sets.x, sets.y))
    plain = Gx @ P @ Gy / np.sqrt(np.outer(Gx**2 @ P.sum(axis=1), Gy**2 @ P.sum(axis=0)))
    assert np.array_equal(
        self_learning.scores_from_pairs(sets, csr_array(P)).columns[:, 0], plain.argmax(axis=1)
    )


def test_chances_follow_the_share_of_true_pairs_at_each_margin():
    true = np.arange(8000) < 4000
    margins = normal(8000) + 3 * true
    false = normal(8000, seed=1)
    pairs = MarginPairs(np.arange(8000), margins, margins, None)
    chances = decoys.pair_probabilities(pairs, MarginPairs(None, false, false, None))
    assert problems.calibration_error(chances, true) < 0.03


def test_consensus_of_maps_that_are_each_right_in_part():
    Y1, Y2, truth, _ = problems.embeddings(400)
    matcher = prepared(Y1, Y2)
    sets = matcher.sets
    partners = np.argsort(matcher.white.order1)[truth[matcher.white.order2]]
    rng = np.random.default_rng(0)
    maps = []
    for _ in range(8):
        kept = np.where(rng.random(400) < 0.025, partners, rng.permutation(400))
        maps.append(sets.X[kept].T @ sets.Y)
    assert not self_learning.refine(sets, annealing.consensus(sets, maps[:1]).R).significant
    assert self_learning.refine(sets, annealing.consensus(sets, maps).R).significant


def test_every_pair_known_padding_rows_and_a_family_that_does_not_fit():
    Y1, Y2, truth, _ = problems.embeddings(200, noise=0.3, widths=(96, 96))
    assert stls.match(Y1, Y2, known=np.column_stack([truth, range(200)])).reliable
    padded = stls.match(*(np.vstack([own, np.zeros((300, 96))]) for own in (Y1, Y2)))
    assert np.mean(padded.pairing[:200] == truth) > 0.95
    assert "not under a map" in stls.match(Y1, Y2, family="translation").reason


@pytest.mark.parametrize("mirror", [False, True])
def test_the_hand_asked_for_is_kept(mirror):
    Y1, Y2, _ = copies(normal(200, 40), stls.random_map(40, 2, np.random.default_rng(0)), 0.01)
    fit, free = stls.match(Y1, Y2, mirror=mirror), stls.match(Y1, Y2)
    assert (np.linalg.det(fit.R) < 0) == mirror
    assert fit.reliable == ((np.linalg.det(free.R) < 0) == mirror)
