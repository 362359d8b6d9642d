"""Tables that no model of the noise describes, and files whose links are not as they seem."""

import linked
import numpy as np
import pytest

import stls
from stls.linkage.doubt import Doubt

RESPONSES = {
    "zeros": lambda signal, noise: np.maximum(signal + noise / 2, 0),
    "a ceiling": lambda signal, noise: np.minimum(signal + noise / 2, 0.7),
    "few values": lambda signal, noise: np.round(2 * np.tanh(signal + noise / 2)),
    "uneven noise": lambda signal, noise: signal + 0.5 * noise * np.exp(signal / 2),
    "skew": lambda signal, noise: np.exp(0.5 * signal + 0.3 * noise),
    "a curve": lambda signal, noise: np.tanh(2 * signal) + 0.2 * noise,
    "zeros on one side": lambda signal, noise: np.exp(signal / 2) * (noise > -0.7),
}


def population(name):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((50_000, 3))
    return X, RESPONSES[name](X @ [[0.8], [0.6], [0]], rng.standard_normal((50_000, 1)))


def covers(fit, coef):
    return (fit.low <= coef) & (coef <= fit.high)


@pytest.mark.parametrize("name", RESPONSES)
def test_a_clean_table_gets_nearly_least_squares(name):
    files = [linked.resampled(seed, *population(name), wrong=0) for seed in range(5)]
    for X, Y, *_ in files:
        fit = stls.regress(X, Y)
        coef, errors = linked.least_squares(X, Y)
        assert fit.reliable
        assert fit.wrong < 0.05
        assert np.all(np.abs(fit.coef - coef) < 1.5 * errors)
        assert covers(fit, coef - 1.9 * errors).all()


@pytest.mark.parametrize("links", [{}, {"known": True}, {"wrong": 1, "blocks": True}], ids=str)
@pytest.mark.parametrize("name", RESPONSES)
def test_intervals_cover_whatever_the_noise(name, links):
    X, Y = population(name)
    files = [linked.resampled(seed, X, Y, **links) for seed in range(12)]
    fits = [stls.regress(file.X, file.Y, **file.options) for file in files]
    assert all(fit.reliable for fit in fits)
    assert np.mean([covers(fit, files[0].coef) for fit in fits]) > 0.85
    ours = np.mean([fit.coef for fit in fits], axis=0)
    as_linked = np.mean([linked.least_squares(file.X, file.Y)[0] for file in files], axis=0)
    assert np.abs(ours - files[0].coef).max() < np.abs(as_linked - files[0].coef).max()


def test_biased_weights_give_way_to_the_anchor_in_a_large_table():
    X, Y = population("zeros on one side")
    file = linked.mislinked(X, Y, None, np.random.default_rng(0), known=True)
    fit = stls.regress(X, file.Y, **file.options)
    assert fit.coef == pytest.approx(linked.least_squares(X, Y)[0], abs=0.015)


def test_a_relation_that_fills_one_corner_is_not_taken_for_wrong_links():
    rng = np.random.default_rng(0)
    x = rng.standard_normal(20_000)
    y = np.exp(x / 2 + 0.1 * rng.standard_normal(20_000)) * (rng.random(20_000) > 0.25)
    y = np.where(rng.random(20_000) < 0.03, rng.permutation(y), y)
    slope, error = linked.least_squares(x[:, None], y[:, None])
    assert stls.regress(x, y).low.item() < slope.item() + error.item()


def test_ranks_make_the_estimate_more_precise_than_the_anchor():
    X, Y = population("a curve")
    errors = []
    for seed in range(10):
        file = linked.resampled(seed, X, Y, known=True)
        anchor = linked.least_squares(file.X, file.Y)[0] / (1 - file.options["wrong"])
        estimates = (stls.regress(file.X, file.Y, **file.options).coef, anchor)
        errors.append([np.sum((each - file.coef) ** 2) for each in estimates])
    ours, anchors = np.sum(errors, axis=0)
    assert ours < 0.6 * anchors


def test_a_weak_relation_is_not_told_from_wrong_links_until_the_share_is_given():
    X, Y, _, coef, _ = linked.simulated(0, noise=5, wrong=0.3)
    assert stls.regress(X, Y).reason == Doubt.WEAK_SIGNAL.value
    told = stls.regress(X, Y, wrong=0.3)
    assert told.reliable
    assert covers(told, coef).mean() >= 0.8


def species(rng, n=600):
    """Three large groups, whose means lie along a falling line while each one's own rises."""
    groups = rng.integers(3, size=n)
    x = 3 * groups + rng.standard_normal(n)
    return x, x - 6 * groups + 0.5 * rng.standard_normal(n), groups


def test_blocks_with_a_relation_of_their_own_do_not_pass_for_wrong_links():
    x, y, groups = species(np.random.default_rng(0))
    fit = stls.regress(x, y, blocks=groups)
    assert fit.reliable
    assert fit.coef.item() == pytest.approx(np.polyfit(x, y, 1)[0], abs=0.02)


