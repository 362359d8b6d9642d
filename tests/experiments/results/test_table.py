import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
from helpers import FIGURES, ROOT, SMALL

from stls import InputError
from stls.experiments.results import table


def test_the_file_says_where_it_came_from(cli):
    path = Path(re.search(r"wrote (\S+)", cli(f"{SMALL} seed=7")[1])[1])
    provenance = table.provenance(path)
    assert (provenance["format"], provenance["seed"], provenance["config"]["n"]) == (2, 7, [20])
    assert {"stls", "python", "numpy", "numba"} <= set(provenance["versions"])
    manual = (ROOT / "docs/results.md").read_text()
    assert all(f"`{column}`" in manual for column in pd.read_parquet(path))


def test_a_folder_with_a_colon(cli, folder):
    assert cli("run figure1 n=20 replicates=2 --jobs 1 --out run-10:30")[0] == 0
    assert len(list(folder.glob("run-10:30/figures/*"))) == 4


def test_no_flipped_bit_changes_the_rows_in_silence(cli, folder):
    path, whole = folder / "figure1.parquet", FIGURES["figure1"].read_bytes()
    expected, refused = table.read(FIGURES["figure1"]), []
    for place in [*range(0, len(whole), 97), 3000]:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x40]) + whole[place + 1 :])
        try:
            assert table.read(path).equals(expected), place
        except InputError:
            refused.append(place)
    assert 3000 in refused
    status, _, err = cli("plot figure1.parquet")
    assert status == 2
    assert "figure1.parquet is damaged" in err


def test_results_of_format_1_open_whole(cli, folder):
    released = ROOT / "tests/released/format1.parquet"
    assert table.read(released).equals(pd.read_parquet(released))
    assert (list(table.read(released)), len(table.read(released))) == (table.SCHEMA.names, 8)
    assert table.provenance(released)["started"] == ["alta_c4"]
    assert cli(f"plot {released}")[0] == 0
    assert (folder / "figures/format1.pdf").exists()
    stored, now = re.search(r"r_error +(\S+) +(\S+)", cli(f"replay {released} 7")[1]).groups()
    assert stored == now


def test_a_released_store_keeps_its_scores(cli, folder):
    def scores():
        with closing(sqlite3.connect("results/store.sqlite")) as db:
            return set(db.execute("SELECT * FROM scores_v1"))

    (folder / "results").mkdir()
    shutil.copy(ROOT / "tests/released/scores_v1.sqlite", "results/store.sqlite")
    before = scores()
    assert cli(SMALL)[0] == 0
    assert len(before) == 8
    assert before < scores()
