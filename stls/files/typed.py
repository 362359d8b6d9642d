"""One column of a table, in the type that is natural for a regression."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from ..checks import Floats
from ..errors import InputError
from . import cells
from .ids import SUMMARY
from .table import Table, check_decoded

_Mask = NDArray[np.bool_]

_TIME = r"\d\d?:\d\d(:\d\d(\.\d+)?)?"
_ISO_DATE = rf"\d{{4}}-\d\d-\d\d([T ]{_TIME} ?(Z|UTC|[-+]\d\d(:?\d\d)?)?)?"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\pL*\.?"
_ANY_DATE = (
    r"(\d{1,4}[-/]\d\d?[-/]\d{1,4}|\d\d?\.\d\d?\.\d{2,4}|\d{4}\.\d\d?\.\d\d?"
    rf"|\d\d?[-. ]*{_MONTH}[- ]?\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})([T, ].*)?"
)
# A number with a sign, a currency, a unit or groups of digits, such as <5, $1,200 or 12 kg.
_QUANTITY = r"([A-Z]{3}\pZ)?[^\pL\d]*\d[\d.,'\x{2019}\pZ]*([^\d]{0,12}|[^\d]{1,6}[23])"
# A few such values may be the names of groups, as doses are. More are a measurement.
_MAX_QUANTITIES = 10
_GROUPED = r"[-+\x{2212}]?[1-9]\d{0,2}[.,]\d{3}"  # its mark may group thousands


def column(path: Path, table: Table, k: int, as_text: bool = False) -> pd.Series:
    """Column `k` as float64, datetime64 or a category, with NaN or NaT where a cell is missing.

    True and False are 1 and 0. A category's levels are strings, and all of them occur.
    With `as_text`, any column is a category.
    """
    if as_text or k in table.levels:
        values = _category(path, table, k)
    else:
        _check_last_row(path, table)
        values = _natural(path, table, k)
    return pd.Series(values, name=table.name(k))


def _natural(path: Path, table: Table, k: int) -> ArrayLike:
    stored = table.columns[k]
    if cells.is_numeric(stored.type) or pa.types.is_null(stored.type):
        values = stored.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        _refuse(path, table, k, np.isinf(values), "is infinite")
        return values
    if pa.types.is_timestamp(stored.type) or pa.types.is_date(stored.type):
        return stored.to_numpy(zero_copy_only=False)
    if pa.types.is_duration(stored.type):
        return np.datetime64(0, "s") + stored.to_numpy(zero_copy_only=False)
    if pa.types.is_nested(stored.type):
        raise InputError(f"{path}, column {table.name(k)!r}: its cells are lists, not values")
    return _parsed(path, table, k)


def _parsed(path: Path, table: Table, k: int) -> ArrayLike:
    """A column of text takes the type of most of its cells, and the others must then follow."""
    words = _words(table.columns[k])
    present = words.is_valid().to_numpy(zero_copy_only=False)
    numbers = cells.matches(words, cells.NUMBER)
    if numbers.sum() == present.sum():
        return _numbers(path, table, k, words, present)
    if cells.matches(words, cells.BOOLEAN).sum() == present.sum():
        return np.where(present, cells.matches(words, "(?i:true)"), np.nan)
    if 2 * cells.matches(words, f"{_ANY_DATE}|{_TIME}").sum() > present.sum():
        return _dates(path, table, k, words, present)
    infinite = cells.matches(words, cells.INFINITE)
    if 2 * (numbers | infinite).sum() > present.sum() or _is_measured(words):
        _refuse(path, table, k, infinite, "is infinite")
        advice = "write a plain number or NA, or take the column as a category"
        _refuse(path, table, k, present & ~numbers, f"is not a number; {advice}")
    return _category(path, table, k)


def _words(stored: pa.Array) -> pa.Array:
    """The cells as stripped strings, and null where they are missing."""
    words = pc.utf8_trim_whitespace(cells.as_ids(stored).cast(pa.string()))
    return pc.if_else(cells.matches(words, cells.ABSENT), None, words)


def _is_measured(words: pa.Array) -> bool:
    """Whether the column's distinct values are mostly quantities, and too many to be groups."""
    distinct = words.drop_null().unique()
    quantities = cells.matches(distinct, f"{cells.NUMBER}|{_QUANTITY}").sum()
    return bool(quantities > _MAX_QUANTITIES and 2 * quantities > len(distinct))


