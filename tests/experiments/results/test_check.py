import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import FIGURES

from stls.experiments.results import check, table
from stls.experiments.runner import design

MODES = ["", "--statistical --seed 1"]


@pytest.fixture
def reference(folder):
    (folder / "results/reference").mkdir(parents=True)
    return shutil.copy(FIGURES["figure1"], folder / "results/reference")


@pytest.mark.parametrize("mode", MODES)
def test_passes_as_shipped(cli, reference, mode):
    status, out, _ = cli(f"check figure1 --jobs 1 {mode}")
    assert status == 0
    assert "figure1 agrees" in out


@pytest.mark.parametrize("mode", MODES)
def test_fails_with_c1_in_place_of_c3(cli, write, reference, mode):
    write("conf/solver/alta_c3.yaml", "{function: stls.alta, options: {cost: c1}}")
    status, out, _ = cli(f"check figure1 --jobs 1 {mode}")
    assert status == 1
    assert "figure1 sigma=0.2 solver=alta_c3" in out
    assert "alta_c4" not in out
    assert pd.read_parquet(reference).equals(pd.read_parquet(FIGURES["figure1"]))


@pytest.mark.parametrize("mode", MODES)
def test_fails_with_sigma_in_place_of_its_square(cli, reference, monkeypatch, mode):
    cli("run figure1 plots={} --jobs 1")  # stored results must not hide the change
    monkeypatch.setattr(design, "covariance", lambda point: point.sigma * np.eye(point.p))
    status, out, _ = cli(f"check figure1 --jobs 1 {mode}")
    assert status == 1
    assert "figure1 sigma=0.2 solver=aloa" in out


def test_update_makes_a_reference_and_missing_rows_are_noticed(cli, write):
    write("conf/mine.yaml", "{n: [10, 20], replicates: 2, defaults: [override map: general]}")
    assert cli("check mine --update --jobs 1")[0] == 0
    assert set(table.SCHEMA.names) - set(pd.read_parquet("results/reference/mine.parquet")) == {
        "seconds"
    }
    assert cli("check mine --jobs 1")[0] == 0
    write("conf/mine.yaml", "{n: [10, 30], replicates: 2, defaults: [override map: general]}")
    status, out, _ = cli("check mine --jobs 1")
    assert status == 1
    assert "no longer computed" in out
    assert "not in the reference" in out


def test_the_statistical_check_keeps_its_false_alarm_rate(monkeypatch):
    monkeypatch.setattr(check, "_PERMUTATIONS", 999)
    rows, rng = pd.read_parquet(FIGURES["figure2"]).query("n < 30"), np.random.default_rng(0)
    splits = [rows["replicate"].isin(rng.permutation(30)[:10]) for _ in range(100)]
    alarms = [bool(check.by_mean(rows[split], rows[~split], ["n"], level=0.1)) for split in splits]
    assert 2 <= sum(alarms) <= 20


def test_options_and_metrics_are_checked_too(cli, write):
    write(
        "conf/mine.yaml",
        "{n: 20, replicates: 2, solvers: aloa,"
        " model: heavy_tails, model.df: [3, 5], metrics: [own]}",
    )
    write("conf/metric/own.yaml", "function: stls.experiments.metrics.bound_ratio")
    assert cli("check mine --update --jobs 1")[0] == cli("check mine --jobs 1")[0] == 0
    write("seven.py", "def metric(problem, fit): return 7")
    write("conf/metric/own.yaml", "function: seven.metric")
    status, out, _ = cli("check mine --jobs 1")
    assert status == 1
    assert "model_df=5 solver=aloa: 2 rows moved; replicate 0: own" in out
