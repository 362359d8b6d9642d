"""XYZ molecules: a count, a comment, then an element and a position on each line."""

import re
from pathlib import Path

from ...errors import InputError
from .. import text
from ..cells import is_number
from ..table import Table, check_count, of_positions
from . import cloud

_ATOM = re.compile(r"\s*([A-Za-z]\S*|\d{1,3})(\s+\S+){3}")


def read(path: Path) -> Table:
    lines = text.read_lines(path)
    top = min(lines)
    atoms = {k: line for k, line in lines.items() if k > top + 1}
    count = int(lines[top].strip()) if lines[top].strip().isdecimal() else None
    # Under a count, a point cloud has no comment line.
    uncommented = top + 1 in lines and count == len(atoms) + 1 and _is_numbers(lines[top + 1])
    if count is None or uncommented or not _ATOM.match(next(iter(atoms.values()), "")):
        return cloud.parse(path, lines)
    if frames := sum(line.strip() == str(count) for line in atoms.values()):
        raise InputError(f"{path} holds {frames + 1} frames: save one in a file of its own")
    check_count(path, count, len(atoms))
    return of_positions(path, atoms, start=1)


def _is_numbers(line: str) -> bool:
    return all(map(is_number, line.split()))
