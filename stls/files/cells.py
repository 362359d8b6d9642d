"""What a column's cells hold, and its numbers."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..checks import Floats
from ..errors import InputError

NUMBER = "[-+\u2212]?" r"(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?"
MISSING = r"(?i:|[-+]?nan|n/?a|#n/a|null|none|[-+]?inf(inity)?)"

_THOUSANDS = r"[-+]?[1-9]\d{0,2},\d{3}"


def matches(column: pa.Array, pattern: str) -> NDArray[np.bool_]:
    found = pc.match_substring_regex(column.cast(pa.string()), f"^(?:{pattern})$")
    return found.fill_null(False).to_numpy(zero_copy_only=False)


def is_blank(column: pa.Array) -> bool:
    return column[0].as_py() == "" and bool(matches(column, "").all())


def is_names(column: pa.Array, untyped: bool) -> bool:
    """Whether the cells name things. Numbers with a slip or a unit do not: those get reported.

    In an `untyped` file all cells are strings, so digits are names only if padded with zeros.
    """
    if _is_typed(column):
        return False
    whole = matches(column, r"\d+")
    if whole.all():
        return not untyped or bool(matches(column, r"0\d+").any())
    words = np.count_nonzero(~matches(column, rf"{NUMBER}|{MISSING}|\W*\d+[.,]\d.*"))
    # Among whole numbers, a few such as 12a are enough.
    return bool(2 * words > len(column) - (whole.sum() if words > 2 else 0))


def is_remarks(column: pa.Array) -> bool:
    """Whether there are words, and no cell that even begins like a number."""
    if _is_typed(column) or matches(column[:100], r"\W*\d.*").any():
        return False
    return not (matches(column, r"\W*\d.*").any() or matches(column, MISSING).all())


def numbers_rows(column: pa.Array) -> bool:
    """Whether the cells count from 0 or 1, in any order."""
    if pa.types.is_floating(column.type) or not matches(column, r"\d{1,9}").all():
        return False
    values = np.sort(column.cast(pa.int64()).to_numpy())
    return bool(values[0] <= 1 and (np.diff(values) == 1).all())


def numbers(columns: list[pa.Array], semicolons: bool, where: Callable[[int, int], str]) -> Floats:
    """The columns side by side. `where` names a row and column for a message."""
    texts = {k: column for k, column in enumerate(columns) if not _is_typed(column)}
    for k, column in texts.items():
        if not (good := matches(column, NUMBER)).all():
            row = int(good.argmin())
            cell = str(column[row].as_py() or "")
            if re.fullmatch(MISSING, cell):
                raise InputError(f"{where(row, k)}: a missing or infinite value")
            hint = "" if good.any() else "; name the coordinates with --columns"
            raise InputError(f"{where(row, k)}: {cell!r} is not a number{hint}")
    _check_commas(texts, semicolons, where)
    points = np.empty((len(columns[0]), len(columns)))
    for k, column in enumerate(columns):
        if k in texts:
            column = pc.replace_substring(pc.replace_substring(column, ",", "."), "\u2212", "-")
        points[:, k] = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        if not (finite := np.isfinite(points[:, k])).all():
            raise InputError(f"{where(int(finite.argmin()), k)}: a missing or infinite value")
    return points


def _check_commas(
    texts: dict[int, pa.Array], semicolons: bool, where: Callable[[int, int], str]
) -> None:
    """A comma is a decimal mark only if nothing suggests that it groups thousands."""
    with_commas = {k: column for k, column in texts.items() if _find(column, ",") >= 0}
    if not with_commas:
        return
    dots = any(_find(column, ".") >= 0 for column in texts.values())
    decimals = any(not matches(c, f"[^,]*|{_THOUSANDS}").all() for c in with_commas.values())
    if dots or not (decimals or semicolons):
        k, column = next(iter(with_commas.items()))
        row = _find(column, ",")
        raise InputError(
            f"{where(row, k)}: the comma in {column[row].as_py()!r} may mark decimals or thousands;"
            " use one decimal mark throughout, and no thousands separators"
        )


def _find(column: pa.Array, mark: str) -> int:
    return pc.index(pc.match_substring(column, mark), True).as_py()


def _is_typed(column: pa.Array) -> bool:
    kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_decimal)
    return any(kind(column.type) for kind in kinds)
