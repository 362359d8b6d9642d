"""From a sweep to its results file, and from results files to figures."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from joblib import delayed

from .results import export, folder, table
from .runner import cluster, local, store, worker
from .runner.sweep import Sweep


def compute(sweep: Sweep, out: Path, jobs: int | None, address: str | None) -> Path:
    """Compute what the store lacks, here or at a Dask scheduler's address, and write the table."""
    runner = partial(cluster.run, address) if address else partial(local.run, jobs)
    path = folder.path(out, sweep.config["name"])
    with store.opened(out) as scores:
        sweep.compute(scores, runner)
        export.write(path, sweep, scores)
    return path


def draw(results: Iterable[Path], out: Path, jobs: int | None) -> list[Path]:
    """Draw every plot of these results. Returns the PNG files; each has a PDF beside it."""
    figures = out / "figures"
    calls = [
        delayed(worker.call)(
            f"{__package__}.plots.figure:draw", path.resolve(), name, figures.resolve()
        )
        for path in results
        for name in table.provenance(path)["config"]["plots"]
    ]
    # Starting workers costs more than a couple of plots.
    return sorted(figures / path.name for path in local.pool(jobs if len(calls) > 3 else 1)(calls))
