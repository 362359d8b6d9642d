import csv
import io
import re

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT
from made_up import results
from scipy import stats

from stls.errors import InputError
from stls.experiments.results import summary
from stls.experiments.results.estimates import estimate
from stls.experiments.results.tabulation import tabulate

FIGURE2 = ROOT / "results/reference/figure2.parquet"


def test_means_agree_with_scipy(cli):
    found = pd.read_csv(io.StringIO(cli(f"table {FIGURE2} --format csv --metric hamming")[1]))
    rows = pd.read_parquet(FIGURE2)
    assert len(found) == 50
    for row in found.itertuples():
        values = rows.loc[(rows["n"] == row.n) & (rows["solver"] == row.solver), "hamming"]
        assert (row.mean, row.standard_error) == pytest.approx((values.mean(), stats.sem(values)))


def test_differences_are_paired_whatever_the_order_of_rows():
    rows = results(replicates=9, sigma=[0.1, 0.2])
    found = estimate(rows.sample(frac=1, random_state=0), against="b").iloc[1]
    a, b = (rows.query(f"sigma == 0.2 and solver == '{name}'")["loss"] for name in "ab")
    assert found["mean"] == pytest.approx(a.mean() - b.mean())
    assert found["mean"] / found["standard_error"] == pytest.approx(stats.ttest_rel(a, b).statistic)


def test_repeated_rows_do_not_shrink_the_error():
    rows = results()
    pd.testing.assert_frame_equal(estimate(pd.concat([rows, rows])), estimate(rows))


def test_slopes_agree_with_a_jackknife_by_hand():
    rows = results(replicates=6, sigma=[0.1, 0.2, 0.5], p=[2, 3])
    rows.loc[rows.index[-1], ["status", "loss"]] = "failed", np.nan
    found = estimate(rows, slopes=True).iloc[-1]
    own = rows.query("solver == 'b' and p == 3")

    def slope(part):
        means = part.groupby("sigma")["loss"].mean()
        return stats.linregress(np.log(means.index), np.log(means)).slope

    left = np.array([slope(own[own["replicate"] != k]) for k in range(6)])
    error = np.sqrt(5 / 6 * ((left - left.mean()) ** 2).sum())
    assert (found["low"], found["high"]) == pytest.approx(
        stats.t.interval(0.95, 5, slope(own), error)
    )
    assert (found["slope"], found["failed"]) == (pytest.approx(slope(own)), 1)


def test_intervals_cover_the_true_slope_when_points_share_their_data():
    rows = results([f"s{k}" for k in range(400)], replicates=20, sigma=[0.1, 0.2, 0.4, 0.8])
    shared = np.tile(np.random.default_rng(1).uniform(-1, 1, 400 * 20), 4)
    rows["loss"] = rows["sigma"] ** 2 * (1 + shared * rows["sigma"])
    found = estimate(rows, slopes=True)
    assert 0.92 < ((found["low"] < 2) & (found["high"] > 2)).mean() < 0.98


def test_zeros_leave_a_slope_undefined_and_say_so():
    rows = results("abc", sigma=[0.0, 0.1, 0.2, 0.4])
    rows.loc[
        rows.eval("sigma == 0.1 and (solver == 'a' or solver == 'b' and replicate > 0)"), "loss"
    ] = 0
    a, b, c = tabulate(rows, slopes=True).splitlines()[-3:]
    assert "| - | - | 3 | undefined: the mean is 0 at sigma = 0.1" in a
    assert "no interval: one replicate carries the mean at sigma = 0.1" in b
    assert " to " in c and "leaves out sigma = 0 " in c


def test_failed_and_missing_rows_are_counted():
    rows = results("abc")
    rows.loc[(rows["solver"] == "a") | (rows.index == 1), ["status", "loss"]] = "failed", np.nan
    rows.loc[2, "loss"] = np.nan
    cells = re.findall(r"\((.*?)\)", tabulate(rows).splitlines()[-1])
    assert cells == ["4 failed", "1 failed", "1 missing"]
    assert "(3 used)" in tabulate(results().drop(0))
    assert list(estimate(rows, against="b")["failed"]) == [4, 1]


@pytest.mark.parametrize(
    ("values", "markdown", "latex"),
    [
        ([1.0, 1.246], "1.12 ± 0.12", r"$1.12 \pm 0.12$"),
        ([1e-7, 3e-7], "(2.0 ± 1.0)e-7", r"$(2.0 \pm 1.0) \times 10^{-7}$"),
        ([0.0, 0.0], "0 ± 0", r"$0 \pm 0$"),
        ([0.12345], "0.123", "$0.123$"),
        ([np.inf, 1], "inf", r"$\infty$"),
    ],
)
def test_a_mean_has_the_digits_that_its_error_supports(values, markdown, latex):
    rows = results("a", len(values)).assign(loss=values)
    assert tabulate(rows).endswith(f"| 0.2 | {markdown} |\n")
    assert f"0.2 & {latex} \\\\\n\\bottomrule" in tabulate(rows, format="latex")


def test_users_text_stays_text():
    rows = results(["=a|b\n*c* <i>", r"50% \x_{1} & $y$ σ"], model=["@n", "[m]"])
    assert r"| =a\|b \*c\* \<i> | 50% \\x\_{1} \& \$y\$ σ |" in tabulate(rows)
    latex = tabulate(rows, format="latex")
    assert r"50\% \textbackslash{}x\_\{1\} \& \$y\$ $\sigma$ \\" in latex
    assert "\n{[}m] & " in latex
    cells = list(csv.reader(io.StringIO(tabulate(rows, format="csv"))))
    assert cells[1][1:3] == ["'@n", "'=a|b\n*c* <i>"]


def test_users_metrics_are_shown_by_default():
    config = {"solvers": {"a": {}}, "metrics": {"my cost": {}}}
    config |= {"map": {}, "noise": {}, "cloud": {}}
    rows = results("a", config=config).assign(**{"my cost": 7.0, "other": 1.0})
    assert list(estimate(rows)["metric"]) == ["loss", "my cost"]
    assert "7 ± 0" in summary.by_solver(rows, config)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"format": "tex"}, "did you mean 'latex'"),
        ({"against": "aa"}, "did you mean 'a'"),
        ({"metrics": "status"}, "does not hold numbers"),
        ({"slopes": True}, "numeric x"),
        ({"slopes": True, "x": "n"}, "two values of n"),
        ({"slopes": True, "against": "a"}, "either"),
    ],
)
def test_bad_arguments_are_named(options, words):
    with pytest.raises(InputError, match=words):
        tabulate(results(model=["paper", "t"]), **options)
