"""Wavefront OBJ: every vertex, in the file's order, whether or not a face uses it."""

import re
from pathlib import Path

from .. import text
from ..table import Table, of_positions

_VERTEX = re.compile(r"\s*v\s")


def read(path: Path) -> Table:
    return of_positions(path, text.read_lines(path, keep=_VERTEX.match), start=1)
