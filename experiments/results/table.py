"""The results table: one parquet file per experiment, which says where it came from."""

import json
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from stls.atomic import replacing
from stls.errors import InputError

from ..config.grid import Point

FORMAT = 1
POINT = list(Point._fields)
METRICS = ["loss", "quadratic_loss", "hamming", "r_error", "objective_ratio"]
BOUNDS = ["printed_bound", "proved_bound", "tight_bound"]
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
SCHEMA = pa.schema([(name, _TYPES.get(name, pa.float64())) for name in COLUMNS])


def read(path: Path, columns: list[str] | None = None) -> pd.DataFrame:
    provenance(path)
    return pd.read_parquet(path, columns=columns)


def provenance(path: Path) -> dict[str, Any]:
    """The format version, config, seed, and versions of code and libraries."""
    if not path.is_file():
        raise InputError(f"no results at {path}")
    try:
        found: dict[str, Any] = json.loads((pq.read_schema(path).metadata or {})[b"stls"])
    except (pa.ArrowException, KeyError):
        raise InputError(f"{path} is not a results file of stls") from None
    if found["format"] > FORMAT:
        raise InputError(f"{path} has format {found['format']}, which needs a newer stls")
    return found


def copy_without_timings(source: Path, target: Path) -> None:
    with replacing(target) as draft:
        pq.write_table(pq.read_table(source).drop_columns("seconds"), draft, compression="zstd")
