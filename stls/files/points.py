"""Tell a table's ids from its coordinates."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..checks import Floats
from ..errors import InputError, require
from ..matching.inputs import check_size
from . import cells, tables
from .text import Table

_ID = re.compile(r"(?i:(.*[ _.-])?id|name|label)|.*[a-z]I[dD]")
_INDEX = re.compile(r"|#|index|idx|unnamed: \d+", re.IGNORECASE)
_AXIS = re.compile(r"[a-z]\d*|time", re.IGNORECASE)
_SUMMARY = re.compile(r"(grand )?totals?:?|sum|mean|average", re.IGNORECASE)


class PointFile(NamedTuple):
    """`id_name` is None if the file has no ids, which are then row numbers from 0."""

    path: Path
    points: Floats
    names: list[str]
    ids: pa.Array
    id_name: str | None


def read(path: Path, id_column: str | None = None, columns: str | None = None) -> PointFile:
    table = tables.read(path)
    if not table.columns or len(table.columns[0]) == 0:
        raise InputError(f"{path} has no rows")
    names = table.names or [str(k) for k in range(len(table.columns))]

    def where(row: int, k: int) -> str:
        place = f"line {table.lines[row]}" if table.lines else f"row {row}"
        return f"{path}, {place}, column {names[k]!r}"

    chosen = [k for name in columns.split(",") for k in _find(path, names, name)] if columns else []
    others = [k for k in range(len(names)) if k not in chosen and not _is_padding(table, k)]
    labels = _labels(table, others)
    if id_column is not None:
        labels.insert(0, _find(path, names, id_column)[0])
    elif not labels and 0 in others and _counts_rows(path, table, sure=bool(chosen)):
        labels = [0]
    chosen = chosen or [
        k for k in others if k not in labels and not cells.is_remarks(table.columns[k])
    ]
    if not chosen:
        raise InputError(f"{path} has no coordinates, only ids")
    check_size(len(table.columns[0]), len(chosen), str(path))
    coordinates = [table.columns[k] for k in chosen]
    points = cells.numbers(
        coordinates, table.separator == ";", lambda row, k: where(row, chosen[k])
    )
    axes = [names[k] for k in chosen] if table.names else [f"x{k}" for k in range(len(chosen))]
    if not labels:
        return PointFile(path, points, axes, pa.array(np.arange(len(points))), None)
    _check_ids(table.columns[labels[0]], lambda row: where(row, labels[0]))
    id_name = repr(names[labels[0]]) if table.names and names[labels[0]] else f"column {labels[0]}"
    return PointFile(path, points, axes, table.columns[labels[0]], id_name)


def _find(path: Path, names: list[str], wanted: str) -> list[int]:
    """By name in any letter case, then as a column of lists, then by position from 0."""
    wanted, folded = wanted.strip(), [name.casefold() for name in names]
    if wanted in names:
        return [names.index(wanted)]
    if wanted.casefold() in folded:
        return [folded.index(wanted.casefold())]
    if parts := [k for k, name in enumerate(names) if wanted and name.startswith(f"{wanted}.")]:
        return parts
    if not (wanted.isdecimal() and int(wanted) < len(names)):
        require(wanted, names, f"column in {path},")
    return [int(wanted)]


def _is_padding(table: Table, k: int) -> bool:
    return not (table.names and table.names[k]) and cells.is_blank(table.columns[k])


def _labels(table: Table, places: list[int]) -> list[int]:
    """The columns that label rows, the best id first: names, then ids, then an index."""
    untyped = table.lines is not None
    headers = {k: table.names[k] for k in places} if table.names else {}
    index = [k for k in places[:1] if k in headers and _INDEX.fullmatch(headers[k])]
    ids = [k for k in headers if _ID.fullmatch(headers[k])]
    ids.sort(key=lambda k: (headers[k].casefold() != "id", not _is_distinct(table.columns[k])))
    first = [
        k for k in places[len(index) : len(index) + 1] if cells.is_names(table.columns[k], untyped)
    ]
    # A repeating first column, such as a species, gives way to an id.
    first_leads = not (first and ids) or _is_distinct(table.columns[first[0]])
    labels = [*first, *ids, *index] if first_leads else [*ids, *first, *index]
    return list(dict.fromkeys(labels))


def _is_distinct(column: pa.Array) -> bool:
    return len(column.unique()) == len(column)


def _counts_rows(path: Path, table: Table, sure: bool) -> bool:
    """Whether the first column is a row count. `sure`: it is known not to be a coordinate."""
    if len(table.columns) == 1 or not cells.numbers_rows(table.columns[0]):
        return False
    if sure or table.names:
        return sure or not _AXIS.fullmatch((table.names or [""])[0])
    if table.lines and len(table.lines) >= 8:
        everything = ",".join(map(str, range(min(len(table.columns), 4))))
        raise InputError(
            f"{path}: the first column counts the rows, so it may be an id or a coordinate;"
            f" say --id 0, or --columns {everything}{',...' * (len(table.columns) > 4)}"
        )
    return False


def _check_ids(column: pa.Array, where: Callable[[int], str]) -> None:
    ids, seen = column.to_pylist(), set()
    for row, each in enumerate(ids):
        if each is None or each == "":
            raise InputError(f"{where(row)}: the id is missing")
        if each in seen:
            raise InputError(
                f"{where(row)}: the id {each!r} is used twice; choose another with --id"
            )
        seen.add(each)
    if _SUMMARY.fullmatch(str(ids[-1])) and len(ids) < 1000:  # a vocabulary may end in such a word
        raise InputError(f"{where(len(ids) - 1)}: {ids[-1]!r} looks like a summary row; remove it")
