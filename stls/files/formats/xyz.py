"""XYZ molecules: a count, a comment, then an element and a position on each line.

In extended XYZ, `Properties=` in the comment declares the columns instead.
"""

import re
from pathlib import Path

import pyarrow as pa

from ...errors import InputError
from ...limits import check_size
from .. import text
from ..cells import is_number
from ..table import Table, as_count, check_count, of_positions
from . import cloud

_ATOM = re.compile(r"\s*([A-Za-z]\S*|\d{1,3})(\s+\S+){3}")
_PROPERTIES = re.compile(r"""(?i)(?<!\S)"?properties"?\s*=\s*["']?([^\s"']*:[^\s"']*)""")
_PROPERTY = r"([^:]+):[SIRLsirl]:([1-9]\d{0,3})"
_POSITIONS = ("pos", "positions", "position")
_ELEMENTS = ("species", "element", "Z", "numbers")


def read(path: Path) -> Table:
    lines = text.read_lines(path)
    top = min(lines)
    if not lines[top].strip().isdecimal():
        return cloud.parse(path, lines)
    count = as_count(path, lines[top].strip())
    atoms = {k: line for k, line in lines.items() if k > top + 1}
    comment = lines.get(top + 1, "")
    properties = _PROPERTIES.search(comment)
    # Under a count, a point cloud has no comment line.
    uncommented = comment and count == len(atoms) + 1 and _is_numbers(comment)
    if not properties and (uncommented or not _ATOM.match(next(iter(atoms.values()), ""))):
        return cloud.parse(path, lines)
    if frames := sum(line.strip().isdecimal() for line in atoms.values()):
        raise InputError(f"{path} holds {frames + 1} frames: save one in a file of its own")
    check_count(path, count, len(atoms))
    if properties:
        return _extended(path, atoms, properties[1])
    table = of_positions(path, atoms, start=1)
    symbols = pa.array([line.split()[0] for line in atoms.values()], pa.string())
    return table._replace(columns=[*table.columns, symbols], names=[*"xyz", "element"], elements=3)


def _extended(path: Path, atoms: text.Lines, properties: str) -> Table:
    """The position comes first, as x, y and z. The other columns keep the names of the file."""
    if not re.fullmatch(f"{_PROPERTY}(:{_PROPERTY})*", properties):
        raise InputError(f"{path}: Properties={properties[:80]} is not a list of name:type:count")
    widths = {name: int(count) for name, count in re.findall(f"{_PROPERTY}:?", properties)}
    position = next((name for name in widths if name.lower() in _POSITIONS), "")
    if widths.get(position) not in (2, 3):
        raise InputError(f"{path}: Properties={properties[:80]} has no position, such as pos:R:3")
    check_size(len(atoms), sum(widths.values()), str(path))

    rows = {k: " ".join(line.split()) for k, line in atoms.items()}
    cells = iter(text.columns(path, rows, " ", sum(widths.values())))
    fields = {name: [next(cells) for _ in range(width)] for name, width in widths.items()}
    columns = fields.pop(position)
    axes = range(len(columns))
    names = [*"xyz"[: len(columns)]]
    for name, parts in fields.items():
        columns += parts
        names += [f"{name}.{k}" for k in range(len(parts))] if len(parts) > 1 else [name]
    elements = next((names.index(name) for name in _ELEMENTS if name in names), None)
    return Table(columns, names, list(rows), axes=axes, elements=elements)


def _is_numbers(line: str) -> bool:
    return all(map(is_number, line.split()))
