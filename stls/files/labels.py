"""Labels, such as cell types or elements. Only rows with equal labels may pair."""

from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from . import cells, elements
from .table import Table, check_decoded


class Labels(NamedTuple):
    """One file's labels.

    Attributes:
        values: a string for each row.
        name: the name of their column.
        chemical: whether the format says that they are elements.
    """

    values: pa.Array
    name: str
    chemical: bool


def of_column(path: Path, table: Table, k: int, rows: pa.Array) -> Labels:
    """Return these rows of a column as strings, so that files of different formats compare."""
    check_decoded(path, table, k)
    words = cells.as_ids(table.columns[k]).cast(pa.string()).take(rows)
    words = pc.utf8_trim_whitespace(words).fill_null("")
    missing = pc.index(words, "").as_py()
    if missing >= 0:
        where = table.where(path, rows[missing].as_py(), k)
        raise InputError(f"{where}: the label is missing")
    # pandas writes whole numbers as 1.0 once their column has held a missing value.
    words = pc.replace_substring_regex(words, r"^(-?\d+)\.0*$", r"\1")
    return Labels(words, table.name(k), chemical=k == table.elements)


def of_elements(path: Path, table: Table, rows: pa.Array) -> Labels | None:
    """Return the elements, if the format has them and every row's is known."""
    if table.elements is None or not elements.are_elements(table.columns[table.elements]):
        return None
    return of_column(path, table, table.elements, rows)


def reconciled(
    first: Labels | None, second: Labels | None, chosen: bool
) -> tuple[Labels, Labels] | tuple[None, None]:
    """Return the labels to match by, spelt alike. `chosen`: the user named their columns."""
    if not (first and second):
        return None, None
    if first.chemical or second.chemical:
        first = first._replace(values=elements.normalised(first.values))
        second = second._replace(values=elements.normalised(second.values))
    # Files with no element in common, such as two kinds of crystal, are compared by shape alone.
    if not (chosen or pc.any(pc.is_in(first.values, second.values)).as_py()):
        return None, None
    return first, second
