import re
import threading
from functools import partial

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, results, stored
from pandas.testing import assert_frame_equal

import stls
from stls.experiments import load, replay, run
from stls.experiments.config import callables

pytestmark = pytest.mark.usefixtures("folder")

SMALL = {"n": 20, "sigma": [0.1, 0.2], "replicates": 2, "solvers": ["alta_c4"]}

CELL = """
import numpy as np
import stls
from dataclasses import dataclass

SCALE = {scale}

@dataclass
class Louder:
    by: float
    def __call__(self, sigma):
        return self.by * sigma * SCALE

def loud(n, p, sigma, seed, boost=1):
    assert "a" in {{"a", "b", "c"}}
    return stls.simulate(n, p, Louder(boost)(sigma), seed=np.random.RandomState(seed).randint(99))
"""


def notebook(scale=1, blank_lines=0):
    names = {"__name__": "__main__"}
    exec(
        compile("\n" * blank_lines + CELL.format(scale=scale), f"<cell {blank_lines}>", "exec"),
        names,
    )
    return names["loud"]


def test_python_and_the_command_line_write_the_same_file(cli, folder):
    table = run("figure1", n=np.array([20, 30]), sigma=0.1, replicates=2, solvers=("aloa",), jobs=1)
    out = cli("run figure1 n=20,30 sigma=0.1 replicates=2 solvers=[aloa] --jobs 1")[1]
    assert len(list(folder.glob("results/*.parquet"))) == 1
    assert results(out)["loss"].equals(table["loss"])
    assert_frame_equal(load(table.attrs["stls"]["name"]), table)


def test_callables_run_resume_and_recompute():
    def sweep(model, jobs=2):
        solvers = [
            lambda Y1, Y2, start: start,
            lambda Y1, Y2: np.arange(len(Y1)),
            partial(stls.alta, cost="c3"),
        ]
        metrics = {
            "spread": lambda problem, fit: np.std(problem.Y1 - problem.X),
            "trace": lambda problem, fit: np.trace(fit.R),
        }
        return run(
            "figure1",
            **SMALL | {"solvers": solvers},
            model=model,
            model_boost=[1, 8],
            metrics=metrics,
            jobs=jobs,
        )

    table = sweep(notebook())
    assert list(table["solver"].unique()) == ["solver", "solver_2", "alta"]
    assert (table["spread"] / table["sigma"] / table["model_boost"]).between(0.7, 1.3).all()
    assert table["tight_bound"].isna().all()
    assert_frame_equal(sweep(notebook(blank_lines=3)), table)
    assert stored() == len(table) == 24
    assert (sweep(notebook(scale=2))["spread"] / table["spread"]).to_numpy() == pytest.approx(2)
    problem, fit = replay(table, 23)
    assert np.trace(fit.R) == table["trace"][23]
    assert np.std(problem.Y1 - problem.X) == table["spread"][23]
    assert np.array_equal(replay(table.iloc[23]).fit.pairing, fit.pairing)


def test_a_digest_follows_closures_defaults_and_recursion():
    def digest(held=1, default=1, array=0):
        values = np.full(3, array)

        def fall(k=default):
            return fall(k - 1) if k else held + values

        return callables.spec(fall, "")["digest"]

    assert digest() == digest()
    assert len({digest(), digest(held=2), digest(default=2), digest(array=1)}) == 4


def test_yaml_models_and_metrics_are_recomputed_when_edited(cli, write):
    code = """import stls
def loud(n, p, sigma, seed, boost, tone="low"):
    return stls.simulate(n, p, boost * sigma, seed=seed)
def rows(problem, fit, times):
    return times * len(fit.pairing) + {}
"""
    write("conf/model/loud.yaml", "function: plugged.loud\noptions: {boost: 2, tone: high}")
    write("conf/metric/rows.yaml", "function: plugged.rows\noptions: {times: 3}")
    for extra in (0, 100):
        write("plugged.py", code.format(extra))
        status, out, err = cli(
            "run figure1 n=20 sigma=0.1 solvers=aloa replicates=2"
            " model=loud model.boost=1,8 metrics=[rows] plots={}"
        )
        assert status == 0, err
        table = results(out)
        assert set(table["rows"]) == {60 + extra}
    assert (list(table["model_boost"]), set(table["model_tone"])) == ([1, 1, 8, 8], {"high"})
    assert table["loss"][2:].min() > table["loss"][:2].max()
    name = re.search(r"results/(\S+).parquet", out)[1]
    assert cli(f"replay {name} model.boost=8 replicate=1")[0] == 0


