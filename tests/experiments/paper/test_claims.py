import pandas as pd
import pytest
from helpers import FIGURES

from stls.experiments.paper import claims, report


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
    assert claims.Contrast("", pd.Series(differences), margin, alike).verdict == verdict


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
    assert claims.verdict(list(next(iter(claims.CLAIMS.values()))(swapped))) == "fails"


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
    assert claims.verdict(list(build(tables))) == "fails"
    report.write(folder / "README.md", FIGURES)
    assert "| stopped at a step limit | cpd: 120 of 120 |" in (folder / "README.md").read_text()
