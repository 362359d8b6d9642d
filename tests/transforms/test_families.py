import numpy as np
import patterns
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import orthogonal_procrustes
from scipy.stats import special_ortho_group

import stls
from stls.transforms import FAMILIES


def a_map(family, p, rng):
    Q, R = special_ortho_group.rvs(p, random_state=rng), stls.random_map(p, 1.6, rng)
    return {
        "translation": lambda X: X + 0.3,
        "rigid": lambda X: X @ Q + 5,
        "similarity": lambda X: 3 * X @ Q + 5,
        "affine": lambda X: X @ R + 5,
        "projective": lambda X: (X @ R + 1) / (1 + X.sum(axis=1, keepdims=True) / 8),
        "smooth": lambda X: X @ R + 0.04 * np.sin(4 * X[:, ::-1]),
    }[family]


@pytest.mark.parametrize("asked", [False, True])
@pytest.mark.parametrize("p", [2, 3])
@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_is_found_and_carries_new_points(family, p, asked):
    rng = np.random.default_rng(p)
    X, new, true = rng.random((200, p)), rng.uniform(0.2, 0.8, (20, p)), a_map(family, p, rng)
    noise = 0.001 * rng.standard_normal(X.shape)
    Y1, Y2, truth = patterns.observed(rng, X, true(X) + noise, *patterns.cut(rng, X, 0.1), False)
    fit = stls.match(Y1, Y2, family=family if asked else "auto")
    assert (fit.family, fit.reliable) == (family, True)
    assert patterns.rows_right(fit.pairing, truth) > 0.98
    np.testing.assert_allclose(fit.transform(new), true(new), atol=0.006)
    paired = np.column_stack([Y1, np.ones(len(Y1))])[truth[truth >= 0]]
    nearest = np.linalg.lstsq(paired, true(paired[:, :p]))[0]
    np.testing.assert_allclose(np.vstack([fit.R, fit.offset]), nearest, atol=0.01)


@given(st.integers(0, 999), st.integers(2, 5))
def test_a_rigid_map_is_scipys_procrustes_fit(seed, p):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((40, p)) * np.linspace(1, 2, p)
    Y = X @ stls.random_map(p, 1, rng) + rng.uniform(-1e-3, 1e-3, X.shape)
    R = stls.match(X, Y, family="rigid").R
    np.testing.assert_allclose(R.T @ R, np.eye(p), atol=1e-12)
    np.testing.assert_allclose(R, orthogonal_procrustes(X - X.mean(0), Y - Y.mean(0))[0], atol=2e-4)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_that_is_asked_for_is_kept_to(family):
    X = np.random.default_rng(0).random((50, 2))
    assert stls.match(X, X[::-1] + 1, family=family).family == family


def test_too_simple_a_family_is_not_reliable():
    X = np.random.default_rng(0).random((80, 2))
    assert not stls.match(X, X @ stls.rotation(2, 100), family="translation").reliable


def test_a_simple_family_needs_fewer_rows():
    X = np.array([[0, 0], [4, 0], [1, 2.0]])
    assert list(stls.match(X, X[::-1] @ stls.rotation(), family="rigid").pairing) == [2, 1, 0]


@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize("family", FAMILIES)
def test_the_inverse_of_each_family_carries_the_second_set_back(family, flat):
    rng = np.random.default_rng(0)
    X = rng.random((150, 2))
    Y = a_map(family, 2, rng)(X) + 1e-4 * rng.standard_normal(X.shape)
    if flat:
        X = np.insert(X, 2, 7, axis=1)
        Y = np.insert(Y, 2, 3, axis=1)
    fit = stls.match(1000 * X, 1000 * Y, family=family)
    np.testing.assert_allclose(fit.map.inverse()(1000 * Y) / 1000, X, atol=0.003)


MIRRORING = [name for name, family in FAMILIES.items() if family.can_mirror]


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("family", MIRRORING)
def test_flat_data_are_mirrored_only_as_asked(family, mirror):
    X = np.insert(np.random.default_rng(0).random((60, 2)), 2, 1, axis=1)
    fit = stls.match(X, X * [-1, 1, 1], family=family, mirror=mirror)
    assert (np.linalg.det(fit.R) < 0) == mirror
    np.testing.assert_allclose(fit.transform(X), X * [-1, 1, 1], atol=1e-6)


@pytest.mark.parametrize("unit", [1e-170, 1e170])
@pytest.mark.parametrize("family", FAMILIES)
def test_extreme_units_do_not_hide_a_family(family, unit):
    rng = np.random.default_rng(0)
    X = rng.random((150, 2))
    Y = a_map(family, 2, rng)(X) + 1e-4 * rng.standard_normal(X.shape)
    assert stls.match(unit * X, unit * Y).family == family


@pytest.mark.parametrize(("scale", "family"), [(1, "translation"), (2, "similarity")])
def test_noise_does_not_make_a_shrunken_map_win_on_many_axes(scale, family):
    X, Y = patterns.noisy(np.random.default_rng(0), np.random.default_rng(1).random((600, 50)), 0.1)
    assert stls.match(X, scale * Y + 1).family == family


def test_flat_embeddings_get_an_invertible_map():
    X = np.insert(np.random.default_rng(0).standard_normal((300, 40)), 0, 5, axis=1)
    Y = X * np.linspace(1, 2, 41)
    np.testing.assert_allclose(stls.match(X, Y).map.inverse()(Y), X, atol=1e-4)