def test_a_solvers_option_is_an_axis_and_others_run_once():
    solvers = ["alta_c3", "alta_c4"]
    table = run("figure1", **SMALL | {"solvers": solvers}, solver_alta_c4_cost=["c3", "c4"], jobs=1)
    ratios = table.pivot_table("objective_ratio", "solver_alta_c4_cost", "solver")
    assert (
        ratios["alta_c4"]["c3"]
        == ratios["alta_c3"]["c3"]
        == ratios["alta_c3"]["c4"]
        > ratios["alta_c4"]["c4"]
    )
    assert (len(table), stored()) == (16, 12)


def test_models_are_an_axis_with_bounds_only_for_the_papers():
    table = run("figure1", **SMALL, model=["paper", "heavy_tails"], model_df=[3, 30], jobs=1)
    assert table.groupby("model")["tight_bound"].count().to_dict() == {"paper": 8, "heavy_tails": 0}
    assert stored() == 12


def test_x_from_a_file(folder):
    for side in (1, 2):
        X = np.random.default_rng(0).random((40, 2)) ** side
        pd.DataFrame(X, columns=["x", "y"]).to_csv("own.csv", index=False)
        table = run("figure1", **SMALL | {"n": 40}, model_X=folder / "own.csv", jobs=1)
        centred = X - X.mean(axis=0)
        np.testing.assert_allclose(replay(table, 0).problem.X, centred / centred.std())
        assert stored() == 4 * side
    assert table["tight_bound"].isna().all()
    with pytest.raises(stls.InputError, match="X needs p = 2 and n <= 40"):
        run("figure1", **SMALL | {"n": 41}, model_X="own.csv", jobs=1)


def test_verdicts_are_recorded():
    table = run("figure1", n=30, sigma=0.01, replicates=1, solvers=["match", "aloa"], jobs=1)
    assert table["reliable"][0]
    assert table["reliable"].isna()[1]


def short(n, p, sigma, seed):
    problem = stls.simulate(n, p, sigma, seed=seed)
    return stls.Problem(problem.Y1, problem.Y2[1:], problem.X, problem.R, problem.truth)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (
            {"model": {"mine": lambda n, p, sigma, seed: (1, 2)}},
            "model 'mine' must return a stls.Problem, not tuple",
        ),
        ({"model": lambda *given: short(*given)}, "model 'model' returned .* same shape"),
        ({"model": lambda n: n}, "model 'model' cannot use"),
        ({"metrics": {"all": lambda problem, fit: fit.R}}, "metric 'all' must return one number"),
        ({"metrics": {"loss": lambda problem, fit: 0}}, "two columns would be named 'loss'"),
        (
            {"metrics": [partial(print, threading.Lock())]},
            "cannot be sent to a worker",
        ),
        ({"model": "heavy_tails", "model_dof": 3}, "did you mean 'model.df'"),
        ({"model": "correlated", "model_rho": 2}, "model 'correlated': rho must be"),
        ({"model": "graphs", "cloud": "elongated"}, "cloud cannot be set"),
        ({"solver_cpd_kind": "rigid"}, "for a solver of this sweep: alta_c4"),
        ({"solver_alta_c4_kind": "rigid"}, "unexpected keyword argument 'kind'"),
        ({"sigm": 1}, "did you mean 'sigma'"),
        ({"jobs": 0}, "jobs must be"),
    ],
)
def test_misuse_is_named(settings, cause):
    with pytest.raises(stls.InputError, match=cause):
        run("figure1", **SMALL | settings)


def test_an_exception_fails_its_rows_and_names_its_source():
    table = run("figure1", **SMALL, metrics={"odd": lambda problem, fit: 1 / 0})
    assert set(table["error"]) == {"ZeroDivisionError: division by zero; raised by metric 'odd'"}


def test_the_manuals_script_is_short_and_draws_its_figure(folder):
    (script,) = re.findall(
        r"```python\n(import.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL
    )
    assert len(script.splitlines()) < 25
    exec(script.replace("replicates=20", "replicates=2"), names := {"__name__": "__main__"})
    assert names["table"]["angle"].notna().all()
    assert (folder / "uniform.pdf").read_bytes().startswith(b"%PDF")
