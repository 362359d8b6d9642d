"""What every format's reader returns."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..errors import InputError
from ..limits import check_size
from . import cells, text
from .names import names_axes

_MAX_COUNT_DIGITS = 18


class Table(NamedTuple):
    """Columns of cells, which are strings if the file is text."""

    columns: list[pa.Array]
    names: list[str] | None = None  # None without a header
    lines: Sequence[int] = ()  # the line of each row, in a text file
    skipped: Sequence[int] = ()  # the lines taken as titles, units or comments
    axes: Sequence[int] = ()  # the columns of coordinates, where the format fixes them
    id_columns: Sequence[int] = ()  # columns that the format sets aside for ids, the best first
    unplaced: Sequence[int] = ()  # the rows of landmarks that the format marks as not placed
    doubtful: int = 0  # the line of a first row such as 0,1,2, which pandas writes as a header
    decimal_comma: bool = False  # whether 1,234 is known to be less than 2
    levels: Mapping[int, pa.Array] = MappingProxyType({})  # of typed categories, by column
    elements: int | None = None  # the column of chemical elements, where the format has one
    scale: float = 1.0  # the factor that the file declares for its coordinates
    notes: Sequence[str] = ()  # what else the reader changed or left out, for the summary

    def name(self, k: int) -> str:
        return self.names[k] if self.names else str(k)

    def where(self, path: Path, row: int, k: int) -> str:
        place = f"line {self.lines[row]}" if self.lines else f"row {row}"
        return f"{path}, {place}, column {self.name(k)!r}"


def is_padding(table: Table, k: int) -> bool:
    """Whether the column has neither a name nor any cell."""
    column = table.columns[k]
    named = table.names and table.names[k]
    blank = column.type == pa.string() and column[0].as_py() == ""
    return blank and not named and bool(cells.matches(column, "").all())


def check_decoded(path: Path, table: Table, k: int) -> None:
    """Refuse a column of names in which a byte was not UTF-8, since it would be written changed."""
    if table.columns[k].type != pa.string():
        return
    row = pc.index(pc.match_substring_regex(table.columns[k], text.STRAY_BYTE), True).as_py()
    if row >= 0:
        raise InputError(
            f"{table.where(path, row, k)}: '{table.columns[k][row]}' is not UTF-8 text:"
            " save the file as UTF-8"
        )


def check_limits(path: Path, rows: int, numeric: int, names: list[str] | None) -> None:
    """Before the cells are read. Measurements beside named coordinates do not count."""
    check_size(rows, 1 if names and names_axes(names) else numeric - 1, str(path), text.MAX_ROWS)


def of_array(array: NDArray[Any]) -> list[pa.Array]:
    """The columns of a 2-D array of real numbers. Integers may be ids, so they stay integers."""
    native = array.dtype.kind in "iu" or (array.dtype.kind, array.itemsize) == ("f", 4)
    kind = array.dtype.newbyteorder("=") if native else np.dtype(float)
    return [pa.array(column) for column in np.array(array.T, kind, order="C")]


def of_fields(fields: Mapping[str, NDArray[Any]]) -> Table:
    """Return the fields of text or numbers. One with several numbers to a row is spread out."""
    columns = {}
    for name, values in fields.items():
        if values.dtype.kind in "SU" and values.ndim == 1:
            columns[name] = pa.array(np.char.strip(values.astype(str)))
        elif values.dtype.kind in "biuf" and values.ndim == 1:
            columns[name] = of_array(values[:, None])[0]
        elif values.dtype.kind in "iuf" and values.ndim == 2:
            columns |= {f"{name}.{k}": part for k, part in enumerate(of_array(values))}
    return Table(list(columns.values()), list(columns))


def only_catalogue(path: Path, headers: list[list[str]]) -> int:
    """Return which of a file's tables to read. Others give way to one that names coordinates."""
    places = [k for k, names in enumerate(headers) if names_axes(names)] or range(len(headers))
    if len(places) > 1:
        raise InputError(
            f"{path} holds {len(places)} tables: save one catalogue in a file of its own"
        )
    return places[0]


def of_positions(path: Path, lines: text.Lines, start: int, width: int = 3) -> Table:
    """From lines that have x, y and perhaps z from their word number `start`."""
    positions = {k: " ".join(line.split()[start:][:width]) or "NA" for k, line in lines.items()}
    columns = text.columns(path, positions, " ", width)
    return Table(columns, [*"xyz"[:width]], list(lines), axes=range(width))


def as_count(path: Path, digits: str) -> int:
    """Return a count that the file declares. Python refuses to convert thousands of digits."""
    if len(digits) > _MAX_COUNT_DIGITS:
        raise InputError(f"{path} declares a count of {len(digits):,} digits: export it again")
    return int(digits)


def check_count(path: Path, declared: int, found: int) -> None:
    if declared != found:
        raise InputError(f"{path} declares {declared:,} rows but has {found:,}: export it again")
