"""CSV, TSV and other tables of text.

The last lines show which columns hold numbers, and the rows begin at the first line of that shape.
Above it lie titles, a header and units. Any other line stays a row, so that its fault is reported.
"""

import re
from collections.abc import Callable, Container
from itertools import compress, islice
from pathlib import Path
from statistics import mode

from ...errors import InputError
from .. import text
from ..cells import BOOLEAN, is_number, is_value
from ..names import BARE_UNIT, ID, UNIT, names_axes
from ..table import Table, check_limits

_Shape = tuple[bool, ...]  # whether each column holds numbers

_SAMPLE = 49  # how many of the last lines show the shape
_is_boolean = re.compile(BOOLEAN).fullmatch


def read(path: Path) -> Table:
    return parse(path, text.read_lines(path, keep=bool))  # an empty line may lie within quotes


def parse(path: Path, raw: text.Lines) -> Table:
    marked = {k for k in raw if text.is_marked(raw[k])}
    separator = text.separator([raw[k] for k in raw if k not in marked], _is_entry)
    lines = text.tokenised(path, raw, separator)
    quoted = {k for k in lines if '"' in raw[k]}
    return of_tokens(path, lines, marked, quoted)._replace(decimal_comma=separator == ";")


def of_tokens(
    path: Path, lines: text.Lines, marked: Container[int], quoted: Container[int] = ()
) -> Table:
    """The table in lines that have `text.BREAK` between their cells.

    The `marked` lines begin as comments do, and the `quoted` ones had quotation marks.
    """
    shape, sample = _shape(path, [lines[k] for k in lines if k not in marked])
    rows = {k: lines[k] for k in lines if k not in marked or _is_hash_row(path, k, lines[k], shape)}
    start = next(k for k in rows if _is_row(text.cells(rows[k]), shape))

    above = {k: _headings(lines[k], k in quoted, sample) for k in lines if k < start}
    rule = max((k for k in above if _is_rule(above[k])), default=0)
    fitting = [k for k in above if _is_header(above[k], shape)]
    headers = [k for k in fitting if k in rows] or [k for k in fitting if k == start - 1]  # numpy's
    headers = headers or [k for k in above if k in rows and _heads_words(above[k], shape)][:1]
    headers = headers[:1] + [k for k in headers[1:] if not _is_units(above[k], shape, bare=True)]
    top = next((k for k in headers if names_axes(above[k])), max(headers, default=0))
    names = (above[top] + [""] * len(shape))[: len(shape)] if top else None
    for k, cells in above.items():
        is_preamble = _is_subhead(cells, shape) if top else _is_title(cells, shape)
        if k <= max(top, rule) or is_preamble:
            rows.pop(k, None)

    # pandas heads unnamed columns 0,1,2, which alone is as likely to be a point.
    first = above.get(start := min(rows)) or text.cells(rows[start])
    counts = list(compress(first, shape))[shape[0] and not is_number(first[0]) :]
    counted = counts == [*map(str, range(len(counts) or 1))] and len(first) == len(shape)
    doubtful = start if counted and not top and "." in "".join(sample) else 0
    if (counted and not top and ID.fullmatch(first[0] or "id")) or (doubtful and len(counts) > 3):
        top, names, doubtful = start, first, 0
        del rows[top]

    check_limits(path, len(rows), sum(shape), names)
    columns = text.columns(path, rows, text.BREAK, len(shape))
    skipped = [k for k in lines if k not in rows and k != top]
    return Table(columns, names, list(rows), skipped, doubtful=doubtful)


def _shape(path: Path, lines: list[str]) -> tuple[_Shape, list[str]]:
    """The commonest shape of the last lines that have numbers, and the cells of one such line.

    In a table without numbers, True and False stand in for them.
    """
    for holds in (is_number, _is_boolean):
        if last := _last_rows(lines, holds):
            shapes = [tuple(bool(holds(cell)) for cell in cells) for cells in last]
            shape = mode(shapes)
            return shape, last[shapes.index(shape)]
    comments = "" if lines else " but for # lines"
    raise InputError(f"{path} has no table of numbers{comments}")


