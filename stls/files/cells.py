"""What a column's cells hold, and its numbers."""

import re
from collections.abc import Callable
from contextlib import suppress
from uuid import UUID

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..checks import Floats
from ..errors import InputError

NUMBER = "[-+\u2212]?" r"(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?"
BOOLEAN = "(?i:true|false)"
INFINITE = "(?i:[-+]?inf(inity)?)"
ABSENT = r"(?i:|\.|[-+]?nan|n/?a|#n/a|<na>|null)"  # these mean no value, even among words
MISSING = f"{ABSENT}|{INFINITE}|(?i:none)"
is_number, is_value = re.compile(NUMBER).fullmatch, re.compile(f"{NUMBER}|{MISSING}").fullmatch

_THOUSANDS = r"[-+]?[1-9]\d{0,2},\d{3}"


def matches(column: pa.Array, pattern: str) -> NDArray[np.bool_]:
    found = pc.match_substring_regex(column.cast(pa.string()), f"^(?:{pattern})$")
    return found.fill_null(False).to_numpy(zero_copy_only=False)


def is_names(column: pa.Array, untyped: bool) -> bool:
    """Whether the cells name things. Numbers with a slip or a unit do not: those get reported.

    In an `untyped` file all cells are strings, so digits are names only if padded with zeros.
    """
    if column.type != pa.string():
        return pa.types.is_temporal(column.type) or pa.types.is_fixed_size_binary(column.type)
    whole = matches(column, r"\d+")
    if whole.all():
        return not untyped or bool(matches(column, r"0\d+").any())
    words = np.count_nonzero(~matches(column, rf"{NUMBER}|{MISSING}|\W*\d+[.,]\d.*"))
    # Among whole numbers, a few such as 12a are enough.
    return bool(2 * words > len(column) - (whole.sum() if words > 2 else 0))


def has_numbers(column: pa.Array) -> bool:
    """Generously so: a damaged or empty column must be reported, not passed over as remarks."""
    if column.type == pa.string():
        begins = any(matches(part, r"(?s)\W*\d.*").any() for part in (column[:10], column))
        return begins or bool(matches(column, MISSING).all())
    return is_numeric(column.type) or (
        is_list(column) and pa.types.is_floating(column.type.value_type)
    )


def is_list(column: pa.Array) -> bool:
    return hasattr(column, "value_lengths") and not pa.types.is_map(column.type)


def counts_rows(column: pa.Array) -> bool:
    """Whether the cells count from 0 or 1, in any order."""
    may = column.type == pa.string() or pa.types.is_integer(column.type)
    if not (may and matches(column, r"\d{1,9}").all()):
        return False
    values = np.sort(column.cast(pa.int64()).to_numpy())
    return bool(values[0] <= 1 and (np.diff(values) == 1).all())


def as_ids(column: pa.Array) -> pa.Array:
    """As strings or numbers, which every output can hold."""
    if column.type == pa.string() or pa.types.is_integer(column.type):
        return column
    if pa.types.is_floating(column.type):
        return pa.array(column.to_numpy(zero_copy_only=False).astype(float), from_pandas=True)
    if not pa.types.is_fixed_size_binary(column.type):
        with suppress(pa.ArrowException):
            return column.cast(pa.string())
    return pa.array([_spelt(cell) for cell in column.to_pylist()], pa.string())


def _spelt(cell: object) -> str | None:
    if isinstance(cell, bytes):
        return str(UUID(bytes=cell)) if len(cell) == 16 else cell.hex()
    return None if cell is None else str(cell)


def numbers(
    columns: list[pa.Array], decimal_comma: bool, where: Callable[[int, int], str], advice: str
) -> Floats:
    """The columns side by side, as float32 if all are.

    `where` names a cell for a message, and `advice` is for a column that has no number at all.
    """
    kind = pa.float32() if all(each.type == pa.float32() for each in columns) else pa.float64()
    points = np.stack([_floats(each, kind).to_numpy(zero_copy_only=False) for each in columns]).T
    if not (finite := np.isfinite(points)).all():
        row, k = map(int, np.argwhere(~finite)[0])
        cell = columns[k][row].as_py()
        if isinstance(cell, list):
            raise InputError(f"{where(row, k)}: the lists are not all of one length")
        if cell is None or is_value(str(cell)):
            raise InputError(f"{where(row, k)}: a missing or infinite value")
        hint = "" if finite[:, k].any() else f"; {advice}"
        raise InputError(f"{where(row, k)}: {cell!r} is not a number{hint}")
    _check_commas(columns, decimal_comma, where)
    return points


def _floats(column: pa.Array, kind: pa.DataType) -> pa.Array:
    """Null where a cell is not a number."""
    with suppress(pa.ArrowException):
        return column.cast(kind, safe=False)
    if column.type != pa.string():
        return pa.nulls(len(column), kind)
    plain = pc.replace_substring(pc.replace_substring(column, ",", "."), "\u2212", "-")
    return pc.if_else(matches(column, NUMBER), plain, None).cast(kind)


def _check_commas(columns: list[pa.Array], sure: bool, where: Callable[[int, int], str]) -> None:
    """A comma is a decimal mark only if nothing suggests that it groups thousands."""
    texts = {k: column for k, column in enumerate(columns) if column.type == pa.string()}
    if not (commas := {k: row for k in texts if (row := _find(texts[k], ",")) >= 0}):
        return
    sure = sure or any(not matches(texts[k], f"[^,]*|{_THOUSANDS}").all() for k in commas)
    if not sure or any(_find(column, ".") >= 0 for column in texts.values()):
        k, row = min(commas.items())
        raise InputError(
            f"{where(row, k)}: the comma in {texts[k][row].as_py()!r} may mark decimals or"
            " thousands; use one decimal mark throughout, and no thousands separators"
        )


def _find(column: pa.Array, mark: str) -> int:
    return pc.index(pc.match_substring(column, mark), True).as_py()


def is_numeric(kind: pa.DataType) -> bool:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_decimal)
    return any(test(kind) for test in tests)
