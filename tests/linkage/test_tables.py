"""Tables as analysts have them: formulas, categories, missing values, indexes and outputs."""

import pickle

import numpy as np
import pandas as pd
import pytest

import stls

FORMULA = "weight ~ age + town"


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    town = rng.choice(["Bath", "Leeds", "York"], 200)
    age = rng.uniform(20, 80, 200)
    weight = 50 + 0.5 * age + 5 * (town == "York") + rng.standard_normal(200)
    columns = {"age": age, "town": town, "weight": weight, "code": np.arange(200) % 3}
    return pd.DataFrame(columns, index=1000 + np.arange(200))


def by_hand(table):
    columns = [np.ones(len(table)), table.age, table.town == "Leeds", table.town == "York"]
    return np.column_stack(columns).astype(float)


def test_a_formula_gives_least_squares_on_treatment_contrasts(table):
    fit = stls.regress(FORMULA, table, wrong=0)
    design = by_hand(table)
    coef = np.linalg.lstsq(design, table.weight)[0]
    solver = np.linalg.pinv(design)
    residuals = (table.weight - design @ coef) / (1 - np.diag(design @ solver))
    assert list(fit.table().index) == ["(intercept)", "age", "town[T.Leeds]", "town[T.York]"]
    assert list(fit.table().columns) == ["estimate", "stderr", "low", "high"]
    np.testing.assert_allclose(fit.table()["estimate"], coef)
    np.testing.assert_allclose(fit.cov, solver * residuals.to_numpy() ** 2 @ solver.T, rtol=0.01)
    np.testing.assert_allclose(np.sqrt(np.diag(fit.cov)), fit.table()["stderr"])


def test_columns_of_text_are_categories_without_a_formula_too(table):
    fit = stls.regress(table[["age", "town"]], table["weight"])
    pd.testing.assert_frame_equal(fit.table(), stls.regress(FORMULA, table).table())


def test_transforms_interactions_and_odd_names(table):
    table = table.rename(columns={"age": "age, years"})
    fit = stls.regress("np.log(weight) ~ `age, years` * C(code) + I(Q('age, years')**2)", table)
    assert fit.responses == ["np.log(weight)"]
    assert "C(code)[T.2]" in fit.predictors
    assert len(fit.predictors) == 6


def test_whole_numbers_that_may_be_codes_are_pointed_out(table):
    assert "write C(code)" in stls.regress("weight ~ age + code", table).summary()
    assert "write C(" not in stls.regress("weight ~ age + C(code)", table).summary()


def test_large_whole_numbers_do_not_wrap(table):
    table["big"] = (table.age * 1e6).astype(np.int64)
    whole = stls.regress("weight ~ I(big**3)", table, wrong=0)
    assert whole.coef == pytest.approx(stls.regress(table.big**3.0, table.weight, wrong=0).coef)


def test_rows_with_missing_values_are_left_out_and_counted(table):
    table["block"] = np.arange(200) // 4.0
    for position, name in enumerate(["age", "town", "weight", "block"]):
        table.loc[1000 + position, name] = None
    table.loc[1000, "town"] = "Hull"
    fit = stls.regress(FORMULA, table, blocks="block")
    complete = stls.regress(FORMULA, table.dropna(), blocks="block")
    pd.testing.assert_frame_equal(fit.table(), complete.table())
    assert fit.left_out.tolist() == [0, 1, 2, 3]
    assert np.array_equal(fit.pairing, np.r_[0:4, 4 + complete.pairing])
    assert np.isnan(fit.confidence).tolist() == [True] * 4 + [False] * 196
    assert "left out for missing values: 4" in fit.summary()


def test_arrays_may_have_missing_values_too(table):
    x = table.age.to_numpy().copy()
    x[5] = np.nan
    assert stls.regress(x, table.weight.to_numpy()).left_out.tolist() == [5]


