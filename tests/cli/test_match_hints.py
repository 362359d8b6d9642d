"""What `--guess` and `--label` pass on to `match`."""

import json

import numpy as np
import pandas as pd
import pytest

import stls
import stls.cli.match

X = 10 * np.random.default_rng(0).random((30, 2))
R = np.array([[1.0, 0.5], [-0.25, 2.0]])
OFFSET = np.array([100.0, -7.0])
Y = X @ R + OFFSET
MATRIX = "1 0.5 0\n-0.25 2 0\n100 -7 1\n"
KINDS = [1, 2, 3] * 10


@pytest.fixture
def passed(folder, monkeypatch):
    """The arguments of the last call of `match`, for a.csv and b.csv."""
    pd.DataFrame(X, columns=["x", "y"]).to_csv("a.csv", index=False)
    pd.DataFrame(Y, columns=["X_IMAGE", "Y_IMAGE"]).to_csv("b.csv", index=False)
    options = {}

    def spy(Y1, Y2, seed, **given):
        options.update(given, Y1=Y1)
        return stls.match(Y1, Y2, seed, **given)

    monkeypatch.setattr(stls.cli.match, "match", spy)
    return options


def saved(first, second, matrix):
    columns = {"first_columns": first, "second_columns": second}
    return json.dumps({"format": 2, "family": "affine", "matrix": matrix, "warp": None} | columns)


@pytest.mark.parametrize(
    "text", [MATRIX, "# rough\n" + MATRIX.replace(" ", ", "), str(np.loadtxt(MATRIX.splitlines()))]
)
def test_a_matrix_as_the_guess(cli, passed, write, text):
    write("g.txt", text)
    status, _, err = cli("match a.csv b.csv --guess g.txt")
    assert status == 0
    assert "guess: g.txt" in err
    np.testing.assert_allclose(passed["guess"](X), Y)


def test_the_identity_as_the_guess(cli, passed):
    cli("match a.csv a.csv --guess identity")
    np.testing.assert_array_equal(passed["guess"](X), X)


@pytest.mark.parametrize(
    ("first", "second", "swapped"),
    [
        (["x", "y"], ["X_IMAGE", "Y_IMAGE"], (False, False)),
        (["Y", "X"], ["X_IMAGE", "Y_IMAGE"], (True, False)),
        (["x", "y"], ["Y_IMAGE", "X_IMAGE"], (False, True)),
        (["axis-0", "axis-1"], ["y", "x"], (True, True)),
        (["x0", "x1"], ["x0", "x1"], (False, False)),
    ],
)
def test_the_columns_of_a_saved_map_go_by_name(cli, passed, write, first, second, swapped):
    rows, columns = ([1, 0, 2] if each else [0, 1, 2] for each in swapped)
    matrix = stls.Map.affine(R, OFFSET).matrix[rows][:, columns]
    write("g.json", saved(first, second, matrix.tolist()))
    assert cli("match a.csv b.csv --guess g.json")[0] == 0
    np.testing.assert_allclose(passed["guess"](X), Y)


def test_three_columns_of_a_saved_map_go_by_name(cli, passed, write):
    points = np.random.default_rng(0).random((30, 3))
    pd.DataFrame(points, columns=[*"uvw"]).to_csv("a.csv", index=False)
    shift = stls.Map.affine(np.eye(3), np.array([0.02, 0.03, 0.01]))
    write("g.json", saved([*"vwu"], [*"vwu"], shift.matrix.tolist()))
    cli("match a.csv a.csv --guess g.json")
    np.testing.assert_allclose(passed["guess"](points) - points, [[0.01, 0.02, 0.03]] * 30)


