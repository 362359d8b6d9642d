"""The results table: one parquet file per experiment, which says where it came from."""

import json
import platform
from collections.abc import Callable, Iterator
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from stls.bounds import printed_bound, proved_bound, tight_bound

from .atomic import replacing
from .design import Point, covariance, true_map

if TYPE_CHECKING:
    from .store import Store
    from .sweep import Sweep

FORMAT = 1
POINT = list(Point._fields)
METRICS = ["loss", "quadratic_loss", "hamming", "r_error", "objective_ratio"]
_BOUNDS: list[Callable[..., float]] = [printed_bound, proved_bound, tight_bound]
BOUNDS = [bound.__name__ for bound in _BOUNDS]
COLUMNS = [
    "solver",
    "replicate",
    *POINT,
    *METRICS,
    "iterations",
    "seconds",
    "status",
    "error",
    *BOUNDS,
]

_TYPES = dict.fromkeys(["solver", "status", "error"], pa.string()) | dict.fromkeys(
    ["replicate", "n", "p", "iterations"], pa.int64()
)
_SCHEMA = pa.schema([(name, _TYPES.get(name, pa.float64())) for name in COLUMNS])
_CHUNK = 50_000


def write(path: Path, sweep: "Sweep", store: "Store") -> None:
    """Write a finished sweep, a chunk at a time."""
    provenance = {
        "format": FORMAT,
        "config": sweep.config,
        "seed": sweep.config["seed"],
        "code": sweep.code,
        "versions": {"python": platform.python_version()}
        | {name: version(name) for name in ("stls", "scipy", "pandas", "pyarrow")}
        | sweep.libraries,
    }
    schema = _SCHEMA.with_metadata({"stls": json.dumps(provenance)})
    rows = _rows(sweep, store)
    with replacing(path) as draft, pq.ParquetWriter(draft, schema, compression="zstd") as writer:
        while chunk := list(islice(rows, _CHUNK)):
            writer.write_table(pa.table(list(zip(*chunk, strict=True)), schema=schema))


def read(path: Path, columns: list[str] | None = None) -> pd.DataFrame:
    provenance(path)
    return pd.read_parquet(path, columns=columns)


def provenance(path: Path) -> dict[str, Any]:
    """The format version, config, seed, and versions of code and libraries."""
    if not path.is_file():
        raise ValueError(f"no results at {path}")
    try:
        found: dict[str, Any] = json.loads((pq.read_schema(path).metadata or {})[b"stls"])
    except (pa.ArrowException, KeyError):
        raise ValueError(f"{path} is not a results file of stls") from None
    if found["format"] > FORMAT:
        raise ValueError(f"{path} has format {found['format']}, which needs a newer stls")
    return found


def copy_without_timings(source: Path, target: Path) -> None:
    with replacing(target) as draft:
        pq.write_table(pq.read_table(source).drop_columns("seconds"), draft, compression="zstd")


def _rows(sweep: "Sweep", store: "Store") -> Iterator[tuple[Any, ...]]:
    replicates = range(sweep.config["replicates"])
    for point, keys in zip(sweep.points, sweep.keys, strict=True):
        bounds = _bounds(point)
        for first in replicates[::_CHUNK]:
            some = replicates[first : first + _CHUNK]
            by_solver = [store.scores(int(key), some) for key in keys]
            for replicate, *scores in zip(some, *by_solver, strict=True):
                for solver, score in zip(sweep.solvers, scores, strict=True):
                    yield (solver.name, replicate, *point, *score, *bounds)


def _bounds(point: Point) -> list[float | None]:
    """The bounds allow any R and covariance, but need a round X."""
    if point.cloud_condition != 1 and point.p > 1:
        return [None] * len(BOUNDS)
    arguments = point.n, true_map(point), covariance(point)
    return [bound(*arguments) for bound in _BOUNDS]
