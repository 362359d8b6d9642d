"""CSV, TSV and other tables of text. Each line is a row, the header, or reported as skipped."""

import re
from pathlib import Path
from statistics import mode

from ...errors import InputError
from .. import text
from ..cells import is_missing, is_number
from ..names import ID, UNIT, names_axes
from ..table import Table, check_limits


def read(path: Path) -> Table:
    return parse(path, text.read_lines(path, quoted=True))


def parse(path: Path, lines: text.Lines) -> Table:
    shape = _Shape(path, lines)
    rows = {k: line for k, line in lines.items() if not _is_comment(path, k, line, shape)}
    for k, line in rows.items():
        if "\n" in line and shape.hides_rows(line):
            raise InputError(f"{path}, line {k}: a quotation mark runs on into the next rows")
    start = next((k for k in rows if shape.is_row(rows[k]) and not shape.names(rows[k])), 0)
    above = {k: line for k, line in lines.items() if k < start and (k in rows or k == start - 1)}
    headers = {k: names for k in above if (names := shape.names(above[k]))}
    headers = {k: headers[k] for k in headers if k in rows} or headers  # or else numpy's # x y
    top = min((k for k in headers if names_axes(headers[k])), default=max(headers, default=0))
    for k, line in above.items():  # a damaged first row stays, to be reported like any other
        if k <= top or (shape.is_subhead(line) if top else shape.is_title(line)):
            rows.pop(k, None)
    names = headers.get(top)
    check_limits(path, len(rows), len(shape.numeric), names)
    columns = text.columns(path, rows, shape.separator, shape.width)
    skipped = [k for k in lines if k not in rows and k != top]
    doubtful = not names and shape.fractions and _is_count(shape.values(rows[min(rows)]))
    table = Table(columns, names, list(rows), skipped, decimal_comma=shape.separator == ";")
    return table._replace(doubtful=min(rows)) if doubtful else table


class _Shape:
    """What a row looks like, learnt from the last lines, which are past any title."""

    def __init__(self, path: Path, lines: text.Lines) -> None:
        last = [line for line in lines.values() if not line.lstrip().startswith("#")][-50:]
        self.separator = text.separator(last, is_number)
        rows = [row for line in last[::-1] if any(map(is_number, row := self.split(line)))]
        if not rows:
            raise InputError(f"{path} has no table of numbers" + " but for # lines" * (not last))
        self.width = mode(map(len, rows))
        columns = list(zip(*(row for row in rows if len(row) == self.width), strict=True))
        known = [
            [bool(is_number(cell)) for cell in each if not is_missing(cell)] for each in columns
        ]
        self.numeric = [k for k, each in enumerate(known) if 2 * sum(each) > len(each)]
        self.fractions = all("." in line for line in last[1:])
        self.padded = not any(columns[-1])
        self.labelled = 0 not in self.numeric
        self.counted = rows[0][0].isdigit()

    def split(self, line: str) -> list[str]:
        return text.split(line, self.separator)

    def values(self, line: str) -> list[str]:
        cells = self.split(line)
        return [cells[k] for k in self.numeric if k < len(cells)]

    def is_row(self, line: str) -> bool:
        values = self.values(line) if len(self.split(line)) == self.width else []
        return any(values) and all(is_number(cell) or is_missing(cell) for cell in values)

    def hides_rows(self, line: str) -> bool:
        """Whether two of its lines would be like rows, had the quotation marks been plain text."""
        parts = map(self.split, line.replace('"', "'").split("\n"))
        widths = [len(cells) for cells in parts if cells[1:] and any(map(is_number, cells))]
        return len(set(widths)) < len(widths)

    def is_title(self, line: str) -> bool:
        numbers = sum(bool(is_number(cell)) for cell in self.values(line))
        return 2 * numbers < max(len(self.numeric), sum(map(bool, self.split(line))) - 1)

    def is_subhead(self, line: str) -> bool:
        """Whether it gives units, or names the coordinates again, as TrackMate's lines do."""
        units = [UNIT.fullmatch(cell) for cell in self.values(line) if cell.strip("-")]
        return names_axes(self.split(line)) or (bool(units) and all(units))

    def names(self, line: str) -> list[str] | None:
        """The line as a header, if it can be one."""
        cells = self.split(re.sub(r'^(//|[# ]+(?=[\w"]))', "", line))
        axes = names_axes(cells)
        # R writes no name above its row names. A title may be one cell short by chance.
        if len(cells) == self.width - 1 > 1 and bool(cells[-1]) != self.padded:
            apart = axes or self.fractions or line.startswith('"')
            cells = [""] * (self.labelled or (self.counted and apart)) + cells
        names = (cells + [""] * self.width)[: self.width]
        named = [names[k] for k in self.numeric if names[k]]
        if axes and (self.separator != " " or len(cells) == self.width):
            return names
        fits = len(cells) > max(self.numeric, default=0) and not any(cells[self.width :])
        if not fits or 2 * len(named) < len(self.numeric) or self.is_subhead(line):
            return None
        if _is_count(counts := [name for name in named if not ID.fullmatch(name)]):
            # So pandas heads unnamed columns. But 0,1 or 0,1,2 alone is as likely to be a point.
            sure = not names[0] or ID.fullmatch(names[0]) or (len(counts) > 3 and self.fractions)
            return names if sure else None
        is_words = not any(is_number(name) or is_missing(name) for name in named)
        return names if is_words and any(names[1:] or names) else None


def _is_count(cells: list[str]) -> bool:
    return bool(cells) and cells == [str(k) for k in range(len(cells))]


def _is_comment(path: Path, number: int, line: str, shape: _Shape) -> bool:
    """The word # begins a row, and #12 or #DIV/0! may."""
    if not line.lstrip().startswith("#"):
        return False
    first = shape.split(line)[0]
    commented_out = " " in first or (0 in shape.numeric and is_number(first[1:] or "0"))
    if commented_out or not shape.is_row(line.replace(first, "0", 1)):
        return True
    if first == "#":
        return False
    raise InputError(
        f"{path}, line {number}: {first!r} may begin a comment or a row;"
        " remove the line, or put the cell in double quotes"
    )