def test_wrong_links_within_groups_are_noticed_and_blocks_mend_them():
    rng = np.random.default_rng(0)
    x, y, groups = species(rng, 2000)
    slope = np.polyfit(x, y, 1)[0]
    for group in range(3):
        rows = np.flatnonzero((groups == group) & (rng.random(2000) < 0.3))
        y[rows] = rng.permutation(y[rows])
    assert stls.regress(x, y, wrong=0.3).reason == Doubt.NOT_RANDOM.value
    advised = stls.regress(x, y, wrong=0.3, blocks=groups)
    assert advised.reliable
    assert advised.coef.item() == pytest.approx(slope, abs=0.02)


@pytest.mark.parametrize(("most", "shuffled"), [(5, True), (2, False)])
def test_copies_from_a_join_are_noticed_and_clusters_mend_them(most, shuffled):
    hits = []
    for seed in range(15):
        rng = np.random.default_rng(seed)
        X, Y, _, coef, _ = linked.simulated(seed, n=300, wrong=0.1)
        links = np.repeat(np.arange(300), rng.integers(1, most + 1, 300))
        links = rng.permutation(links) if shuffled else links
        assert stls.regress(X[links], Y[links]).reason == Doubt.COPIES.value
        advised = stls.regress(X[links], Y[links], clusters=links)
        assert advised.reliable
        hits.append(covers(advised, coef))
    assert np.mean(hits) > 0.9


def test_a_table_of_few_values_is_not_taken_for_copies():
    rng = np.random.default_rng(0)
    x = np.sort(rng.integers(4, size=2000))
    assert stls.regress(x, x + rng.integers(3, size=2000)).reliable


@pytest.mark.parametrize("sign", [1, -1])
def test_columns_that_were_sorted_apart_are_named(sign):
    x, y = np.sort(np.random.default_rng(0).normal(68, 3, (2, 300)).round(), axis=1)
    assert stls.regress(x, sign * y).reason == Doubt.SORTED.value
    assert stls.regress(x, sign * y, wrong=0).reliable


def test_an_exact_line_or_a_separating_indicator_is_not_taken_for_sorted_columns():
    rng = np.random.default_rng(0)
    x = rng.standard_normal(200)
    assert stls.regress(x, 2 * x).reliable
    assert stls.regress(x > 0, 10 * (x > 0) + rng.random(200)).reliable


def test_few_clusters_are_not_reliable():
    X, Y, *_ = linked.simulated(0, wrong=0)
    assert stls.regress(X, Y, clusters=np.arange(1000) % 4).reason == Doubt.FEW_CLUSTERS.value


def test_separation_is_not_reliable():
    x = np.random.default_rng(0).standard_normal(200)
    assert stls.regress(x, x > 0, wrong=0, family="binomial").reason == Doubt.NO_SOLUTION.value


@pytest.mark.parametrize("told", ["probabilities", "share", "blocks"])
@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
def test_each_family_covers(family, told):
    files = [linked.scored(seed, family, told, n=1000) for seed in range(15)]
    fits = [stls.regress(file.X, file.Y, **file.options) for file in files]
    assert all(fit.reliable for fit in fits)
    assert np.mean([covers(fit, files[0].coef) for fit in fits]) > 0.85
    assert np.mean([fit.coef for fit in fits], axis=0) == pytest.approx(files[0].coef, abs=0.15)


def test_safe_links_narrow_the_intervals():
    X, Y, _, _, options = linked.scored(0, "gaussian", "probabilities")
    each = stls.regress(X, Y, **options)
    alike = stls.regress(X, Y, wrong=np.full(len(X), options["wrong"].mean()))
    assert np.all(each.stderr < 0.8 * alike.stderr)
    assert np.all(each.confidence[options["wrong"] == 0] == 1)


@pytest.mark.parametrize("rows", [1, 2])
def test_a_rare_category_gets_an_honest_interval(rows):
    hits = []
    for seed in range(60):
        rng = np.random.default_rng(seed)
        X = np.column_stack([rng.standard_normal(200), np.arange(200) < rows])
        hits.append(covers(stls.regress(X, X[:, 0] + rng.standard_normal(200), wrong=0), 0)[1])
    assert np.mean(hits) > 0.87


def test_one_row_that_decides_the_slope_leaves_it_open():
    rng = np.random.default_rng(0)
    x = rng.standard_normal(200)
    y = x + rng.standard_normal(200)
    x[0] = 999
    assert covers(stls.regress(x, y, wrong=0), 1).all()


@pytest.mark.parametrize("n", [600, 50_000])
def test_doubtful_links_need_not_be_typical_rows(n):
    rng = np.random.default_rng(0)
    x = rng.standard_normal(n)
    y = 0.8 * x + 0.5 * rng.standard_normal(n)
    wrong = 0.6 * (x > 0.5)
    rows = np.flatnonzero(rng.random(n) < wrong)
    y[rows] = rng.permutation(y[rows])
    fit = stls.regress(x, y, wrong=wrong)
    assert fit.reliable
    assert covers(fit, 0.8).all()
