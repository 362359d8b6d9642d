"""Read the pairs known in advance: the first file's ids, then the second's."""

from pathlib import Path

from ..errors import InputError
from . import tables, text
from .points import PointFile
from .write import as_text


def read(path: Path, first: PointFile, second: PointFile) -> list[tuple[int, int]]:
    """As row numbers. A table of pairs that `stls match` wrote will do."""
    lookups = [_rows_by_id(file) for file in (first, second)]
    pairs: dict[tuple[int, int], None] = {}
    partners: list[dict[int, int]] = [{}, {}]
    order = 1
    for place, cells in _rows(path):
        ids = [*cells, ""][:2][::order]
        found = [lookup.get(each) for lookup, each in zip(lookups, ids, strict=True)]
        if not pairs and found == [None, None]:  # a title or a header
            order = -1 if [each.casefold() for each in cells[:2]] == ["row2", "row1"] else 1
            continue
        if "" in ids and len(cells) > 1:  # an unpaired row
            continue
        for file, each, row in zip((first, second), ids, found, strict=True):
            if row is None:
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
    return list(pairs)


def _rows_by_id(file: PointFile) -> dict[str, int]:
    rows = {str(each): row for row, each in enumerate(file.ids.to_pylist())}
    return {as_text(each): row for each, row in rows.items()} | rows


def _rows(path: Path) -> list[tuple[str, list[str]]]:
    if path.suffix.lower() in tables.BINARY:
        columns = [column.to_pylist() for column in tables.read(path).columns[:2]]
        return [
            (f"row {row}", ["" if cell is None else str(cell) for cell in cells])
            for row, cells in enumerate(zip(*columns, strict=True))
        ]
    lines, _ = text.read_lines(path)
    separator = (text.separators(lines) or text.separators(lines[-1:]) or ",")[0]
    return [(f"line {line.number}", text.split(line, separator)) for line in lines]
