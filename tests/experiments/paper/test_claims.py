import pandas as pd
import pytest
from helpers import FIGURES

from stls.experiments.paper import beyond, claims, contrasts, estimator, report


@pytest.mark.parametrize(
    ("differences", "margin", "alike", "verdict"),
    [
        ([1, 2, 1, 2], 0, False, "holds"),
        ([-1, -2, -1, -2], 0, False, "fails"),
        ([1, -1, 2, 0], 0, False, "inconclusive"),
        ([1, 2, 1, 2], 5, False, "inconclusive"),
        ([1, -1, 1, -1], 5, True, "holds"),
        ([8, 9, 8, 9], 5, True, "fails"),
        ([1], 0, False, "inconclusive"),
    ],
)
def test_verdicts(differences, margin, alike, verdict):
    assert contrasts.Contrast("", pd.Series(differences), margin, alike).verdict == verdict


def test_the_report_computes_each_claim_from_the_data(folder):
    report.write(folder / "README.md", FIGURES)
    text = (folder / "README.md").read_text()
    assert "C3 has the lowest loss over sigma and over n | **holds**" in text
    assert "C3 best approximates the estimator (3.2) | **fails**" in text
    tables = {name: pd.read_parquet(path) for name, path in FIGURES.items()}
    means = tables["figure1"].pivot_table("loss", "replicate", "solver")
    gap = means["alta_c4"] - means["alta_c3"]
    assert f"loss of alta_c4 - alta_c3 | {gap.mean():.3g} | {gap.sem():.2g}" in text
    swapped = {k: t.replace({"alta_c3": "aloa", "aloa": "alta_c3"}) for k, t in tables.items()}
    assert contrasts.verdict(list(next(iter(claims.CLAIMS.values()))(swapped))) == "fails"


def test_figures_with_overrides_keep_off_the_papers_files(cli, folder):
    assert cli("figures n=12 sigma=0.1 solvers=cpd replicates=1 plots={} --jobs 1")[0] == 0
    (page,) = folder.glob("figures/README-*.md")
    assert "no data" in page.read_text()
    assert not list(folder.glob("results/figure?.parquet"))


def test_claims_about_cpd_rest_on_the_converged_one(folder):
    tables = {name: pd.read_parquet(path) for name, path in FIGURES.items()}
    for rows in (tables["figure3"], tables["figure4"]):
        assert set(rows.query("solver == 'cpd_converged'")["status"]) == {"converged"}
        rows.loc[rows["solver"] == "cpd", "loss"] = float("nan")
    means = [contrast.mean for build in claims.CLAIMS.values() for contrast in build(tables)]
    assert pd.notna(means).all()
    tables["figure4"].loc[tables["figure4"]["solver"] == "cpd_converged", "loss"] = 0
    (build,) = (build for claim, build in claims.CLAIMS.items() if "CPD" in claim)
    assert contrasts.verdict(list(build(tables))) == "fails"
    report.write(folder / "README.md", FIGURES)
    assert "| stopped at a step limit | cpd: 120 of 120 |" in (folder / "README.md").read_text()


def test_the_estimator_gets_a_chapter_of_the_report(cli, folder):
    assert cli("run estimator replicates=8 n=30,100 sigma=0.1,0.3 --jobs 1")[0] == 0
    (page,), (results,) = folder.glob("figures/README-*.md"), folder.glob("results/*.parquet")
    chapter = page.read_text()
    assert "under half of each bound | **holds**" in chapter
    assert "nearly always misses the minimum | **holds**" in chapter
    report.write(page, FIGURES)
    report.write(page, FIGURES)
    assert page.read_text().count("# Figures 1-4") == 1
    assert page.read_text().endswith(chapter)
    swapped = pd.read_parquet(results).replace({"exact": "alta_c3", "alta_c3": "exact"})
    build = estimator.CLAIMS["C3 from the truth has a lower loss than the minimiser"]
    assert contrasts.verdict(list(build({"estimator": swapped}))) == "fails"


def test_beyond_tests_its_claims(cli, folder):
    assert cli("run beyond n=30 replicates=4 solvers=[exact,alta_c4] plots={} --jobs 1")[0] == 0
    (page,), (results,) = folder.glob("figures/README-*.md"), folder.glob("results/*.parquet")
    assert "under half of the tight bound | **holds**" in page.read_text()
    assert "match finds R with no start | **inconclusive**" in page.read_text()
    louder = {"beyond": pd.read_parquet(results).eval("bound_ratio = bound_ratio + 1")}
    assert contrasts.verdict(list(next(iter(beyond.CLAIMS.values()))(louder))) == "fails"
