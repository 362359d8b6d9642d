"""Agreement with another implementation's numbers: python benchmarks/reference.py FOLDER.

The folder holds cases.json (small problems, and each solver's answer) and figure_means.csv (the
mean and s.d. at every point of Figures 1-4).
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from common import STLS, header, process, row
from solvers import ours


def cases(folder):
    same = [
        ours(case["Y1"], case["Y2"], "ols" if name == "aloa" else name[-2:], case["start"]).tolist()
        == expected["pairing"]
        for case in json.loads((folder / "cases.json").read_text())
        for name, expected in case["expected"].items()
    ]
    print(f"pairings reproduced: {sum(same)} of {len(same)}")


def means(folder, replicates=100):
    theirs = pd.read_csv(folder / "figure_means.csv")
    with TemporaryDirectory() as out:
        process(STLS, "figures", f"replicates={replicates}", "--out", out)
        paths = sorted(Path(out, "results").glob("*.parquet"))
        rows = pd.concat(pd.read_parquet(path).assign(figure=path.stem[:7]) for path in paths)
    keys = ["figure", "solver", "n", "sigma", "corruption"]
    for frame in (rows, theirs):
        frame["sigma"] = frame["sigma"].round(5)
    header("Metric", "Means", "r.m.s. z", "Largest z", "Beyond 3")
    for metric in ("loss", "hamming"):
        both = theirs.join(rows.groupby(keys)[metric].agg(["mean", "std"]), keys, how="inner")
        error = np.hypot(
            both["std"] / replicates**0.5, both[f"{metric}_sd"] / both["replicates"] ** 0.5
        )
        z = ((both["mean"] - both[f"{metric}_mean"]) / error.clip(lower=1e-15)).abs()
        row(metric, f"{len(z)} of {len(theirs)}", np.sqrt(np.mean(z**2)), z.max(), (z > 3).sum())


if __name__ == "__main__":
    cases(Path(sys.argv[1]))
    means(Path(sys.argv[1]))
