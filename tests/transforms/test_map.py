import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stls
from stls.transforms import Map, Warp

seeds = st.integers(0, 9999)


def smooth_map(rng, p, bend):
    """A spline whose weights are orthogonal to affine functions, as those of `match` are."""
    knots = rng.standard_normal((20, p))
    design = np.column_stack([knots, np.ones(20)])
    weights = rng.standard_normal((20, p))
    weights -= design @ np.linalg.lstsq(design, weights)[0]
    affine = Map.affine(stls.random_map(p, 2, rng), rng.standard_normal(p))
    return Map("smooth", affine.matrix, Warp(np.eye(p), knots, bend * weights))


@given(seeds, st.integers(1, 5), st.integers(0, 3))
def test_the_inverse_of_an_affine_map_carries_rows_back_whatever_their_units(seed, p, extra):
    rng = np.random.default_rng(seed)
    units = 10.0 ** rng.integers(-9, 9, p)
    R = stls.random_map(p + extra, 3, rng)[:p] / units[:, None]
    forward = Map.affine(R, 1e4 * rng.standard_normal(p + extra))
    X = rng.standard_normal((10, p))
    np.testing.assert_allclose(forward.inverse()(forward(X * units)) / units, X, atol=1e-7)


@given(seeds, st.integers(2, 3))
def test_the_inverse_of_a_homography_is_numpys_inverse(seed, p):
    matrix = np.eye(p + 1) + np.random.default_rng(seed).uniform(-0.2, 0.2, (p + 1, p + 1))
    inverse = Map("projective", matrix).inverse()
    assert inverse.family == "projective"
    np.testing.assert_allclose(inverse.matrix, np.linalg.inv(matrix), atol=1e-12)


@given(seeds, st.integers(2, 3))
def test_a_smooth_map_is_inverted_even_far_from_its_knots(seed, p):
    rng = np.random.default_rng(seed)
    forward = smooth_map(rng, p, bend=0.003)
    X = 5 * rng.standard_normal((50, p))
    np.testing.assert_allclose(forward.inverse()(forward(X)), X, atol=1e-6)
    assert forward.inverse().inverse() is forward


def test_the_derivative_of_a_warp_agrees_with_finite_differences():
    rng = np.random.default_rng(0)
    warp = Warp(rng.random((3, 2)), rng.random((5, 2)), rng.random((5, 4)))
    x = rng.random((1, 3))
    differences = (warp(x + 1e-7 * np.eye(3)) - warp(x)) / 1e-7
    np.testing.assert_allclose(warp.jacobians(x)[0], differences, atol=1e-5)


@pytest.mark.parametrize("R", [np.ones((2, 2)), np.eye(3, 2), np.zeros((2, 2))])
def test_a_map_that_merges_points_has_no_inverse(R):
    with pytest.raises(stls.InputError, match="no inverse"):
        Map.affine(R, 1).inverse()


def test_a_smooth_map_that_folds_says_so():
    rng = np.random.default_rng(0)
    with pytest.raises(stls.InputError, match="folds"):
        smooth_map(rng, 2, bend=3).inverse()(10 * rng.standard_normal((200, 2)))


def test_the_inverse_keeps_single_precision():
    forward = smooth_map(np.random.default_rng(0), 2, bend=0.003)
    assert forward.inverse()(np.ones((3, 2), np.float32)).dtype == np.float32


def test_a_far_origin_is_not_taken_for_a_fold():
    rng = np.random.default_rng(0)
    near = smooth_map(rng, 2, bend=0.003)
    far = Map("smooth", near.matrix @ Map.affine(np.eye(2), 5e9).matrix, near.warp)
    X = rng.standard_normal((50, 2))
    np.testing.assert_allclose(far.inverse()(far(X)), X, atol=1e-3)
