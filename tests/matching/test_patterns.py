"""Whole runs on point patterns that overlap in part, and on those made to fool the verdict."""

from functools import partial

import numpy as np
import patterns
import pytest
from patterns import rows_right

import stls
from stls.experiments import models

SOLVABLE = {
    "cut": partial(patterns.tiles, n=150, p=2),
    "cut in space": partial(patterns.tiles, n=200),
    "cut and sheared": patterns.sheared,
    "field in a catalogue": patterns.field,
    "field in a deeper catalogue": patterns.deeper,
    "40% outliers": patterns.outliers,
    "40% outliers in space": partial(patterns.outliers, p=3),
    "warped cells": patterns.cells,
    "warped cells, cut": partial(patterns.cells, cropped=True),
    "dither": patterns.dither,
    "outline": patterns.outline,
    "long noisy outline": partial(patterns.outline, n=250, sigma=0.001),
    "jittered lattice": partial(patterns.jittered_lattice, n=100),
    "large jittered lattice": patterns.jittered_lattice,
    "jittered lattice in space": partial(patterns.jittered_lattice, n=216, p=3),
    "drifting lattice": patterns.drifting_lattice,
    "large, cut": partial(patterns.tiles, n=6000, p=2),
}
AMBIGUOUS = {
    "plate": partial(patterns.plate, n=100),
    "large plate": partial(patterns.plate, n=1600),
    "plate in space": partial(patterns.plate, n=125, p=3),
    "fourfold": patterns.symmetric,
    "threefold in space": partial(patterns.symmetric, p=3, order=3, sigma=0.04),
    "twofold in five columns": partial(patterns.symmetric, p=5, order=2, sigma=0.05),
}


def drawn(pattern, seed):
    return pattern(np.random.default_rng(seed))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", SOLVABLE)
def test_solved_and_reliable(name, seed):
    Y1, Y2, truth = drawn(SOLVABLE[name], seed)
    fit = stls.match(Y1, Y2)
    assert rows_right(fit.pairing, truth) >= 0.96
    assert fit.reliable
    assert np.mean((fit.pairing == truth)[fit.confidence > 0.9]) > 0.97


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", AMBIGUOUS)
def test_ambiguous_with_low_confidence(name, seed):
    fit = stls.match(*drawn(AMBIGUOUS[name], seed)[:2])
    assert not fit.reliable
    assert fit.reason.startswith("ambiguous")
    assert "known pair" in fit.reason
    assert np.median(fit.confidence) <= 0.5
    assert fit.confidence.max() < 0.9


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("n", "defects"), [(60, 0.75), (200, 0.3)])
def test_of_two_maps_the_one_with_more_pairs_is_returned(n, defects, seed):
    Y1, Y2, truth = drawn(partial(patterns.hot_pixels, n=n, defects=defects), seed)
    fit = stls.match(Y1, Y2)
    assert rows_right(fit.pairing, truth) > 0.96
    assert "two maps fit" in fit.reason
    assert not fit.reliable
    settled = stls.match(Y1, Y2, known=[(n, n)])  # a defect
    assert (settled.family, settled.reliable) == ("translation", True)


@pytest.mark.parametrize("seed", range(4))
def test_a_mirror_symmetric_shape(seed):
    Y1, Y2, truth = drawn(patterns.skull, seed)
    either, upright, mirrored = (stls.match(Y1, Y2, mirror=each) for each in (None, False, True))
    assert min(rows_right(fit.pairing, truth) for fit in (either, upright)) > 0.94
    assert (either.reliable, upright.reliable, mirrored.reliable) == (False, True, True)
    assert "mirror=False" in either.reason
    assert np.linalg.det(mirrored.R) < 0 < np.linalg.det(upright.R)


@pytest.mark.parametrize("p", [2, 3, 6])
def test_a_forbidden_mirror_is_not_returned(p):
    X = np.random.default_rng(p).random((60, p))
    fit = stls.match(X, X * [-1, *[1] * (p - 1)], mirror=False)
    assert np.linalg.det(fit.R) > 0
    assert not fit.reliable


@pytest.mark.parametrize("seed", range(8))
def test_pairs_do_not_slide_along_a_warped_contour_under_a_reliable_map(seed):
    Y1, Y2, truth = drawn(
        partial(patterns.outline, warp=0.04, sigma=0.001, lost=seed % 2 / 10), seed
    )
    fit = stls.match(Y1, Y2)
    assert rows_right(fit.pairing, truth) > 0.9 or not fit.reliable


@pytest.mark.parametrize("seed", range(4))
def test_known_pairs_on_a_plate(seed):
    Y1, Y2, truth = drawn(partial(patterns.plate, n=100), seed)
    rows = np.flatnonzero(truth >= 0)[:3]
    fit = stls.match(Y1, Y2, known=np.column_stack([truth[rows], rows]))
    assert fit.reliable
    assert rows_right(fit.pairing, truth) == 1
    beside = np.argsort(np.linalg.norm(Y1 - Y1[truth[rows[0]]], axis=1))[1]
    assert not stls.match(Y1, Y2, known=[(beside, rows[0])]).reliable


def test_a_few_unrelated_rows_are_not_reliable():
    fits = [stls.match(*drawn(partial(patterns.unrelated, n=8 + s % 5), s)[:2]) for s in range(60)]
    assert not any(fit.reliable for fit in fits)
    assert max(fit.confidence.max() for fit in fits) < 0.9


@pytest.mark.parametrize("seed", range(2))
def test_unrelated_cells_are_not_reliable(seed):
    Y1, Y2 = (drawn(partial(patterns.cells, n=200), 2 * seed + k)[0] for k in (0, 1))
    assert not stls.match(Y1, Y2).reliable


def test_many_repeated_rows_all_get_partners():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((60, 2))[rng.integers(0, 60, 5000)]
    Y1, Y2, truth = patterns.observed(rng, X, X, True, rng.random(5000) < 0.8)
    fit = stls.match(Y1, Y2)
    assert (fit.pairing >= 0).all()
    assert np.array_equal(Y1[fit.pairing], Y1[truth])
    assert fit.confidence.mean() < 0.1


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("again", [0, 0.02], ids=["copied", "measured again"])
def test_repeats_of_a_point_count_once(again, seed):
    rng = np.random.default_rng(seed)
    Y1, Y2, truth = patterns.repeated(rng, 1000, again=again)
    fit = stls.match(Y1, Y2)
    assert (fit.family, fit.reliable, (fit.pairing >= 0).all()) == ("similarity", True, True)
    assert np.abs(fit.transform(Y1[truth]) - Y2).mean() < 0.1
    assert not stls.match(Y1, patterns.repeated(rng, 1000, again=again)[1]).reliable


def test_rows_of_zeros_in_both_sets_do_not_capture_the_map():
    Y1, Y2, truth = drawn(partial(patterns.scattered, n=60, lost=0), 0)
    fit = stls.match(np.vstack([Y1, np.zeros((30, 2))]), np.vstack([Y2, np.zeros((33, 2))]))
    assert rows_right(fit.pairing[:60], truth) > 0.96


def test_a_small_patch_that_fits_by_chance_is_not_reliable():
    data, search = (np.random.SeedSequence(0, spawn_key=(200, 2, 7, k)) for k in (0, 3))
    problem = models.graphs(200, 2, 0, data)
    fit = stls.match(problem.Y1, problem.Y2, int(search.generate_state(1)[0]))
    assert stls.r_error(problem.R, fit.R) < 0.2 or not fit.reliable
