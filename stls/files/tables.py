"""Read any supported file as a table of columns."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from ..matching.inputs import check_size
from . import text
from .text import Table

_UNSUPPORTED = (".xlsx", ".xls", ".ods", ".npz", ".mat", ".h5", ".gz", ".zip", ".json")


def read(path: Path) -> Table:
    if not path.is_file():
        raise InputError(f"no such file: {path}")
    if path.suffix.lower() in _UNSUPPORTED:
        raise InputError(f"cannot read {path}: save it as CSV, .npy or parquet")
    return BINARY.get(path.suffix.lower(), text.read)(path)


def _npy(path: Path) -> Table:
    try:
        array = np.load(path, mmap_mode="r")
    except (ValueError, EOFError):
        raise InputError(f"{path} is not a .npy array of numbers") from None
    if (
        not isinstance(array, np.ndarray)
        or array.dtype.kind not in "biuf"
        or array.ndim not in (1, 2)
    ):
        raise InputError(f"{path} must hold real numbers, with one row per point")
    array = array[:, None] if array.ndim == 1 else array
    check_size(len(array), array.shape[1], str(path))
    kind = np.float64 if array.dtype.kind == "f" else np.int64
    return Table([pa.array(column) for column in np.array(array.T, kind, order="C")], None)


def _parquet(path: Path) -> Table:
    try:
        with pq.ParquetFile(path) as file:
            check_size(file.metadata.num_rows, file.metadata.num_columns - 1, str(path))
            table = file.read()
    except pa.ArrowException:
        raise InputError(f"{path} is not a parquet file") from None
    # pandas stores its index last, or as a range. It is the natural id, so it goes first.
    stored = json.loads((table.schema.metadata or {}).get(b"pandas", "{}")).get("index_columns", [])
    names, columns = list[str](), list[pa.Array]()
    for index in stored:
        if isinstance(index, dict) and (index["start"], index["step"]) != (0, 1):
            counted = np.arange(index["start"], index["stop"], index["step"])
            names, columns = ([""], [pa.array(counted)]) if len(counted) == len(table) else ([], [])
    in_order = zip(table.column_names, table.columns, strict=True)
    for name, chunks in sorted(in_order, key=lambda each: each[0] not in stored):
        column = chunks.combine_chunks()
        if pa.types.is_dictionary(column.type):
            column = column.dictionary_decode()
        parts = _unnested(path, name, column)
        columns += parts
        if len(parts) > 1:
            names += [f"{name}.{k}" for k in range(len(parts))]
        else:
            names.append("" if name in stored else name)
    return Table(columns, names)


def _unnested(path: Path, name: str, column: pa.Array) -> list[pa.Array]:
    """Embeddings often come as one column of lists."""
    if not hasattr(column, "value_lengths"):
        return [column]
    lengths = column.value_lengths().unique().to_pylist()
    if len(lengths) != 1 or not lengths[0]:
        raise InputError(f"{path}: the lists in column {name!r} are not all of one length")
    check_size(len(column), lengths[0], str(path))
    values = column.flatten()
    return [values[k :: lengths[0]] for k in range(lengths[0])]


BINARY = {".npy": _npy, ".parquet": _parquet, ".pq": _parquet}
