"""The harness: python benchmarks/harness.py [figures] [overhead] [million]."""

import contextlib
import io
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import plain
import pyarrow.parquet as pq
from common import STLS, header, main, process, row, timed
from joblib import Parallel, delayed
from stls.experiments import config, design, grid, local, store, table, trial
from stls.experiments.sweep import Sweep
from threadpoolctl import threadpool_limits


def plain_trial(point, replicate, solvers):
    problem, start, _ = design.draw(point, 0, replicate)
    for name in solvers:
        if name != "cpd":
            plain.alternate(problem.Y1, problem.Y2, "ols" if name == "aloa" else name[-2:], start)
        elif point.corruption == 0:  # it takes no start, so once for each data set
            plain.cpd(problem.Y1, problem.Y2)


def plain_figures():
    """Only the solves: no scores, files or plots."""
    configs = [config.resolve(f"figure{k}") for k in (1, 2, 3, 4)]
    trials = [
        (point, replicate, list(each["solvers"]))
        for each in configs
        for point in grid.points(each)
        for replicate in range(each["replicates"])
    ]
    trials.sort(key=lambda each: -each[0].n)
    Parallel(-1, batch_size=1)(delayed(plain_trial)(*each) for each in trials)


def command(*arguments):
    """The wall time and peak MiB of an stls command in an empty folder."""
    with TemporaryDirectory() as out:
        return process(STLS, *arguments, "--out", out)[1:]


def figures():
    command("figures")  # compiles the kernels
    mine, theirs = np.median([command("figures")[0] for _ in range(3)]), timed(plain_figures)[1]
    header("Plain computation, s", "`stls figures`, s", "Ratio")
    row(theirs, mine, theirs / mine)


def bare_share(sweep, first, every):
    """What a script of one's own would do: draw, solve and score, and keep nothing."""
    with threadpool_limits(1):
        for point in sweep.points:
            for replicate in range(first, sweep.config["replicates"], every):
                drawn = design.draw(point, 0, replicate)
                for solver in sweep.solvers:
                    trial.score(solver, drawn)


def bare_loop(sweep, jobs):
    list(local.pool(jobs)(delayed(bare_share)(sweep, first, jobs) for first in range(jobs)))


def harnessed(jobs):
    """Config, code hashes, scheduling, the store and the parquet file. Returns the solvers' time."""
    with TemporaryDirectory() as out, store.opened(Path(out)) as scores:
        sweep, path = Sweep(config.resolve("figure2")), Path(out, "figure2.parquet")
        with contextlib.redirect_stderr(io.StringIO()):
            sweep.compute(scores, partial(local.run, jobs))
        table.write(path, sweep, scores)
        return table.read(path)["seconds"].sum()


def overhead():
    header("Cores", "Bare loop, s", "Harness, s", "Overhead", "Over the solvers' own time")
    sweep = Sweep(config.resolve("figure2"))
    for jobs in (1, 2):
        runs = [(timed(bare_loop, sweep, jobs)[1], *timed(harnessed, jobs)) for _ in range(8)]
        bare, solving, seconds = np.median(runs[1:], axis=0)  # the first loads the kernels
        row(jobs, bare, seconds, f"{seconds / bare - 1:.1%}", f"{jobs * seconds / solving - 1:.0%}")
    print(f"\n`stls run figure2`, with start-up and plots: {command('run', 'figure2')[0]:.1f} s")


def million():
    with TemporaryDirectory() as out:
        sweep = "n=5", "p=1", "sigma=range(0.01,0.51,0.01)", "replicates=4000"
        _, seconds, peak = process(STLS, "run", "figure1", *sweep, "--out", out)
        files = list(Path(out, "results").iterdir())
        (rows,) = (pq.read_metadata(path).num_rows for path in files if path.suffix == ".parquet")
        header("Rows", "Seconds", "Peak MiB of any process", "Files in results/")
        row(f"{rows:,}", seconds, peak, len(files))


if __name__ == "__main__":
    main(figures=figures, overhead=overhead, million=million)
