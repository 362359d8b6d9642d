from pathlib import Path

import linked
import numpy as np
import pandas as pd
import pytest

import stls

COMMAND = "regress t.csv --y Weight,pulse --x age,height"


@pytest.fixture
def table(folder):
    X, Y, truth, _, options = linked.simulated(0, 200, 2, 2, 0.02, wrong=1, blocks=True)
    table = pd.DataFrame(np.hstack([X, Y]), columns=["age", "height", "weight", "pulse"])
    table.insert(0, "id", [f"=p{k}" for k in range(200)])
    table["town"] = [f"town {k}" for k in options["blocks"]]
    table.to_csv("t.csv", index=False)
    return table, truth


def test_it_prints_what_python_gives_and_writes_the_links(cli, table):
    data, truth = table
    status, out, _ = cli(f"{COMMAND} --blocks town --out links.csv --plot p.png")
    assert status == 0
    assert (
        stls.regress(data[["age", "height"]], data[["weight", "pulse"]], data["town"]).summary()
        in out
    )
    links = pd.read_csv("links.csv")
    assert links["y_row"].tolist() == ("'" + data["id"]).tolist()
    assert np.mean(links["x_row"] == links["y_row"].to_numpy()[truth]) > 0.95
    assert Path("p.png").stat().st_size > 10_000


def test_a_spreadsheets_export_gives_the_same_answer(cli, table, write):
    clean = cli(f"{COMMAND} --blocks town")[1]
    write("t.csv", "\ufeffLinked in March\n\n" + table[0].to_csv(index=False, sep=";", decimal=","))
    assert cli(f"{COMMAND} --blocks town")[1].splitlines()[1:] == clean.splitlines()[1:]


def test_a_doubtful_answer_has_its_own_status(cli, table):
    table[0].assign(weight=np.sin(np.arange(200))).to_csv("t.csv", index=False)
    status, out, _ = cli("regress t.csv --y weight --x age")
    assert (status, "NOT RELIABLE: the signal is too weak" in out) == (3, True)


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("--x hieght", "hieght"),
        ("--x weight", "named twice"),
        ("--formula weight~age", "either --formula"),
        ("--wrong twon", "did you mean 'town'"),
        ("--x-noise 5", "x_noise is impossible"),
        ("--out t.csv", "would overwrite an input"),
    ],
)
def test_bad_input_names_its_cause(cli, table, more, cause):
    status, _, error = cli(f"{COMMAND} {more}")
    assert (status, cause in error) == (2, True)


@pytest.fixture
def visits(folder):
    X, Y, _, _, options = linked.scored(0, "poisson", "probabilities", n=300)
    table = pd.DataFrame({"age, years": X[:, 0], "visits": Y[:, 0], "doubt": options["wrong"]})
    table["sex"] = np.where(X[:, 1] > 0, "male", "female")
    table["smokes"] = X[:, 2] > 0
    table["clinic"] = np.arange(300) // 5
    table.loc[3, "sex"] = None
    return table


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.xlsx", "t.parquet"])
def test_a_formula_on_any_format_gives_what_python_gives(cli, visits, name):
    if name.endswith("xlsx"):
        visits.to_excel(name, index=False, startrow=2)
    elif name.endswith("parquet"):
        visits.to_parquet(name)
    else:
        visits.to_csv(name, index=False, na_rep="NA")
    formula = "visits ~ `age, years` + sex + smokes"
    status, out, _ = cli(
        f"regress {name} --formula '{formula}' --wrong doubt --clusters clinic --family poisson"
        " --coefficients c.csv --out links.csv --plot p.png"
    )
    expected = stls.regress(formula, visits, wrong="doubt", clusters="clinic", family="poisson")
    assert status == 0
    assert expected.summary() in out
    written = pd.read_csv("c.csv", index_col="term").drop(columns="response")
    pd.testing.assert_frame_equal(written, expected.table())
    assert pd.read_csv("links.csv")["confidence"].isna().tolist() == [k == 3 for k in range(300)]


def test_columns_may_be_text_or_have_a_comma_in_their_name(cli, visits):
    visits.to_csv("t.csv", index=False)
    status, out, _ = cli("regress t.csv --y visits --x 'age, years' --x sex,smokes --wrong 0")
    assert status == 0
    assert "sex[T.male]" in out
    assert "left out for missing values: 1" in out


def test_the_sweep_shows_coverage_against_wrong_links(cli, folder):
    assert cli("run wrong_links n=300 model.moved=0,0.4 replicates=4 --jobs 1")[0] == 0
    (results,) = folder.glob("results/*.parquet")
    rows = pd.read_parquet(results).query("model_moved > 0")
    coverage = rows.groupby("solver", observed=True)["coverage"].mean()
    assert coverage["regress"] > 0.8 > 0.5 > coverage["as_linked"]
