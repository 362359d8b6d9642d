"""Choose the column that names the rows."""

import re
from pathlib import Path

import pyarrow as pa

from ..errors import InputError
from . import cells
from .names import AXIS, ID, INDEX
from .table import Table, check_decoded

# How a sheet, or ImageJ's Summarize, ends a table.
SUMMARY = re.compile(r"(?im)^((grand )?totals?:?|sum|mean|average|mean\nsd\nmin\nmax)\Z")


def labels(path: Path, table: Table, places: list[int]) -> list[int]:
    """Those of the columns that label rows, the best id first: names, then ids, then an index."""
    own = [k for k in table.id_columns if k in places]
    if table.axes:
        return own
    headers = {k: table.names[k] for k in places} if table.names else {}
    index = [k for k in places[:1] if k in headers and INDEX.fullmatch(headers[k])]
    ids = [k for k in headers if ID.fullmatch(headers[k])]
    ids.sort(key=lambda k: headers[k].casefold() != "id")
    first = places[len(index) :][:1]
    first = [k for k in first if cells.is_names(table.columns[k], untyped=bool(table.lines))]
    for k in first + ids + index:
        _check_summary(path, table, k)
    return list(dict.fromkeys(first + ids + own + index))


def choose(path: Path, table: Table, labels: list[int], given: bool) -> int | None:
    """The first that tells all rows apart. A species or a class may repeat, but an id may not."""
    faults = []
    for k in labels:
        if not (fault := _fault(path, table, k)):
            check_decoded(path, table, k)
            return k
        if given or (table.name(k).casefold() == "id" and not table.axes):
            faults.append(fault)
    if faults:
        raise InputError(f"{faults[0]}; choose another column with --id, or say --id none")
    return None


def has_counter(path: Path, table: Table, sure: bool) -> bool:
    """Whether the first column is a row count. `sure`: it is known not to be a coordinate."""
    if table.axes or len(table.columns) == 1 or not cells.counts_rows(table.columns[0]):
        return False
    if sure or table.names:
        return sure or not (AXIS.fullmatch(table.name(0)) or table.name(0).casefold() == "time")
    if len(table.lines) >= 8:
        everything = ",".join(map(str, range(min(len(table.columns), 4))))
        raise InputError(
            f"{path}: the first column counts the rows, so it may be an id or a coordinate;"
            f" say --id 0, or --columns {everything}{',...' * (len(table.columns) > 4)}"
        )
    return False


def _fault(path: Path, table: Table, k: int) -> str | None:
    seen = set()
    for row, each in enumerate(cells.as_ids(table.columns[k]).to_pylist()):
        if each is None or each == "":
            return f"{table.where(path, row, k)}: the id is missing"
        if each in seen:
            return f"{table.where(path, row, k)}: the id {each!r} is used twice"
        seen.add(each)
    return None


def _check_summary(path: Path, table: Table, k: int) -> None:
    column = table.columns[k]
    if column.type == pa.string() and len(column) < 1000:  # a vocabulary may end in such a word
        ending = column.fill_null("").to_pylist()[-4:]
        if SUMMARY.search("\n".join(ending)):
            where = table.where(path, len(column) - 1, k)
            raise InputError(f"{where}: {ending[-1]!r} looks like a summary row; remove it")
