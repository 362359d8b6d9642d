from itertools import product

import numpy as np
import problems
import pytest
from scenes import nasty

import stls
from stls.matching import STARTS, Start

FAMILY_NAMES = ["translation", "rigid", "similarity", "affine", "projective", "smooth"]


def shuffled(X, sigma=0.0, seed=0, condition=2):
    """Noisy copies of X, the second shuffled, mapped and shifted; and the truth."""
    rng = np.random.default_rng(seed)
    truth, R = rng.permutation(len(X)), stls.random_map(X.shape[1], condition, rng)
    E1, E2 = sigma * rng.standard_normal((2, *X.shape))
    return X + E1, X[truth] @ R + 3 + E2, truth


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape)


@pytest.mark.parametrize("p", [2, 3, 5, 10, 30])
@pytest.mark.parametrize("sigma", [0.05, 0.2])
def test_recovers_the_map_on_the_model(p, sigma):
    for seed in range(3):
        problem = problems.general(300, p, sigma, seed)
        fit = stls.match(problem.Y1, problem.Y2)
        assert stls.r_error(problem.R, fit.R) < 0.2
        assert (fit.pairing >= 0).all()
        assert fit.reliable or sigma > 0.1


@pytest.mark.parametrize(("n", "p"), [(8000, 2), (4000, 20)])
def test_large_sets(n, p):
    problem = problems.general(n, p, 0.05, 0)
    fit = stls.match(problem.Y1, problem.Y2)
    assert stls.r_error(problem.R, fit.R) < 0.03
    assert fit.noise == pytest.approx(0.05, rel=0.2)


def test_same_seed_same_answer():
    problem = problems.general(100, 3, 0.2, 0)
    first, second = (stls.match(problem.Y1, problem.Y2, seed=5) for _ in range(2))
    assert np.array_equal(first.pairing, second.pairing)
    assert np.array_equal(first.confidence, second.confidence)


@pytest.mark.parametrize(
    ("scale1", "scale2", "shift"),
    [
        (1e-6, 1e6, 0),
        (1e6, 1e-6, 0),
        (1, 1, 1e6),
        (1e-150, 1e-150, 0),
        ([1e6, 1e-6, 1], [1, 1e3, 1e-4], 0),
    ],
)
def test_units_and_origin_do_not_matter(scale1, scale2, shift):
    Y1, Y2, truth = shuffled(normal(80, 3), 0.01)
    plain, fit = stls.match(Y1, Y2), stls.match(Y1 * scale1 + shift, Y2 * scale2 - shift)
    assert np.array_equal(fit.pairing, truth)
    back = (fit.transform(Y1 * scale1 + shift) + shift) / scale2
    np.testing.assert_allclose(back, plain.transform(Y1), atol=1e-3)
    if np.isscalar(scale2):
        assert fit.noise / scale2 == pytest.approx(plain.noise, rel=0.05)


@pytest.mark.parametrize("sigma", [0, 1e-3])
@pytest.mark.parametrize(
    "X",
    [
        normal(100, 2) @ normal(2, 3),
        np.column_stack([normal(100, 2), np.full(100, 0.1)]),
        normal(20, 1) ** 3 @ normal(1, 3),
        normal(200, 4) @ normal(4, 20),
        np.repeat(normal(40, 2), 3, axis=0),
        np.exp(2 * normal(150, 3)),
        np.arange(1.0, 9)[:, None] ** 2,
    ],
    ids=["plane", "constant column", "line", "thin", "repeated rows", "heavy tails", "one column"],
)
def test_flat_and_repeated_data(X, sigma):
    Y1, Y2, truth = shuffled(X, sigma)
    fit = stls.match(Y1, Y2)
    assert np.mean((X[fit.pairing] == X[truth]).all(axis=1) & (fit.pairing >= 0)) >= 0.9
    assert np.abs(fit.transform(Y1[truth]) - Y2).mean() < 5 * sigma + 1e-9
    assert np.linalg.matrix_rank(fit.R) == X.shape[1]


def test_small_integers_do_not_overflow():
    Y1 = np.random.default_rng(0).permutation(256 * 256)[:50].astype(np.uint16).view(np.uint8)
    Y1 = Y1.reshape(50, 2)
    assert np.array_equal(stls.match(Y1, 255 - Y1[::-1, ::-1]).pairing, np.arange(50)[::-1])


