"""Read the pairs known in advance: the first file's ids, then the second's."""

import re
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from . import cells, formats, text
from .formats import xlsx
from .points import PointFile
from .write import as_text

_Rows = dict[str, list[str]]  # cells, by their place in the file
_Lookup = dict[str, int]


class KnownPairs(NamedTuple):
    """The pairs of a file, as row numbers.

    Attributes:
        skipped: the lines taken as titles or a header. One may be a pair with both ids mistyped.
    """

    pairs: list[tuple[int, int]]
    skipped: list[str]


def read(path: Path, first: PointFile, second: PointFile) -> KnownPairs:
    """Read the pairs. A table of pairs that `stls match` wrote will do."""
    lookups = [_rows_by_id(file) for file in (first, second)]
    pairs: dict[tuple[int, int], None] = {}
    partners: list[dict[int, int]] = [{}, {}]
    every = lookups[0] | lookups[1]
    lines = _rows(path, every)
    body = _below_header(lines, every)
    for place, ids in body.items():
        if len(ids) < 2:
            raise InputError(f"{path}, {place}: expected two ids")
        if "" in ids:  # an unpaired row
            continue
        for file, each, lookup in zip((first, second), ids, lookups, strict=True):
            if each not in lookup:
                raise InputError(f"{path}, {place}: {file.path} has no id {each!r}")
        rows = lookups[0][ids[0]], lookups[1][ids[1]]
        for side in (0, 1):
            if partners[side].setdefault(rows[side], rows[1 - side]) != rows[1 - side]:
                raise InputError(f"{path}, {place}: {ids[side]!r} already has another partner")
        pairs[rows] = None
    if not pairs:
        raise InputError(
            f"{path} has no line with an id of {first.path}, then one of {second.path}"
        )
    skipped = [
        f"{place} ({', '.join(filter(None, row))})"
        for place, row in lines.items()
        if place not in body and not _is_our_header(row)
    ]
    return KnownPairs(list(pairs), skipped)


def _rows_by_id(file: PointFile) -> _Lookup:
    rows = {str(each): row for row, each in enumerate(file.ids.to_pylist())}
    return {as_text(each).strip() or each: row for each, row in rows.items()} | rows


def _rows(path: Path, ids: _Lookup) -> _Rows:
    if path.suffix.lower() in formats.BINARY:
        table = formats.read(path)
        columns = [cells.as_ids(column).to_pylist() for column in table.columns]
        header = {"header": table.names} if table.names and "row1" in table.names else {}
        return header | {
            f"row {k}": ["" if cell is None else str(cell) for cell in row]
            for k, row in enumerate(zip(*columns, strict=True))
        }
    with formats.reading(path):
        if path.suffix.lower() == ".xlsx":
            lines = xlsx.read_lines(path)
        else:
            lines = text.read_lines(path, keep=bool)
            separator = text.separator(list(lines.values()), ids.__contains__)
            lines = text.tokenised(path, lines, separator)
    rows = {f"line {k}": text.cells(line) for k, line in lines.items()}
    return {place: row for place, row in rows.items() if row[0] in ids or row[0][:1] != "#"}


def _below_header(rows: _Rows, ids: _Lookup) -> _Rows:
    """The two ids of each row. Titles and one header may come first, if they are unlike any id."""
    shapes, body = set(map(_shape, ids)), list(rows.items())
    start, columns, headed = 0, [0, 1], False
    for k, (_, row) in enumerate(body):
        if _is_our_header(row):
            names = [cell.casefold() for cell in row]
            start, columns = k + 1, [names.index("row1"), names.index("row2")]
            break
        if shapes.intersection(map(_shape, row[:2])):
            break
        if not headed:
            start, headed = k + 1, len(row) == len(body[-1][1]) and all(row[:2])
    return {place: [row[k] for k in columns if k < len(row)] for place, row in body[start:]}


def _is_our_header(row: list[str]) -> bool:
    return {"row1", "row2"} <= {cell.casefold() for cell in row}


def _shape(cell: str) -> str:
    """What is left of an id whose letter case or digits are mistyped."""
    return "0" if cells.is_number(cell) else re.sub(r"\d", "0", cell.casefold())
