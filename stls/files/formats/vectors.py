"""Word vectors as word2vec, fastText and GloVe write them. Any word is an id: none is syntax."""

import re
from pathlib import Path

import pyarrow as pa

from ...errors import InputError
from ...limits import check_size
from .. import text
from ..cells import is_number
from ..names import ID
from ..table import Table, as_count

_COUNTS = re.compile(r"(\d+) (\d+) *")
_MAX_WIDTH_DIGITS = 20


def recognises(head: str) -> bool:
    """By the line of counts, or else by a bare word and one space before each list of numbers."""
    first, *rest = head.rstrip().split("\n")[:50]
    if counts := _COUNTS.fullmatch(first):
        width = len(rest[0].split()) - 1 if rest else 0
        # No table of two columns begins with so long a number, so `read` gets to report it.
        return width > 1 and (counts[2] == str(width) or len(counts[2]) > _MAX_WIDTH_DIGITS)
    rows = [line.rstrip(" ").split(" ") for line in [first, *rest[:-1]]]
    words = sum(bool(re.match(r'[^\W\d][^\t,;|"]*$', row[0])) for row in rows)
    alike = all(len(row) == len(rows[0]) > 2 and all(map(is_number, row[1:])) for row in rows)
    return alike and 2 * words > len(rows) and not ID.fullmatch(rows[0][0])


def read(path: Path) -> Table:
    lines = text.read_lines(path)
    counts = _COUNTS.fullmatch(lines[min(lines)])
    if counts:  # not checked against the rows: people keep just the head of a vocabulary
        del lines[min(lines)]
        width = as_count(path, counts[2])
    else:
        width = len(lines[min(lines)].strip(" ").split(" ")) - 1
    check_size(len(lines), width, str(path))
    words, values, skipped = [], {}, []
    for k, line in lines.items():
        word, *numbers = line.rstrip(" ").rsplit(" ", width)
        whole = len(numbers) == width and is_number(numbers[0])
        if line.startswith("# ") and not counts and not (whole and word == "#"):
            skipped.append(k)
        elif whole and not _ends_in_number(word):
            words.append(word)
            values[k] = line[len(word) + 1 :].rstrip(" ")
        else:
            raise InputError(f"{path}, line {k}: expected a word and {width} numbers")
    columns = [pa.array(words, pa.string()), *text.columns(path, values, " ", width)]
    table = Table(columns, None, list(values), skipped)
    return table._replace(axes=range(1, width + 1), id_columns=[0]) if counts else table


def _ends_in_number(word: str) -> bool:
    """A word may hold spaces, but a number too many must not pass for part of it."""
    return " " in word and bool(is_number(word.rpartition(" ")[2]))