@pytest.mark.parametrize(
    ("name", "text", "options", "cause"),
    [
        ("g.txt", "1 0\n0 1", "", "3 lines with 3 numbers"),
        ("g.txt", MATRIX.replace("100", "l00"), "", "line 3: 'l00' is not a number"),
        ("g.txt", "1 0 100\n0 1 -7\n0 0 1", "", "looks transposed"),
        ("g.txt", "1 0 0\n0 1 0\n5 5 0", "", "to infinity"),
        ("g.txt", MATRIX, "--out g.txt", "overwrite an input"),
        ("g.json", "{}", "", "not a map of stls"),
        ("g.json", saved([*"uv"], [*"xy"], np.eye(3).tolist()), "", "first columns are u, v"),
        ("g.json", saved([*"xy"], ["ra", "dec"], np.eye(3).tolist()), "", "columns are ra, dec"),
        ("identity", "", "--columns x --columns 0,1", "same number of coordinates"),
    ],
    ids=lambda value: value[:15],
)
def test_a_guess_that_cannot_be_used(cli, passed, write, name, text, options, cause):
    write(name, text)
    status, _, err = cli(f"match a.csv b.csv --guess {name} {options}")
    assert status == 2
    assert cause in err


def save_kinds(kinds=KINDS):
    pd.DataFrame({"u": X[:, 0], "kind": KINDS, "v": X[:, 1]}).to_parquet("a.parquet")
    pd.DataFrame({"Class": kinds, "u": Y[:, 0], "v": Y[:, 1]}).to_csv("b.csv", index=False)


def test_a_label_is_no_coordinate_and_compares_across_formats(cli, passed):
    save_kinds(np.array(KINDS, float))
    status, _, err = cli("match a.parquet b.csv --label kind --label class")
    assert status == 0
    assert "labels: 'kind' and 'Class'; in both files 3 (1, 2, 3)" in err
    assert passed["labels"] == ([str(kind) for kind in KINDS],) * 2
    np.testing.assert_array_equal(passed["Y1"], X)


@pytest.mark.parametrize(
    ("kinds", "options", "cause"),
    [
        (KINDS, "--label kind", "unknown column in b.csv"),
        (KINDS, "--label kind --label none", "must stand alone"),
        (KINDS, "--label a --label b --label c", "once for both files, or twice"),
        (KINDS, "--label u --columns u,v", "is a coordinate, not a label"),
        ([1, None, *KINDS[2:]], "--label kind --label class", "line 3, column 'Class': the label"),
        (["a"] * 30, "--label kind --label class", "a.parquet and b.csv share no label"),
    ],
    ids=lambda value: str(value)[:15],
)
def test_labels_that_cannot_be_used(cli, passed, kinds, options, cause):
    save_kinds(kinds)
    status, _, err = cli(f"match a.parquet b.csv {options}")
    assert status == 2
    assert cause in err


def molecule(symbols, comment=""):
    points = np.random.default_rng(0).random((30, 3))
    atoms = [f"{each} {x} {y} {z}" for each, (x, y, z) in zip(symbols * 10, points, strict=True)]
    return "\n".join(["30", comment, *atoms])


@pytest.mark.parametrize(
    ("second", "options", "used"),
    [
        (molecule(["6", "17", "1"]), "", True),
        (molecule(["c1", "CL", "H12"], "Properties=species:S:1:pos:R:3"), "", True),
        (molecule(["C", "Cl", "H"]), "--label none", False),
        (molecule(["C", "Cl", "HW"]), "", False),
        (molecule(["Si", "Ge", "Sn"]), "", False),
    ],
    ids=["numbers", "letter case", "switched off", "not all elements", "none shared"],
)
def test_elements_are_labels_by_default(cli, passed, write, second, options, used):
    write("a.xyz", molecule(["C", "Cl", "H"]))
    write("b.xyz", second)
    status, _, err = cli(f"match a.xyz b.xyz {options}")
    assert status == 0
    assert passed["labels"] == ((["C", "Cl", "H"] * 10,) * 2 if used else None)
    assert ("labels: elements" in err) == used


def test_elements_against_a_table_are_labels_only_on_request(cli, passed, write):
    write("a.xyz", molecule(["C", "Cl", "H"]))
    write("b.txt", molecule(["c", "CL", "h"], "element x y z").partition("\n")[2])
    cli("match a.xyz b.txt")
    assert passed["labels"] is None
    cli("match a.xyz b.txt --label element")
    assert passed["labels"] == (["C", "Cl", "H"] * 10,) * 2
