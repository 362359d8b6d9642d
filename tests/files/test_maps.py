import json

import numpy as np
import pandas as pd
import patterns
import pytest
from helpers import ROOT

import stls


@pytest.mark.parametrize("family", ["auto", "rigid", "projective", "smooth"])
def test_a_saved_map_carries_points_as_the_command_did(cli, family):
    rng = np.random.default_rng(0)
    X = 10 * rng.random((120, 2)) + 5000
    Y = patterns.bent(rng, X, 0.1 if family in ("auto", "smooth") else 0) @ stls.rotation()
    np.save("a.npy", X)
    np.save("b.npy", Y[::-1])
    status, out, _ = cli(
        f"match a.npy b.npy --family {family} --no-mirror --out p.csv --map m.json --mapped m.csv"
    )
    loaded = stls.load_map("m.json")
    assert status == 0
    assert loaded.family == family.replace("auto", "smooth")
    assert f"map: {loaded.family}\n" in out
    np.testing.assert_allclose(loaded(X), pd.read_csv("m.csv").iloc[:, 1:], rtol=1e-12)
    np.testing.assert_allclose(loaded(X), Y, atol=0.03, rtol=0)


def test_released_maps_and_pairs_open(cli):
    path, examples = (
        ROOT / "tests/released/map1.json",
        f"{ROOT}/examples/a.csv {ROOT}/examples/b.csv",
    )
    content, points = json.loads(path.read_text()), np.eye(2)
    np.testing.assert_array_equal(
        stls.load_map(path)(points), np.add(content["R"], content["offset"])
    )
    status, out, _ = cli(f"match {examples} --known {ROOT}/tests/released/pairs1.csv --out p.csv")
    assert status == 0
    assert "37 known pairs\n" in out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "damaged"),
        ("[]", "damaged"),
        ('{"format": 2, "family": "affine", "matrix": [[1, 2]], "warp": null}', "damaged"),
        ('{"format": 4}', "newer stls"),
        ('{"format": 3}', "damaged"),
        ("[" * 5000, "damaged"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_no_map_is_refused(write, text, cause):
    with pytest.raises(stls.InputError, match=cause):
        stls.load_map(write("m.json", text))


def test_the_summary_names_a_known_pair_that_the_map_contradicts(cli, write):
    X = np.random.default_rng(0).random((40, 2))
    np.save("a.npy", X)
    np.save("b.npy", X + 1)
    write("known.csv", "0,0\n1,1\n2,3\n")
    assert "contradicts 1 (2 with 3)" in cli("match a.npy b.npy --known known.csv --out p.csv")[1]
