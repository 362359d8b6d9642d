import re
from pathlib import Path

import pandas as pd
from helpers import ROOT, SMALL

from stls.experiments.results import table


def test_the_file_says_where_it_came_from(cli):
    path = Path(re.search(r"wrote (\S+)", cli(f"{SMALL} seed=7")[1])[1])
    provenance = table.provenance(path)
    assert (provenance["format"], provenance["seed"], provenance["config"]["n"]) == (1, 7, [20])
    assert {"stls", "python", "numpy", "numba"} <= set(provenance["versions"])
    manual = (ROOT / "docs/results.md").read_text()
    assert all(f"`{column}`" in manual for column in pd.read_parquet(path))
