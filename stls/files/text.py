"""Lines of text, and their cells."""

import csv
import gzip
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..linkage.limits import MAX_ROWS
from .cells import NUMBER

Lines = dict[int, str]  # by number, from 1

BREAK = "\r"  # parts the cells of a tokenised line: reading has turned every other into \n
# How far each is trusted: tabs never occur within a cell, and blanks often do.
_SEPARATORS = {"\t": 2, ";": 1, "|": 1, ",": 1, " ": 0}
_MAX_BYTES, _MAX_LINES = 2**29, MAX_ROWS + 10_000
_MAX_CELL, _MAX_BREAKS = 100_000, 100  # the csv module refuses a much longer cell
# A byte that is not UTF-8 is read as \xe9. It does no harm in a comment or a unit, and is refused
# in a name.
_ENCODING = "utf-8-sig"
_ERRORS = "backslashreplace"
STRAY_BYTE = r"\\x[89a-f][0-9a-f]"
is_filled = re.compile(r'[^\s,;|"\x1a]').search


def is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def opened(path: Path) -> TextIO:
    if is_gzip(path):
        return gzip.open(path, "rt", encoding=_ENCODING, errors=_ERRORS)
    return path.open(encoding=_ENCODING, errors=_ERRORS)


def decoded(content: bytes) -> str:
    """Return bytes as the text that `opened` would give, but with their line ends unchanged."""
    return content.decode(_ENCODING, _ERRORS)


def check_bytes(path: Path, size: int) -> None:
    if size > _MAX_BYTES:
        raise InputError(f"{path} is past the limit of {_MAX_BYTES >> 20} MiB of text")


def _size(path: Path) -> int:
    """The bytes of text. Those of a compressed file are counted only until they pass the limit."""
    if not is_gzip(path):
        return path.stat().st_size
    with gzip.open(path) as file:
        return file.seek(_MAX_BYTES + 1)  # it stops at the end, and keeps nothing in memory


def read_lines(path: Path, keep: Callable[[str], object] = is_filled) -> Lines:
    check_bytes(path, _size(path))
    with opened(path) as file:
        if "\0" in file.readline(_MAX_CELL) + file.readline(_MAX_CELL):
            raise InputError(
                f"{path} is not UTF-8 text, nor a binary format that stls reads: save it as UTF-8"
            )
        file.seek(0)
        kept = ((k, line.rstrip("\n")) for k, line in enumerate(file, 1) if keep(line))
        lines = dict(islice(kept, _MAX_LINES))
    if len(lines) == _MAX_LINES:
        raise InputError(f"{path} is past the limit of {MAX_ROWS:,} rows")
    if not any(map(is_filled, lines.values())):
        raise InputError(f"{path} has no rows")
    return lines


def separator(lines: list[str], is_value: Callable[[str], object]) -> str:
    """The most trusted that yields values in the last lines, then the one that yields most."""
    last = [line[:_MAX_CELL] for line in islice(filter(is_filled, lines[::-1]), 10)]

    def merit(each: str) -> tuple[int, int, int]:
        rows = [row for line in last if len(row := split(line, each)) > 1]
        freed = sum(len(cell) for row in rows for cell in row if is_value(cell))
        return _SEPARATORS[each] * (freed > 0 and 2 * len(rows) > len(last)), freed, len(rows)

    return max(_SEPARATORS, key=merit)


def is_marked(line: str) -> bool:
    """Whether the line begins as a comment does. Excel's #N/A is a missing value instead."""
    start = line.lstrip()
    return start.startswith("#") and not start.upper().startswith("#N/A")


def split(line: str, separator: str) -> list[str]:
    return cells(_broken(line, separator))


def tokenised(path: Path, lines: Lines, separator: str) -> Lines:
    """The lines that hold something, unquoted, and with `BREAK` between their cells."""
    rows, source = {}, iter(lines.items())
    holds_values = re.compile(rf"[{separator}] *{NUMBER} *[\n{separator}]").search

    def more(number: int) -> Iterator[str]:
        yield from (line + "\n" for _, line in islice(source, _MAX_BREAKS))
        raise InputError(f"{path}, line {number}: a quotation mark is never closed")

    for k, line in source:
        is_open = '"' in line and line.count('"') % 2 and not is_marked(line)
        rows[k] = _broken(line, separator, more(k) if is_open else ())
        if is_open and holds_values(rows[k]):
            raise InputError(f"{path}, line {k}: a quotation mark runs on into the next rows")
    return {k: row for k, row in rows.items() if is_filled(row)}


def _broken(line: str, separator: str, more: Iterable[str] = ()) -> str:
    """With `BREAK` between its cells. An open quotation mark takes what it needs from `more`."""
    if '"' not in line:  # several times faster
        return BREAK.join(line.split()) if separator == " " else line.replace(separator, BREAK)
    line = line.strip().replace("\t", " ") if separator == " " else line
    reader = csv.reader(chain([line + "\n"], more), delimiter=separator, skipinitialspace=True)
    return BREAK.join(next(reader))


def cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.split(BREAK)]


def columns(path: Path, lines: Lines, separator: str, width: int) -> list[pa.Array]:
    """Columns of strings, with exactly one row for each line. Quotation marks are plain text."""
    rows = pc.split_pattern(pa.array(lines.values(), pa.string()), separator)
    for number, count in zip(lines, rows.value_lengths().to_numpy().tolist(), strict=True):
        if count != width:
            raise InputError(f"{path}, line {number}: {count} cells, where {width} are expected")
    return [pc.utf8_trim_whitespace(pc.list_element(rows, k)) for k in range(width)]
