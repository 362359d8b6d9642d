"""Parquet, with its lists and structs spread into columns."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
lazy import pyarrow.parquet as pq  # it is slow to load, and few runs need it

from ...errors import InputError
from ...limits import check_size
from ..cells import is_list, is_numeric
from ..table import Table, check_limits, of_array


def read(path: Path) -> Table:
    with path.open("rb") as source:  # pyarrow takes a path with a colon for a URI
        try:
            file = pq.ParquetFile(source, page_checksum_verification=True)
            numeric = sum(is_numeric(kind) for kind in file.schema_arrow.types)
            check_limits(path, file.metadata.num_rows, numeric, file.schema_arrow.names)
            table = file.read()
            table.validate(full=True)
            index = dict(_index(table))
            levels = dict(_levels(table))
        except InputError:
            raise
        except pa.ArrowException, OSError, ValueError, KeyError:
            raise InputError(f"{path} is not a parquet file, or is damaged") from None
    # The index of pandas is the natural id, so it goes first.
    stored = [
        each for each in zip(table.column_names, table.columns, strict=True) if each[0] not in index
    ]
    parts = [
        part
        for name, column in [*index.items(), *stored]
        for part in _spread(path, name, column.combine_chunks())
    ]
    names = ["" if name.startswith("__index_level_") else name for name, _ in parts]
    return Table(
        [column for _, column in parts],
        names,
        id_columns=range(len(index)),
        levels={k: levels[name] for k, (name, _) in enumerate(parts) if name in levels},
    )


def _levels(table: pa.Table) -> Iterator[tuple[str, pa.Array]]:
    """The levels of each category. Those that are not strings lose their order in parquet."""
    described = (table.schema.pandas_metadata or {}).get("columns", [])
    declared = {
        each.get("field_name") for each in described if each["pandas_type"] == "categorical"
    }
    for name, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_dictionary(column.type):
            yield name, column.combine_chunks().dictionary
        elif name in declared and is_numeric(column.type):
            yield name, column.unique().sort()


def _index(table: pa.Table) -> Iterator[tuple[str, pa.ChunkedArray]]:
    for each in (table.schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(each, dict):  # a range, which is not stored
            counted = range(each["start"], each["stop"], each["step"])
            if len(counted) == len(table) and (each["name"] or counted != range(len(table))):
                yield str(each["name"] or ""), pa.chunked_array([np.array(counted)])
        elif each in table.column_names:
            yield each, table[each]


def _spread(path: Path, name: str, column: pa.Array) -> Iterator[tuple[str, pa.Array]]:
    kind = column.type
    if pa.types.is_dictionary(kind):
        yield from _spread(path, name, column.dictionary_decode())
    elif isinstance(column, pa.ExtensionArray):
        yield from _spread(path, name, column.storage)
    elif pa.types.is_struct(kind):
        for field, part in zip(kind, column.flatten(), strict=True):
            yield from _spread(path, f"{name}.{field.name}", part)
    elif is_list(column) and (width := _width(column)):
        check_size(len(column), width, str(path))
        values = column.flatten()
        values = values.cast(pa.float64()) if pa.types.is_decimal(values.type) else values
        parts = of_array(values.to_numpy(zero_copy_only=False).reshape(-1, width))
        yield from ((f"{name}.{k}", part) for k, part in enumerate(parts))
    elif pa.types.is_large_string(kind) or pa.types.is_string_view(kind):
        yield name, column.cast(pa.string())
    else:
        yield name, column


def _width(column: pa.Array) -> int | None:
    """Of lists of numbers that are all of one length, as embeddings are stored."""
    kind, lengths = column.type.value_type, column.value_lengths().unique()
    fits = is_numeric(kind) and not pa.types.is_boolean(kind) and len(lengths) == 1
    return lengths[0].as_py() if fits else None
