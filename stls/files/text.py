"""Find the table in a text file: its separator, its header, and its cells as strings."""

import csv
import io
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..errors import InputError
from ..matching.inputs import check_size
from .cells import MISSING, NUMBER

_SEPARATORS = "\t;|, "
_SAMPLE = 200
_MAX_BYTES = 2**29


class Line(NamedTuple):
    number: int
    text: str


class Table(NamedTuple):
    """Columns of cells. `names` is None without a header; `lines` numbers each row's line."""

    columns: list[pa.Array]
    names: list[str] | None
    lines: list[int] | None = None
    separator: str = ""


def read(path: Path) -> Table:
    lines, comments = read_lines(path)
    separator = _separator(lines)
    sample = [split(line, separator) for line in lines[-_SAMPLE:]]
    width = Counter(map(len, sample)).most_common(1)[0][0]
    numeric = sorted(map(_count_numbers, sample))[len(sample) // 2]
    if numeric == 0:
        raise InputError(f"{path} has no table of numbers: line {lines[-1].number} holds none")
    first = next(k for k, line in enumerate(lines) if _is_data(split(line, separator), numeric))
    if _counts_columns(split(lines[first], separator), lines[first + 1 : first + _SAMPLE]):
        first += 1
    check_size(len(lines) - first, numeric - 1, str(path))
    _check_comments(path, comments, separator, width, numeric)
    names = _header(path, lines[:first], separator, width)
    body = lines[first:]
    names = names or _commented_header(comments, body[0], separator, width)
    columns = _columns(path, body, separator, width)
    return Table(columns, names, [line.number for line in body], separator)


def read_lines(path: Path) -> tuple[list[Line], list[Line]]:
    """The lines that hold something, and apart from them those that begin with #."""
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path} is past the limit of {_MAX_BYTES >> 20} MiB for a text file")
    lines: list[Line] = []
    comments: list[Line] = []
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, text in enumerate(file, 1):
                if text.strip(_SEPARATORS + '"\n\xa0\x1a'):
                    kind = comments if text.lstrip().startswith("#") else lines
                    kind.append(Line(number, text.rstrip("\n")))
                if number % 2**16 == 0:
                    check_size(len(lines) - _SAMPLE, 1, str(path))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as CSV UTF-8") from None
    if not lines:
        raise InputError(
            f"{path} has no rows" + " but for lines that begin with #" * bool(comments)
        )
    if "\0" in lines[0].text:
        raise InputError(f"{path} is not UTF-8 text: save it as CSV UTF-8")
    return lines, comments


def split(line: Line, separator: str) -> list[str]:
    try:
        cells = next(
            csv.reader([_tidy(line, separator)], delimiter=separator, skipinitialspace=True)
        )
    except csv.Error as error:
        raise InputError(f"cannot read line {line.number}: {error}") from None
    return [cell.strip() for cell in cells]


def separators(lines: list[Line]) -> list[str]:
    """The separators that split most lines, the least ambiguous first."""
    sample = lines[-_SAMPLE:]
    return [
        separator
        for separator in _SEPARATORS
        if 2 * sum(len(split(line, separator)) > 1 for line in sample) > len(sample)
    ]


def _separator(lines: list[Line]) -> str:
    for separator in separators(lines):
        if any(
            re.fullmatch(NUMBER, cell) for line in lines[-3:] for cell in split(line, separator)
        ):
            return separator
    return "\t"  # a single column


def _tidy(line: Line, separator: str) -> str:
    """Any run of blanks is one separator."""
    if separator != " ":
        return line.text
    return " ".join(
        re.findall(r'"[^"]*"|\S+', line.text) if '"' in line.text else line.text.split()
    )


def _count_numbers(cells: list[str]) -> int:
    return sum(bool(cell and re.fullmatch(f"{NUMBER}|{MISSING}", cell)) for cell in cells)


def _is_data(cells: list[str], numeric: int) -> bool:
    """Generously so: a damaged first row must be reported, not dropped as a title."""
    count, words = _count_numbers(cells), sum(map(bool, cells))
    return count == words or (2 * count >= numeric and 2 * count >= words - 1)


def _counts_columns(cells: list[str], below: list[Line]) -> bool:
    """Whether a row is the header 0, 1, 2 that pandas gives to unnamed columns."""
    labelled = not re.fullmatch(NUMBER, cells[0])
    counts = cells[labelled:] == [str(k) for k in range(len(cells) - labelled)]
    return counts and bool(below) and (cells[0] == "" or all("." in line.text for line in below))


def _check_comments(
    path: Path, comments: list[Line], separator: str, width: int, numeric: int
) -> None:
    """A row whose first cell is #12 or #DIV/0! must not vanish as a comment."""
    for line in comments:
        first, *rest = split(line, separator)
        is_row = len(rest) == width - 1 and _count_numbers(rest) >= max(min(numeric, width - 1), 1)
        commented_out = numeric == width and re.fullmatch(f"#{NUMBER}", first)
        if is_row and re.fullmatch(r"#\S+", first) and not commented_out:
            raise InputError(
                f"{path}, line {line.number}: {first!r} may begin a comment or a row;"
                " remove the line, or put the cell in double quotes"
            )


def _header(path: Path, above: list[Line], separator: str, width: int) -> list[str] | None:
    """The last line above the data that names the columns. Lines before it are titles."""
    for line in reversed(above):
        cells = split(line, separator)
        if 2 * sum(map(bool, cells)) > width or (cells[0] == "" and width == 2):
            if line != above[-1]:
                raise InputError(f"{path}, line {above[-1].number}: expected a row of numbers")
            if len(cells) == width - 1 and width > 2:
                return ["", *cells]  # R leaves out the name above its row names
            return cells if len(cells) == width else None
    return None


def _commented_header(
    comments: list[Line], first: Line, separator: str, width: int
) -> list[str] | None:
    """numpy's `savetxt` writes the header as a comment, just above the data."""
    for line in comments:
        if line.number == first.number - 1:
            cells = split(Line(line.number, line.text.lstrip("# ") or "#"), separator)
            if len(cells) == width and all(cell.isidentifier() for cell in cells):
                return cells
    return None


def _columns(path: Path, body: list[Line], separator: str, width: int) -> list[pa.Array]:
    names = [str(k) for k in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            io.BytesIO("\n".join(_tidy(line, separator) for line in body).encode() + b"\n"),
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(delimiter=separator),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        table = None
    if table is None or len(table) != len(body):
        for line in body:
            if (count := len(split(line, separator))) != width:
                raise InputError(
                    f"{path}, line {line.number}: {count} cells, where most have {width}"
                )
        raise InputError(f"{path} has a quotation mark that is not closed on its line")
    return [pc.utf8_trim_whitespace(column.combine_chunks()) for column in table.columns]