def _category(path: Path, table: Table, k: int) -> pd.Categorical:
    check_decoded(path, table, k)
    if k in table.levels:  # a level that the file declares is never missing, even if it is NA
        words = cells.as_ids(table.columns[k]).cast(pa.string())
        levels = cells.as_ids(table.levels[k]).cast(pa.string())
        levels = levels.filter(pc.is_in(levels, words)).drop_null()
    else:
        words = _words(table.columns[k])
        levels = _sorted(words.drop_null().unique())
    codes = pc.index_in(words, levels).fill_null(-1).to_numpy()
    return pd.Categorical.from_codes(codes, levels.to_pandas())


def _sorted(levels: pa.Array) -> pa.Array:
    """In the order of the alphabet, or of size if all are whole numbers, so that 2 precedes 10."""
    levels = levels.sort()
    if cells.matches(levels, r"-?\d+(\.0*)?").all():
        return levels.take(pc.sort_indices(levels.cast(pa.float64())))
    return levels


def _numbers(path: Path, table: Table, k: int, words: pa.Array, present: _Mask) -> Floats:
    rows = np.flatnonzero(present)
    values = np.full(len(words), np.nan)
    values[rows] = cells.numbers(
        [words.drop_null()],
        _has_decimal_comma(path, table, k, words),
        lambda row, _: table.where(path, rows[row], k),
        advice="",
    )[:, 0]
    return values


def _has_decimal_comma(path: Path, table: Table, k: int, words: pa.Array) -> bool:
    """If all of a column's marks could group thousands, the other columns must settle it."""
    grouped = cells.matches(words, _GROUPED)
    if not grouped.any() or (grouped != cells.matches(words, ".*[.,].*")).any():
        return table.decimal_comma
    marks = _decimal_marks(table, k)
    own = "," if "," in words[int(grouped.argmax())].as_py() else "."
    if marks - {own}:
        advice = "use one decimal mark throughout, and no thousands separators"
        _refuse(path, table, k, grouped, f"may have decimals or thousands; {advice}")
    return table.decimal_comma or "," in marks


def _decimal_marks(table: Table, k: int) -> set[str]:
    """The marks that the columns other than `k` use for decimals."""
    marks = set()
    for j, other in enumerate(table.columns):
        if j == k or other.type != pa.string():
            continue
        numbers = other.filter(cells.matches(other, cells.NUMBER))
        if 2 * len(numbers) <= np.count_nonzero(~cells.matches(other, cells.ABSENT)):
            continue
        if not table.decimal_comma:
            numbers = numbers.filter(~cells.matches(numbers, _GROUPED))
        marks |= {mark for mark in ".," if pc.any(pc.match_substring(numbers, mark)).as_py()}
    return marks


def _dates(
    path: Path, table: Table, k: int, words: pa.Array, present: _Mask
) -> NDArray[np.datetime64]:
    """Dates are in UTC if they name a zone. A time of day falls on 1 January 1970."""
    dated = pc.replace_substring_regex(words, f"^({_TIME})$", r"1970-01-01 \1")
    iso = pc.if_else(cells.matches(dated, _ISO_DATE), dated, None)
    iso = pc.replace_substring(iso, "UTC", "Z").to_pandas()
    dates = pd.to_datetime(iso, format="ISO8601", utc=True, errors="coerce").dt.tz_localize(None)
    fault = "is in a column of dates, but is not a date written as 2024-01-31"
    _refuse(path, table, k, present & dates.isna().to_numpy(), fault)
    return dates.to_numpy()


def _check_last_row(path: Path, table: Table) -> None:
    """A closing row of totals is numbers in every column but the one that announces it."""
    for k, stored in enumerate(table.columns):
        if stored.type != pa.string() or not len(stored):
            continue
        last = stored[-1].as_py()
        if last and SUMMARY.fullmatch(last) and pc.sum(pc.equal(stored, last)).as_py() == 1:
            where = table.where(path, len(stored) - 1, k)
            raise InputError(f"{where}: {last!r} looks like a summary row; remove it")


def _refuse(path: Path, table: Table, k: int, faulty: _Mask, fault: str) -> None:
    """Stop at the first faulty cell, if there is one."""
    if faulty.any():
        row = int(faulty.argmax())
        raise InputError(f"{table.where(path, row, k)}: {table.columns[k][row].as_py()!r} {fault}")
