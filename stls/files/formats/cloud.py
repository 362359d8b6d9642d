"""Points listed under a count: .pts of ibug, Leica and Landmark, and point clouds as .xyz."""

import re
from pathlib import Path

import numpy as np

from .. import cells, text
from ..table import Table, as_count, check_count
from . import delimited

_COUNT = re.compile(r"\s*(?:n_points\s*:\s*)?(\d+)\s*")
_FRAME = re.compile(r"(?i)\s*([{}]|version\W.*|image_size\w*\s*:.*)\s*")


def read(path: Path) -> Table:
    return parse(path, text.read_lines(path))


def parse(path: Path, lines: text.Lines) -> Table:
    counts = {k: found[1] for k, line in lines.items() if (found := _COUNT.fullmatch(line))}
    rest = {k: line for k, line in lines.items() if k not in counts and not _FRAME.fullmatch(line)}
    table = delimited.parse(path, rest)
    if counts:  # a scan may come in several blocks
        check_count(path, sum(as_count(path, each) for each in counts.values()), len(table.lines))
    if table.names:
        return table
    # Intensities, colours and normals follow the position.
    counted = len(table.columns) > 3 and cells.counts_rows(table.columns[0])
    labels = [0] if counted or cells.is_names(table.columns[0], untyped=True) else []
    axes = [
        k for k in range(len(labels), len(table.columns)) if cells.has_numbers(table.columns[k])
    ][:3]
    names = [dict(zip(axes, "xyz", strict=False)).get(k, "") for k in range(len(table.columns))]
    # Landmark writes 9999 for a named point that was not placed.
    marked = [cells.matches(table.columns[k], r"9999(\.0*)?|9\.9990*e\+0*3") for k in axes]
    unplaced = np.flatnonzero(np.all(marked, axis=0)).tolist() if labels else []
    return table._replace(names=names, axes=axes, id_columns=labels, unplaced=unplaced)
