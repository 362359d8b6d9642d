"""Lines of text, and their cells."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..errors import InputError
from ..matching.inputs import MAX_ROWS, check_size

Lines = dict[int, str]  # by number, from 1

# How far each is trusted: tabs never occur within a cell, and blanks often do.
_SEPARATORS = {"\t": 2, ";": 1, "|": 1, ",": 1, " ": 0}
_MAX_BYTES = 2**29
_MAX_TITLES = 10_000
_BLANK = "".join(_SEPARATORS) + '"\r\n\xa0\x1a'
_OPENS_QUOTE = re.compile(r'(?!# ).*(^|[\t;|,]) *"([^"]|"")*')


def read_lines(path: Path, quoted: bool = False, keep: Callable[[str], object] = bool) -> Lines:
    """The lines that hold something. If `quoted`, a line goes on until its quotes close."""
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path} is past the limit of {_MAX_BYTES >> 20} MiB for a text file")
    with path.open(encoding="utf-8-sig") as file:
        numbered = _joined(path, enumerate(file, 1)) if quoted else enumerate(file, 1)
        kept = ((k, line) for k, line in numbered if line.strip(_BLANK) and keep(line))
        lines = {k: line.rstrip("\n") for k, line in islice(kept, MAX_ROWS + _MAX_TITLES + 1)}
    check_size(len(lines) - _MAX_TITLES, 1, str(path))
    if not lines:
        raise InputError(f"{path} has no rows")
    return lines


def _joined(path: Path, lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    for number, line in lines:
        if '"' in line and line.count('"') % 2 and _OPENS_QUOTE.fullmatch(line):
            for _, more in lines:
                line += more
                if more.count('"') % 2:
                    break
            else:
                raise InputError(f"{path}, line {number}: a quotation mark is never closed")
        yield number, line


def separator(lines: list[str], is_value: Callable[[str], object]) -> str:
    """The most trusted that yields values in the last lines, then the one that yields most."""
    last = lines[-10:]

    def merit(each: str) -> tuple[int, int, int]:
        rows = [row for line in last if len(row := split(line, each)) > 1]
        freed = sum(len(cell) for row in rows for cell in row if is_value(cell))
        works = freed > 0 and 2 * len(rows) > len(last)
        return works * _SEPARATORS[each], freed, len(rows)

    return max(_SEPARATORS, key=merit)


def split(line: str, separator: str) -> list[str]:
    line = _tidy(line, separator)
    cells = next(csv.reader([line], delimiter=separator)) if '"' in line else line.split(separator)
    return [cell.strip() for cell in cells]


def columns(path: Path, lines: Lines, separator: str, width: int) -> list[pa.Array]:
    """Columns of strings, with exactly one row for each line."""
    names = [str(k) for k in range(width)]
    data = "".join(f"{_tidy(line, separator)}\n" for line in lines.values()).encode()
    with suppress(pa.ArrowInvalid):
        table = pyarrow.csv.read_csv(
            io.BytesIO(data),
            pyarrow.csv.ReadOptions(column_names=names, block_size=2**24),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        if len(table) == len(lines):
            return [pc.utf8_trim_whitespace(column.combine_chunks()) for column in table.columns]
    for number, line in lines.items():
        if (count := len(split(line, separator))) != width:
            raise InputError(f"{path}, line {number}: {count} cells, where {width} are expected")
    raise InputError(
        f"{path} has a quotation mark out of place" if lines else f"{path} has no rows"
    )


def _tidy(line: str, separator: str) -> str:
    """Without the padding that would hide a quotation mark, or count as more separators."""
    if '"' not in line:
        return " ".join(line.split()) if separator == " " else line
    if separator == " ":
        return " ".join(re.findall(r'(?:"[^"]*")+|\S+', line))
    return re.sub(rf'(^|[{separator}]) +(?=")|("[^"]*")', r"\1\2", line) if ' "' in line else line
