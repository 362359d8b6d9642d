"""What every format's reader returns."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..errors import InputError
from ..limits import check_size
from . import cells, text
from .names import names_axes


class Table(NamedTuple):
    """Columns of cells, which are strings if the file is text."""

    columns: list[pa.Array]
    names: list[str] | None = None  # None without a header
    lines: Sequence[int] = ()  # the line of each row, in a text file
    skipped: Sequence[int] = ()  # the lines taken as titles, units or comments
    axes: Sequence[int] = ()  # the columns of coordinates, where the format fixes them
    labels: Sequence[int] = ()  # columns that the format sets aside for ids, the best first
    unplaced: Sequence[int] = ()  # the rows of landmarks that the format marks as not placed
    doubtful: int = 0  # the line of a first row such as 0,1,2, which pandas writes as a header
    decimal_comma: bool = False  # whether 1,234 is known to be less than 2
    levels: Mapping[int, pa.Array] = MappingProxyType({})  # of typed categories, by column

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


def check_limits(path: Path, rows: int, numeric: int, names: list[str] | None) -> None:
    """Before the cells are read. Measurements beside named coordinates do not count."""
    check_size(rows, 1 if names and names_axes(names) else numeric - 1, str(path), text.MAX_ROWS)


def of_array(array: NDArray[Any]) -> list[pa.Array]:
    """The columns of a 2-D array of real numbers. Integers may be ids, so they stay integers."""
    native = array.dtype.kind in "iu" or (array.dtype.kind, array.itemsize) == ("f", 4)
    kind = array.dtype.newbyteorder("=") if native else np.dtype(float)
    return [pa.array(column) for column in np.array(array.T, kind, order="C")]


def of_positions(path: Path, lines: text.Lines, start: int, width: int = 3) -> Table:
    """From lines that have x, y and perhaps z from their word number `start`."""
    positions = {k: " ".join(line.split()[start:][:width]) or "NA" for k, line in lines.items()}
    columns = text.columns(path, positions, " ", width)
    return Table(columns, [*"xyz"[:width]], list(lines), axes=range(width))


def check_count(path: Path, declared: int, found: int) -> None:
    if declared != found:
        raise InputError(f"{path} declares {declared:,} rows but has {found:,}: export it again")
