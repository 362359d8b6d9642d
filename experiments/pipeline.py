"""From a sweep to its results file, and from results files to figures."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from .results import export, folder, table
from .runner import cluster, local, store
from .runner.sweep import Sweep


def compute(sweep: Sweep, out: Path, jobs: int | None, address: str | None) -> Path:
    """Compute what the store lacks, here or at a Dask scheduler's address, and write the table."""
    if address:
        runner = partial(cluster.run, address, sweep.libraries)
    else:
        shipped = all(solver.function.startswith("stls.") for solver in sweep.solvers)
        runner = partial(local.run, jobs, shipped)
    path = folder.path(out, sweep.config["name"])
    with store.opened(out) as scores:
        sweep.compute(scores, runner)
        export.write(path, sweep, scores)
    return path


def draw(results: Iterable[Path], out: Path, jobs: int | None) -> list[Path]:
    """Draw every plot of these results. Returns the PNG files; each has a PDF beside it."""
    figures = out / "figures"
    plots = [
        (path.absolute(), name, figures.absolute())
        for path in results
        for name in table.provenance(path)["config"]["plots"]
    ]
    # Starting workers costs more than a couple of plots.
    drawn = local.apply(_draw, plots, jobs) if len(plots) > 3 and jobs != 1 else map(_draw, plots)
    return sorted(figures / path.name for path in drawn)


def _draw(plot: tuple[Path, str, Path]) -> Path:
    from .plots import figure  # only the process that draws waits for matplotlib

    return figure.draw(*plot)
