"""Write a finished sweep's scores as a results table."""

import json
import platform
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from stls import bounds
from stls.errors import InputError

from ..config import compose, grid
from ..config.grid import Point
from ..runner.design import covariance, true_map
from ..runner.fingerprint import version
from ..runner.store import Store
from ..runner.sweep import Sweep
from . import table
from .table import BOUNDS, FORMAT, POINT, SCHEMA, SCORES

_CHUNK = 50_000


def write(path: Path, sweep: Sweep, store: Store) -> None:
    """A chunk at a time, so that memory stays flat."""
    whole = schema(sweep).with_metadata({"stls": json.dumps(_provenance(sweep))})
    rows = _rows(sweep, store)
    with table.writer(path, whole) as file:
        while chunk := list(islice(rows, _CHUNK)):
            file.write_table(pa.table(list(zip(*chunk, strict=True)), schema=whole))


def is_current(path: Path, sweep: Sweep) -> bool:
    """Whether the file is sound, is this sweep's, and has no failure that may since be mended."""
    with suppress(InputError):
        if compose.stable(table.provenance(path)) == compose.stable(_provenance(sweep)):
            return bool(table.read(path, ["error"])["error"].isna().all())
    return False


def schema(sweep: Sweep) -> pa.Schema:
    """In the order of a row: the point, the model and options, the scores, and the bounds."""
    options = [(name, column.type) for name, column in _options(sweep).items()]
    fields = [
        *(SCHEMA.field(name) for name in ["solver", "replicate", *POINT]),
        ("model", pa.string()),
        *options,
        *map(SCHEMA.field, SCORES),
        ("reliable", pa.bool_()),
        *((metric.name, pa.float64()) for metric in sweep.plugins.metrics),
        *map(SCHEMA.field, BOUNDS),
    ]
    whole = pa.schema(fields)
    for name in whole.names:
        if len(whole.get_all_field_indices(name)) > 1:
            raise InputError(f"two columns would be named {name!r}: rename the metric or option")
    return whole


def _provenance(sweep: Sweep) -> dict[str, Any]:
    code: dict[str, dict[str, str]] = {"solver": {}, "model": {}, "metric": {}}
    for plugin, digest in sweep.code.items():
        code[plugin.kind][plugin.name] = digest
    return {
        "started": [solver.name for solver in sweep.solvers if "start" in solver.takes],
        "format": FORMAT,
        "config": sweep.config,
        "seed": sweep.config["seed"],
        "code": code["solver"],
        "model_code": code["model"],
        "metric_code": code["metric"],
        "versions": {"python": platform.python_version()}
        | {name: version(name) for name in ("stls", "scipy", "pandas", "pyarrow")}
        | sweep.libraries,
    }


def _options(sweep: Sweep) -> dict[str, pa.Array]:
    """By column, each point's swept options and the plain ones that its model's file sets."""
    fixed = {
        name: {
            f"model_{k}": v for k, v in model.options.items() if isinstance(v, int | float | str)
        }
        for name, model in sweep.plugins.models.items()
    }
    names = {
        *map(grid.column, sweep.config["options"]),
        *(k for own in fixed.values() for k in own),
    }
    cells = [fixed[point.model] | point.cells() for point in sweep.points] if names else []
    return {name: _array([own.get(name) for own in cells]) for name in sorted(names)}


def _array(values: list[Any]) -> pa.Array:
    """Values of mixed kinds become text."""
    kinds = {float if type(value) is int else type(value) for value in values if value is not None}
    return pa.array(values if len(kinds) == 1 else [str(value) for value in values])


def _rows(sweep: Sweep, store: Store) -> Iterator[tuple[Any, ...]]:
    replicates, metrics = range(sweep.config["replicates"]), len(sweep.plugins.metrics)
    options = [column.to_pylist() for column in _options(sweep).values()]
    for point, keys, *own in zip(sweep.points, sweep.keys, *options, strict=True):
        settings, limits = (*point[:-1], *own), _bounds(point, sweep)
        for first in replicates[::_CHUNK]:
            some = replicates[first : first + _CHUNK]
            by_solver = [store.scores(int(key), some, metrics) for key in keys]
            for replicate, *scores in zip(some, *by_solver, strict=True):
                for solver, score in zip(sweep.solvers, scores, strict=True):
                    yield (solver.name, replicate, *settings, *score, *limits)


def _bounds(point: Point, sweep: Sweep) -> list[float | None]:
    """The bounds allow any R, covariance and truth, but need Gaussian noise and a round X."""
    claimed = sweep.config["models"][point.model].get("bounds")
    own = sweep.plugins.models[point.model].options_at(point).get("X")
    if not claimed or own is not None or (point.cloud_condition != 1 and point.p > 1):
        return [None] * len(BOUNDS)
    arguments = point.n, true_map(point), covariance(point)
    return [getattr(bounds, name)(*arguments) for name in BOUNDS]
