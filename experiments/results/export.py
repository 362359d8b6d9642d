"""Write a finished sweep's scores as a results table."""

import json
import platform
from collections.abc import Iterator
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from stls import bounds

from ..config.grid import Point
from ..runner.design import covariance, true_map
from ..runner.store import Store
from ..runner.sweep import Sweep
from .table import BOUNDS, FORMAT, SCHEMA, writer

_CHUNK = 50_000


def write(path: Path, sweep: Sweep, store: Store) -> None:
    """A chunk at a time, so that memory stays flat."""
    provenance = {
        "format": FORMAT,
        "config": sweep.config,
        "seed": sweep.config["seed"],
        "code": sweep.code,
        "started": [solver.name for solver in sweep.solvers if "start" in solver.takes],
        "versions": {"python": platform.python_version()}
        | {name: version(name) for name in ("stls", "scipy", "pandas", "pyarrow")}
        | sweep.libraries,
    }
    schema = SCHEMA.with_metadata({"stls": json.dumps(provenance)})
    rows = _rows(sweep, store)
    with writer(path, schema) as file:
        while chunk := list(islice(rows, _CHUNK)):
            file.write_table(pa.table(list(zip(*chunk, strict=True)), schema=schema))


def _rows(sweep: Sweep, store: Store) -> Iterator[tuple[Any, ...]]:
    replicates = range(sweep.config["replicates"])
    for point, keys in zip(sweep.points, sweep.keys, strict=True):
        limits = _bounds(point)
        for first in replicates[::_CHUNK]:
            some = replicates[first : first + _CHUNK]
            by_solver = [store.scores(int(key), some) for key in keys]
            for replicate, *scores in zip(some, *by_solver, strict=True):
                for solver, score in zip(sweep.solvers, scores, strict=True):
                    yield (solver.name, replicate, *point, *score, *limits)


def _bounds(point: Point) -> list[float | None]:
    """The bounds allow any R and covariance, but need a round X."""
    if point.cloud_condition != 1 and point.p > 1:
        return [None] * len(BOUNDS)
    arguments = point.n, true_map(point), covariance(point)
    return [getattr(bounds, name)(*arguments) for name in BOUNDS]
