"""Excel workbooks. A sheet's cells are spelt as text, and then read as a CSV file's are."""

import warnings
from datetime import datetime, time
from pathlib import Path
from zipfile import ZipFile

from ...errors import InputError
from .. import text
from ..cells import is_number
from ..table import Table, is_padding
from . import delimited

_Sheet = dict[int, list[str]]  # the cells of each row that has any, by its number from 1


def read(path: Path) -> Table:
    lines = read_lines(path)
    comments = {k for k, line in lines.items() if _is_comment(line)}
    table = delimited.of_tokens(path, lines, comments)
    # A title may begin to the left of its table.
    margin = next(k for k in range(len(table.columns)) if not is_padding(table, k))
    names = table.names[margin:] if table.names else None
    return table._replace(columns=table.columns[margin:], names=names)


def read_lines(path: Path) -> text.Lines:
    """The rows of the one sheet that has data, all as wide, with `text.BREAK` between cells."""
    sheet = _only(path, _sheets(path))
    margin = min(next(k for k, cell in enumerate(row) if cell) for row in sheet.values())
    width = max(map(len, sheet.values()))
    text.check_bytes(path, len(sheet) * (width - margin))
    padded = ((k, row + [""] * (width - len(row))) for k, row in sheet.items())
    return {k: text.BREAK.join(row[margin:]) for k, row in padded}


def _sheets(path: Path) -> dict[str, _Sheet]:
    """The visible sheets, by name."""
    try:
        import openpyxl
    except ImportError:
        raise InputError(
            f"{path} is an Excel workbook, which needs openpyxl:"
            ' run pip install ".[formats]" in a clone of stls'
        ) from None
    # openpyxl warns of the styles and extensions that it passes over.
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            text.check_bytes(path, sum(part.file_size for part in ZipFile(file).infolist()))
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            sheets = {}
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # some programs declare too few rows
                    rows = enumerate(map(_cells, sheet.values), 1)
                    sheets[sheet.title] = {k: row for k, row in rows if row}
            return sheets
        except InputError, MemoryError:
            raise
        except Exception:  # openpyxl has no one class for a damaged file
            raise InputError(
                f"{path} is not an .xlsx workbook, or is damaged or locked by a password"
            ) from None


def _only(path: Path, sheets: dict[str, _Sheet]) -> _Sheet:
    """Sheets of notes give way to the one that has rows of numbers."""
    filled = [name for name, sheet in sheets.items() if sheet]
    names = [name for name in filled if _has_numbers(sheets[name])] or filled
    if not names:
        raise InputError(f"{path} has no rows in any visible sheet")
    if len(names) > 1:
        raise InputError(
            f"{path} has data in {len(names)} sheets, {', '.join(map(repr, names))}:"
            " save one in a file of its own"
        )
    return sheets[names[0]]


def _has_numbers(sheet: _Sheet) -> bool:
    """Whether more than one row has a number. Notes may have one, such as a year."""
    rows = (row for row in sheet.values() if any(map(is_number, row)))
    return bool(next(rows, None) and next(rows, None))


def _cells(values: tuple[object, ...]) -> list[str]:
    """The cells of a row, up to the last that holds something."""
    cells = [_spelt(value) for value in values]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _spelt(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime) and value.time() == time.min:
        return value.date().isoformat()
    return str(value).replace("\r\n", "\n").replace(text.BREAK, "\n").strip()


def _is_comment(line: str) -> bool:
    """A cell cannot be quoted, so one such as #12 begins a row if other cells follow it."""
    return text.is_marked(line) and not any(text.cells(line)[1:])