def _last_rows(lines: list[str], holds: Callable[[str], object]) -> list[list[str]]:
    rows = (cells for cells in map(text.cells, reversed(lines)) if any(map(holds, cells)))
    return list(islice(rows, _SAMPLE))


def _is_entry(cell: str) -> bool:
    """Whether the cell is a number, a truth value, or a word for a missing value."""
    return bool(is_value(cell) or _is_boolean(cell))


def _values(cells: list[str], shape: _Shape) -> list[str]:
    return list(filter(None, compress(cells, shape)))


def _is_row(cells: list[str], shape: _Shape) -> bool:
    values = _values(cells, shape)
    return len(cells) == len(shape) and bool(values) and all(map(_is_entry, values))


def _is_hash_row(path: Path, number: int, line: str, shape: _Shape) -> bool:
    """Or else a comment. The word # begins a row, and #12 or #DIV/0! may."""
    first, *rest = text.cells(line)
    commented_out = " " in first or (shape[0] and is_number(first[1:] or "0"))
    fits = not commented_out and _is_row(["0", *rest], shape)
    if fits and first != "#":
        raise InputError(
            f"{path}, line {number}: {first!r} may begin a comment or a row;"
            " remove the line, or put the cell in double quotes"
        )
    return fits


def _is_title(cells: list[str], shape: _Shape) -> bool:
    """Unlike a damaged row, it has few numbers. Unlike a damaged header, it has no coordinates."""
    numbers = list(filter(is_number, _values(cells, shape)))
    few = 2 * len(numbers) < max(sum(shape), sum(map(bool, cells)) - 1)
    return few and not names_axes(cells)


def _is_rule(cells: list[str]) -> bool:
    """Whether it is a line of dashes, which closes a header whatever units that has."""
    return all(set(cell) == {"-"} for cell in cells) and max(map(len, cells)) > 2


def _is_subhead(cells: list[str], shape: _Shape) -> bool:
    """Whether it gives units, or names the coordinates again, as TrackMate's lines do."""
    return names_axes(cells) or _is_units(cells, shape, bare=True)


def _is_units(cells: list[str], shape: _Shape, bare: bool) -> bool:
    """Whether it has a unit or a dash above the numbers. If `bare`, words such as kg count too."""
    values = _values(cells, shape)
    units = [cell for cell in values if cell.strip("-")]
    if not units:  # beside a name, dashes are the missing values of a row
        units = [cell for cell in cells if cell.strip("-")]
    known = (UNIT.fullmatch(cell) or (bare and BARE_UNIT.fullmatch(cell)) for cell in units)
    return bool(values) and all(known)


def _is_header(cells: list[str], shape: _Shape) -> bool:
    """Whether it reaches every column of numbers, and heads them with words."""
    fits = not any(shape[len(cells) :]) and not any(cells[len(shape) :]) and any(cells[1:] or cells)
    words = _values(cells, shape)
    worded = 2 * len(words) >= sum(shape) and not any(map(is_value, words))
    dashes = not any(word.strip("-") for word in words)
    named = worded and not dashes and not _is_units(cells, shape, bare=False)
    return fits and (names_axes(cells) or named)


def _heads_words(cells: list[str], shape: _Shape) -> bool:
    """Whether it is the header of a table whose only numbers are the unnamed row names of R."""
    numbered = shape[0] and not any(shape[1:])
    return numbered and len(cells) == len(shape) > 2 and not cells[0] and all(cells[1:])


def _headings(line: str, quoted: bool, row: list[str]) -> list[str]:
    """A line's cells, each above its cell of `row`, supposing that the line is a header."""
    cells = text.cells(re.sub(r"^ *(#|//)[#\s]*", "", line))
    if not any(cells[1:]):  # the whole line may lie within one pair of quotes
        cells = [cell.strip('" ') for cell in re.split("[\t;|,]", cells[0])]
    # R writes no heading above its row names, but a title may be one cell short by chance.
    unlike_title = quoted or names_axes(cells) or "." in row[-1]
    has_names = not is_number(row[0]) or (row[0].isdigit() and unlike_title)
    return ["", *cells] if len(cells) == len(row) - 1 > 1 and row[-1] and has_names else cells
