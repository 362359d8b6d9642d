"""From a sweep to its results file."""

from functools import partial
from pathlib import Path

from .results import export, folder
from .runner import cluster, local, store
from .runner.sweep import Sweep


def compute(sweep: Sweep, out: Path, jobs: int | None, address: str | None) -> Path:
    """Compute what the store lacks, here or at a Dask scheduler's address, and write the table."""
    export.schema(sweep)  # its errors should come before the work
    if address:
        runner = partial(cluster.run, address, sweep.libraries)
    else:
        shipped = all(plugin.function.startswith("stls.") for plugin in sweep.plugins.all())
        runner = partial(local.run, jobs, shipped)
    path = folder.path(out, sweep.config["name"])
    with store.opened(out) as scores:
        if sweep.compute(scores, runner) or not export.is_current(path, sweep):
            export.write(path, sweep, scores)
    return path