def test_pandas_objects_are_aligned_by_their_index(table):
    table["wrong"] = np.linspace(0, 0.01, 200)
    shuffled = table.sample(frac=1, random_state=0)
    fits = [
        stls.regress(table[["age"]], t.weight, wrong=t.wrong, clusters=t.index.to_series() // 4)
        for t in (table, shuffled)
    ]
    pd.testing.assert_frame_equal(fits[0].table(), fits[1].table())
    with pytest.raises(stls.InputError, match="index of Y does not match"):
        stls.regress(table[["age"]], shuffled.weight.reset_index(drop=True))


def test_predict_codes_new_rows_as_the_fitted_ones_were(table):
    new = pd.DataFrame({"town": ["York", "York", None], "age": [30, 40, 50]}, index=list("abc"))
    for fit in (stls.regress(FORMULA, table), stls.regress(table[["age", "town"]], table.weight)):
        predicted = pickle.loads(pickle.dumps(fit)).predict(new)
        assert list(predicted.index) == list("abc")
        np.testing.assert_allclose(predicted[:2], by_hand(new)[:2] @ fit.table()["estimate"])
        assert np.isnan(predicted["c"])
        with pytest.raises(stls.InputError, match="Hull"):
            fit.predict(new.assign(town="Hull"))


def test_predict_takes_arrays(table):
    X = table[["age", "code"]]
    for fit in (stls.regress(X, table.weight), stls.regress(X.to_numpy(), list(table.weight))):
        assert fit.predict([[1, 0]]) == pytest.approx(fit.intercept + fit.coef[0])
        with pytest.raises(stls.InputError, match="2 columns, not 3"):
            fit.predict([[1, 2, 3]])


def test_several_responses_are_labelled_by_response_and_term(table):
    fit = stls.regress("weight + code ~ age", table, wrong=0)
    assert fit.table().loc[("code", "age"), "estimate"] == fit.coef[0, 1]
    assert fit.cov.loc["code"].loc["age", "age"] == pytest.approx(fit.stderr[0, 1] ** 2)
    assert list(fit.predict(table).columns) == ["weight", "code"]


def test_a_response_of_two_categories_is_1_at_the_second(table):
    table["heavy"] = np.where(table.weight + 20 * np.sin(table.index) > 76, "yes", "no")
    fit = stls.regress("heavy ~ age", table, wrong=0, family="binomial")
    assert fit.responses == ["heavy[yes]"]
    assert fit.coef.item() > 0
    assert fit.predict(table).between(0, 1).all()


def test_the_repr_is_one_line(table):
    expected = "<Regression of weight (gaussian): 4 terms, 200 links, 0% wrong, reliable>"
    assert repr(stls.regress(FORMULA, table)) == expected


@pytest.mark.parametrize(
    ("formula", "options", "cause"),
    [
        ("weight ~ aeg", {}, "did you mean 'age'"),
        ("weight ~ age +", {}, "cannot apply the formula"),
        ("weight ~ nothing(age)", {}, "cannot apply the formula"),
        ("age + weight", {}, "must have the form"),
        ("weight ~ age - 1", {}, "always fitted"),
        ("weight ~ 1", {}, "no predictor"),
        ("town ~ age", {}, "3 categories"),
        ("weight ~ day", {}, "dates or times"),
        ("weight ~ np.log(code)", {}, "infinite value in row 0"),
        ("weight ~ empty", {}, "every row has a missing value"),
        ("weight ~ age", {"blocks": "twon"}, "did you mean 'town'"),
        ("weight ~ age", {"wrong": "age"}, "probabilities from 0 to 1"),
        ("weight ~ age", {"family": "logit"}, "unknown family"),
        ("weight ~ age", {"family": "poisson"}, "needs blocks, or wrong"),
        ("weight ~ age", {"family": "binomial", "wrong": 0.1}, "values from 0 to 1"),
        ("code ~ age", {"family": "poisson", "wrong": 0.1, "x_noise": 1}, "needs the family"),
        ("weight ~ age", {"wrong": 1, "clusters": "town"}, "all rows are shuffled"),
    ],
)
def test_bad_input_names_its_cause(table, formula, options, cause):
    table = table.assign(day=pd.date_range("2020-01-01", periods=200), empty=np.nan)
    with pytest.raises(stls.InputError, match=cause):
        stls.regress(formula, table, **options)


def test_a_column_of_ids_is_refused_before_it_fills_the_memory():
    table = pd.DataFrame({"id": np.arange(3000).astype(str), "y": np.arange(3000)})
    with pytest.raises(stls.InputError, match="1,000 coefficients"):
        stls.regress("y ~ id", table)


def coded():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.standard_normal(200), "k": rng.integers(1, 4, 200)})
    table["y"] = 2 * table.x + 3 * (table.k == 2) + 0.01 * rng.standard_normal(200)
    return table.astype({"k": "category"})


def test_new_rows_are_coded_with_the_types_of_the_fit():
    fit = stls.regress("y ~ x + k", coded(), wrong=0)
    new = pd.DataFrame({"x": 0, "k": [1, 2, 3]})
    assert fit.predict(new).tolist() == pytest.approx([0, 3, 0], abs=0.01)
    with pytest.raises(stls.InputError, match="no fitted row has"):
        fit.predict(new.assign(k=30))
    with pytest.raises(stls.InputError, match="must hold numbers"):
        fit.predict(new.assign(x="a"))
    with pytest.raises(stls.InputError, match="must be a table"):
        fit.predict({"x": 0, "k": 1})


@pytest.mark.parametrize("term", ["bs(x, df=4)", "poly(x, 2)", "scale(x)"])
def test_transforms_that_learn_from_the_table_predict_new_rows(term):
    table = coded()
    fit = stls.regress(f"y ~ {term} + k", table, wrong=0)
    assert fit.predict(table[:5]).tolist() == pytest.approx(table.y[:5].tolist(), abs=0.05)


@pytest.mark.parametrize(
    ("formula", "options", "cause"),
    [
        ("y ~ .", {}, "name the predictors"),
        ("y ~ x + y", {}, "both a response and a predictor"),
        ("y ~ x + k", {"x_noise": 0.1}, "one for each predictor"),
    ],
)
def test_a_formula_that_would_mislead_is_refused(formula, options, cause):
    with pytest.raises(stls.InputError, match=cause):
        stls.regress(formula, coded(), **options)
