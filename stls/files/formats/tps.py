"""TPS landmarks, then the points of curves and outlines."""

import math
import re
from pathlib import Path

from ...errors import InputError
from .. import text
from ..cells import is_number
from ..table import Table, as_count, check_count, of_positions

_COUNT = re.compile(r"(?i)\s*(LM3?|POINTS)\s*=\s*(\d+)")
_SCALE = re.compile(r"(?i)\s*SCALE\s*=\s*(\S.*?)\s*")
_MISSING = re.compile(r"-1(\.0*)?|NA")


def recognises(head: str) -> bool:
    return bool(re.match(r"(?i)\s*LM3?\s*=", head))


def read(path: Path) -> Table:
    lines = text.read_lines(path)
    rows = {k: line for k, line in lines.items() if "=" not in line}
    counts = [found for line in lines.values() if (found := _COUNT.match(line))]
    if (specimens := sum(found[1].upper() != "POINTS" for found in counts)) > 1:
        raise InputError(f"{path} holds {specimens} specimens: save one in a file of its own")
    check_count(path, sum(as_count(path, found[2]) for found in counts), len(rows))
    cells = [line.replace(",", ".").split() for line in rows.values()]
    table = of_positions(path, rows, start=0, width=3 if max(map(len, cells), default=0) > 2 else 2)
    # tpsDig marks a skipped landmark with -1, which no pixel has. Aligned shapes have negatives.
    missing = [k for k, row in enumerate(cells) if all(map(_MISSING.fullmatch, row))]
    negative = sum(any(cell.startswith("-") for cell in row) for row in cells)
    unplaced = missing if negative <= len(missing) else ()
    return table._replace(unplaced=unplaced, decimal_comma=True, scale=_scale(path, lines))


def _scale(path: Path, lines: text.Lines) -> float:
    """Return the length of a pixel, or 1 if the file gives none."""
    for k, line in lines.items():
        found = _SCALE.fullmatch(line)
        if not found or found[1] == "NA":
            continue
        number = found[1].replace(",", ".")
        if not (number.isascii() and is_number(number) and 0 < float(number) < math.inf):
            raise InputError(f"{path}, line {k}: SCALE must be a positive number, not {found[1]!r}")
        return float(number)
    return 1.0
