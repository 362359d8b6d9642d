import linked
import numpy as np
import pandas as pd
import problems
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import linregress

import stls


def outcomes(draw, count=12):
    """The error over the true links', coverage, calibration error, and the share reliable."""
    files = [draw(seed) for seed in range(count)]
    fits = [stls.regress(file.X, file.Y, **file.options) for file in files]
    rows = []
    for (X, Y, truth, coef, options), fit in zip(files, fits, strict=True):
        oracle = linked.least_squares(X[truth], Y, options.get("x_noise", 0))[0]
        errors = (np.mean((each - coef) ** 2) for each in (fit.coef, oracle))
        rows.append([*errors, np.mean((fit.low <= coef) & (coef <= fit.high)), fit.reliable])
        assert np.array_equal(np.sort(fit.pairing), np.arange(len(X)))
        assert np.array_equal(
            options.get("blocks", 0 * truth)[fit.pairing], options.get("blocks", 0 * truth)
        )
    ours, oracle, coverage, reliable = np.mean(rows, axis=0)
    right = np.ravel([fit.pairing == file.truth for file, fit in zip(files, fits, strict=True)])
    calibration = problems.calibration_error(np.ravel([fit.confidence for fit in fits]), right)
    return np.sqrt(ours / oracle), coverage, calibration, reliable


@pytest.mark.parametrize(
    ("options", "most"),
    [
        ({"wrong": 0}, 1.02),
        ({}, 1.8),
        ({"df": 3}, 1.4),
        ({"noise": 2, "known": True}, 1.8),
        ({"wrong": 0.7, "q": 3, "noise": 0.1}, 1.3),
        ({"wrong": 0.5, "q": 3, "noise": 0.3, "x_noise": 0.4}, 1.9),
        ({"wrong": 1, "blocks": True}, 1.7),
        ({"blocks": True}, 1.3),
        ({"wrong": 1, "blocks": True, "q": 3, "noise": 0.3, "x_noise": 0.4}, 1.3),
    ],
    ids=str,
)
def test_error_coverage_and_calibration(options, most):
    error, coverage, calibration, reliable = outcomes(
        lambda seed: linked.simulated(seed, **options)
    )
    assert (error < most, coverage > 0.87, calibration < 0.04, reliable) == (True, True, True, 1)


def test_links_that_say_nothing_are_not_reliable():
    X, Y, *_ = linked.simulated(0, wrong=1)
    assert "too weak" in stls.regress(X, Y).reason
    assert "too few" in stls.regress(X, Y, blocks=np.arange(1000) % 3).reason
    assert "as many responses" in stls.regress(X[:40], Y[:40], wrong=1).reason


@pytest.mark.parametrize("x_noise", [None, 0.1])
def test_the_papers_problem_gets_intervals_for_r(x_noise):
    drawn = [problems.general(150, 3, 0.1, seed) for seed in range(4)]
    fits = [stls.regress(each.Y1, each.Y2, np.zeros(150), x_noise) for each in drawn]
    z = np.array([(fit.coef - each.R) / fit.stderr for fit, each in zip(fits, drawn, strict=True)])
    assert all(fit.reliable for fit in fits)
    assert 0.5 < np.sqrt(np.mean(z**2)) < 1.4


def test_with_no_wrong_link_it_is_least_squares():
    X, Y, *_ = linked.simulated(0, n=5000, p=1, wrong=0)
    fit, plain = stls.regress(X + 3, Y, wrong=0, level=0.9), linregress(X[:, 0] + 3, Y[:, 0])
    assert (fit.coef.item(), fit.intercept.item()) == pytest.approx(plain[:2])
    errors = plain.stderr, plain.intercept_stderr
    assert (fit.stderr.item(), fit.intercept_stderr.item()) == pytest.approx(errors, rel=0.05)
    assert fit.high - fit.coef == pytest.approx(1.645 * fit.stderr, rel=1e-3)


@settings(max_examples=8)
@given(st.integers(-100, 100), st.integers(-100, 100), st.booleans())
def test_units_do_not_matter_and_the_seed_fixes_the_answer(power_x, power_y, blocks):
    X, Y, *_, options = linked.simulated(0, n=200, p=2, blocks=blocks)
    units = np.array([2.0**power_x, 1])
    fit, scaled = (
        stls.regress(X, Y, **options),
        stls.regress(X * units, Y * 2.0**power_y, **options),
    )
    assert scaled.high * units[:, None] / 2.0**power_y == pytest.approx(fit.high, rel=1e-6)
    assert np.array_equal(scaled.pairing, fit.pairing)


def frame():
    X, Y, *_ = linked.simulated(0, n=60, p=2)
    return pd.DataFrame({"age": X[:, 0], "height": X[:, 1], "weight": Y[:, 0]})


def test_the_summary_and_x_noise_keep_the_users_names():
    data = frame()
    fit = stls.regress(data[["age", "height"]], data["weight"], x_noise={"height": 0.3})
    lines = [line.split() for line in fit.summary().splitlines()[:4]]
    assert [line[0] for line in lines] == ["weight", "(intercept)", "age", "height"]
    assert float(lines[3][3]) == pytest.approx(fit.low[1, 0], rel=1e-3)
    for same in ([0, 0.3], np.diag([0, 0.09])):
        assert stls.regress(
            data[["age", "height"]], data["weight"], x_noise=same
        ).coef == pytest.approx(fit.coef)


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda X: X.assign(both=X.age - X.height), {}, "'both' is collinear with 'age', 'height'"),
        (lambda X: X.assign(one=1), {}, "'one' is constant"),
        (lambda X: X[:50], {}, "one row for each link"),
        (lambda X: np.random.default_rng(0).random((60, 55)), {}, "too few rows"),
        (lambda X: X, {"x_noise": [0, 2]}, "impossible.*'height'"),
        (lambda X: X, {"x_noise": -1}, "at least 0"),
        (lambda X: X, {"x_noise": {"tall": 1}}, "'tall', which is not a predictor"),
        (lambda X: X, {"wrong": 30}, "share from 0 to 1"),
        (lambda X: X, {"level": 95}, "such as 0.95"),
        (lambda X: X, {"blocks": [1, 2]}, "one value for each"),
    ],
)
def test_bad_input_names_its_cause(change, options, cause):
    data = frame()
    with pytest.raises(stls.InputError, match=cause):
        stls.regress(change(data[["age", "height"]]), data["weight"], **options)


def test_x_noise_that_leaves_the_response_less_than_no_noise_is_refused():
    X, Y, *_ = linked.simulated(0, noise=0.1, wrong=0.1)
    with pytest.raises(stls.InputError, match="'y0' follows X more closely"):
        stls.regress(X, Y, x_noise=0.6)
