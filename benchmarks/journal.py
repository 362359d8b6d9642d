"""`plot` and `tabulate` on 1,000,000 rows, against plain pandas and matplotlib in the same run.

The peers are told what is swept, and do no layout, escaping or counting of failures.
"""

import io

import numpy as np
import pandas as pd
from common import header, main, row, timed
from matplotlib.figure import Figure

from stls.experiments.plots.figure import plot
from stls.experiments.results.table import BOUNDS, METRICS
from stls.experiments.results.tabulation import tabulate

ROWS, SOLVERS = 1_000_000, 5


def synthetic(points):
    """With the columns of real results, and a loss that grows as the square of the noise."""
    levels = {
        "sigma": np.geomspace(0.01, 0.5, points),
        "replicate": range(ROWS // SOLVERS // points),
        "solver": [f"solver{k}" for k in range(SOLVERS)],
    }
    rows = pd.MultiIndex.from_product(levels.values(), names=list(levels)).to_frame(index=False)
    rng, squares = np.random.default_rng(0), rows["sigma"] ** 2
    fixed = {"n": 300, "p": 2, "corruption": 0.0, "map_degrees": 60.0, "status": "converged"}
    fixed |= dict.fromkeys(["map_condition", "noise_condition", "cloud_condition"], 1.0)
    return rows.assign(
        **fixed,
        snr=1 / squares,
        **{name: squares * rng.exponential(size=ROWS) for name in METRICS},
        **{name: squares * 10 * (k + 1) for k, name in enumerate(BOUNDS)},
    )


def plain_plot(rows):
    figure, groups = Figure(figsize=(3.25, 2.6)), rows.groupby(["solver", "sigma"])["loss"]
    ax, means, bars = figure.subplots(), groups.mean(), groups.quantile([0.25, 0.75]).unstack()
    for solver in means.index.levels[0]:
        ax.plot(means[solver], "o-", label=solver)
        ax.vlines(means[solver].index, *bars.loc[solver].to_numpy().T)
    ax.legend(loc="upper left")
    return figure


def plain_means(rows):
    return rows.groupby(["sigma", "solver"])["loss"].agg(["mean", "sem"]).to_csv()


def plain_differences(rows):
    wide = rows.pivot(index=["sigma", "replicate"], columns="solver", values="loss")
    return wide.sub(wide["solver0"], axis=0).groupby("sigma").agg(["mean", "sem"]).to_csv()


def plain_slopes(rows):
    """With no intervals."""
    means = rows.groupby(["sigma", "solver"])["loss"].mean().unstack()
    return np.polyfit(np.log(means.index), np.log(means), 1)


def saved(figure):
    figure.savefig(io.BytesIO(), format="png", dpi=200)


TASKS = {
    "plot, saved as PNG": (
        lambda rows: saved(plot(rows, "loss", width=3.25)),
        lambda rows: saved(plain_plot(rows)),
    ),
    "means, LaTeX": (lambda rows: tabulate(rows, format="latex"), plain_means),
    "means, CSV": (lambda rows: tabulate(rows, format="csv"), plain_means),
    "differences": (lambda rows: tabulate(rows, against="solver0"), plain_differences),
    "slopes": (lambda rows: tabulate(rows, slopes=True), plain_slopes),
}


def million():
    header("Task", "Points", "stls, s", "Peer, s", "Ratio")
    for points in (20, 20_000):
        rows = synthetic(points)
        for task, functions in TASKS.items():
            ours, peer = (timed(function, rows, repeats=3)[1] for function in functions)
            row(task, f"{points:,}", ours, peer, ours / peer)


if __name__ == "__main__":
    main(million=million)