def test_a_mild_warp_is_not_taken_for_outliers():
    angles = np.sort(np.random.default_rng(0).uniform(0, 5.5, 90))
    X = np.column_stack([np.cos(angles), np.sin(angles)]) * (1 + angles / 4)[:, None]
    warped = X + 0.015 * np.exp(1.5 * X[:, ::-1])
    assert (
        np.mean(stls.match(X, warped[::-1] @ stls.rotation(2, 130)).pairing == np.arange(90)[::-1])
        > 0.95
    )


@pytest.mark.parametrize("p", [2, 3])
@pytest.mark.parametrize("kind", ["missing from Y1", "missing from Y2", *problems.OUTLIERS])
def test_missing_rows_and_outliers(kind, p):
    right, aside = [], []
    for seed in range(3):
        Y1, Y2, truth = problems.untidy(kind, p, seed)
        fit = stls.match(Y1, Y2)
        right += list((fit.pairing == truth)[truth >= 0])
        aside += list(fit.pairing[truth < 0] == -1)
        assert (fit.confidence[fit.pairing < 0] == 0).all()
    assert np.mean(right) >= 0.95
    assert sum(aside) >= 0.8 * len(aside)


def test_outliers_in_a_large_set():
    Y1, Y2, truth = problems.untidy("in its box", 3, 0, n=5000)
    assert np.mean((stls.match(Y1, Y2).pairing == truth)[truth >= 0]) > 0.95


GRID = np.array(list(product(range(5), range(7))), float)
SYMMETRIC = {
    "grid": GRID,
    "polygon": np.exp(2j * np.pi * np.arange(12) / 12)[:, None].view(float),
    "mirrored cloud": np.vstack([normal(60, 3), normal(60, 3) * [1, 1, -1]]),
    "opposite pairs": np.vstack([normal(60, 10), -normal(60, 10)]),
    "hypercube": np.array(list(product(range(2), repeat=6)), float),
}


@pytest.mark.parametrize("sigma", [0, 0.01])
@pytest.mark.parametrize("name", SYMMETRIC)
def test_symmetric_shapes_are_ambiguous(name, sigma):
    for seed in range(3):
        fit = stls.match(*shuffled(SYMMETRIC[name], sigma, seed)[:2])
        assert not fit.reliable
        assert fit.reason.startswith("ambiguous")


@pytest.mark.parametrize("name", SYMMETRIC)
def test_known_pairs_settle_a_symmetry(name):
    Y1, Y2, truth = shuffled(SYMMETRIC[name], 0.01)
    rows = np.random.default_rng(1).permutation(len(truth))[: 8 if name == "hypercube" else 3]
    fit = stls.match(Y1, Y2, known=np.column_stack([truth[rows], rows]))
    assert np.mean(fit.pairing == truth) > 0.95
    assert fit.reliable


def test_a_wrong_known_pair_is_kept_and_spoils_nothing_else():
    Y1, Y2, truth = shuffled(normal(60, 2), 0.003)
    fit = stls.match(Y1, Y2, known=[(truth[0], 1), (truth[5], 5)])
    assert (fit.pairing[1], list(fit.contradicted)) == (truth[0], [1])
    assert (fit.confidence[1], fit.confidence[5]) == (0, 1)
    assert "contradicts 1 of 2 known pairs" in fit.reason
    assert np.array_equal(fit.pairing[2:], truth[2:])
    assert np.abs(fit.transform(Y1[truth]) - Y2).max() < 0.03


def test_all_pairs_known():
    Y1, Y2, truth = shuffled(normal(6, 2), 0.01)
    fit = stls.match(Y1, Y2, known=list(zip(truth, range(6), strict=True)))
    assert np.array_equal(fit.pairing, truth)
    assert np.abs(fit.transform(Y1[truth]) - Y2).max() < 0.1


@pytest.mark.parametrize(
    ("known", "cause"),
    [
        ([(0, 9)], "row 9 of Y2"),
        ([(0, 1), (0, 2)], "row 0 of Y1 two partners"),
        ([1, 2], "pairs of"),
    ],
)
def test_bad_known_pairs(known, cause):
    with pytest.raises(stls.InputError, match=cause):
        stls.match(normal(9, 2), normal(9, 2), known=known)


@pytest.mark.parametrize(
    ("shape", "options", "cause"),
    [
        ((4, 3), {}, "at least 5, and Y2 has 4"),
        ((5, 3), {"family": "projective"}, "projective: 3 columns need at least 6"),
        ((9, 2), {"family": "rigid"}, "rigid map needs .* the same number of columns"),
        ((9, 3), {"family": "rigd"}, "did you mean 'rigid'"),
        ((9, 3), {"family": "translation", "mirror": True}, "cannot mirror"),
        ((9, 3), {"mirror": "no"}, "mirror must be"),
    ],
)
def test_impossible_requests(shape, options, cause):
    with pytest.raises(stls.InputError, match=cause):
        stls.match(normal(9, 3), normal(*shape), **options)


@pytest.mark.parametrize("sigma", [0.02, 0.07, 0.2])
def test_confidence_and_noise_are_calibrated(sigma):
    drawn = [stls.simulate(300, sigma=sigma, seed=seed) for seed in range(10)]
    fits = [stls.match(problem.Y1, problem.Y2) for problem in drawn]
    right = np.ravel([fit.pairing == each.truth for fit, each in zip(fits, drawn, strict=True)])
    assert problems.calibration_error(np.ravel([fit.confidence for fit in fits]), right) < 0.05
    assert np.median([fit.noise for fit in fits]) == pytest.approx(sigma, rel=0.1)


@pytest.mark.parametrize(("n", "p"), [(30, 2), (30, 10), (300, 2), (300, 3)])
@pytest.mark.parametrize("law", ["standard_normal", "random", "standard_exponential"])
def test_unrelated_clouds_are_not_reliable(n, p, law):
    for seed in range(3 if n < 100 else 1):
        fit = stls.match(*getattr(np.random.default_rng(seed), law)((2, n, p)))
        assert not fit.reliable
        assert fit.confidence.mean() < 0.4


def test_an_added_source_is_used():
    efforts = []

    def source(sets, rng, effort):
        efforts.append(effort)
        yield Start(np.eye(sets.rank))

    stls.match(*shuffled(normal(50, 2))[:2], starts=[*STARTS, source])
    assert efforts == [0]  # an easy problem stops after one pass


def test_a_large_set_against_a_few_rows_with_a_far_one():
    few = [[-0.7, -0.1, 0], [-0.1, -487, -221], [0, -1.5, -2.1], [0, -37, 0.1], [204378, -2, 0]]
    assert len(stls.match(normal(1500, 3), few).pairing) == 5


@pytest.mark.parametrize("seed", range(120))
def test_any_input_gets_an_answer_or_a_reason(seed):
    rng = np.random.default_rng(seed)
    Y1, Y2 = nasty(rng, 1 + seed % 4), nasty(rng, 1 + seed % 4)
    family = rng.choice(["auto", *FAMILY_NAMES]) if seed % 3 == 0 else "auto"
    try:
        fit = stls.match(Y1, Y2, family=family, mirror=[None, False][seed % 2])
    except stls.InputError as error:
        assert "too few rows" in str(error) or "same point" in str(error)
        return
    assert family in ("auto", fit.family)
    partners = fit.pairing[fit.pairing >= 0]
    assert len(set(partners)) == len(partners)
    assert np.isfinite([*fit.R.ravel(), *fit.offset, fit.noise]).all()
    assert ((fit.confidence >= 0) & (fit.confidence <= 1)).all()


@pytest.mark.parametrize("seed", range(2))
def test_two_samples_of_the_same_clusters_are_not_reliable(seed):
    rng = np.random.default_rng(seed)
    centres = 5 * np.eye(3, 10)[rng.choice(3, (2, 300), p=[0.6, 0.3, 0.1])]
    assert not stls.match(*(centres + rng.standard_normal(centres.shape))).reliable


def test_gaps_in_two_unrelated_lines_do_not_pass_for_clusters():
    drawn = np.random.default_rng(0).standard_normal((60, 2, 200, 1))
    assert not any(stls.match(*pair).reliable for pair in drawn)
