"""3D Slicer's markups. Coordinates stay in the file's own system, LPS or RAS."""

import json
import re
from pathlib import Path
from typing import Any

import pyarrow as pa

from ...errors import InputError
from .. import text
from ..table import Table

_COLUMNS = "id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID"
_SLICER3_COLUMNS = "label,x,y,z,sel,vis"
_STATUS, _UNPLACED = 14, (["0"], ["3"])  # a cell past the named ones: undefined, or skipped


def read_fcsv(path: Path) -> Table:
    # A description may end in a carriage return, which must not break its line.
    content = re.sub(r"\r+(?=,|\n)", "", text.decoded(path.read_bytes()))
    lines = {k: line for k, line in enumerate(re.split("[\r\n]", content), 1) if line.strip(", \t")}
    rows = {k: text.split(line, ",") for k, line in lines.items() if line[0] != "#"}
    skipped = [k for k in lines if k not in rows and k > min(rows, default=k)]
    header = re.search(r"(?m)^# *columns *=(.*\w)", content)
    old = all(len(row) <= 6 for row in rows.values())
    names = text.split(header[1] if header else _SLICER3_COLUMNS if old else _COLUMNS, ",")
    cells = [(row + [""] * len(names))[: len(names)] for row in rows.values()]
    status = [row[_STATUS:][:1] if len(row) == _STATUS + 2 else [] for row in rows.values()]
    unplaced = [k for k, each in enumerate(status) if each in _UNPLACED]
    return _table(path, names, cells)._replace(lines=list(rows), skipped=skipped, unplaced=unplaced)


def read_json(path: Path) -> Table:
    content = text.decoded(path.read_bytes())
    try:
        markups = json.loads(content)["markups"]
        points = [(point, each) for each in markups for point in each.get("controlPoints", [])]
        cells = [_cells(point, _system(each) != _system(markups[0])) for point, each in points]
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: damaged JSON: {error.msg}") from None
    except LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError:
        raise InputError(
            f"{path} is not Slicer markups with 3 numbers to a position: save it as CSV"
        ) from None
    unplaced = [k for k, row in enumerate(cells) if row[1] == ""]
    return _table(path, ["id", "x", "y", "z", "label"], cells)._replace(unplaced=unplaced)


def _system(markup: dict[str, Any]) -> str:
    return markup.get("coordinateSystem", "LPS")


def _cells(point: dict[str, Any], flip: bool) -> list[str]:
    position = ["", "", ""]
    if point.get("position") and point.get("positionStatus") not in ("undefined", "missing"):
        x, y, z = map(float, point["position"])
        position = list(map(repr, (-x, -y, z) if flip else (x, y, z)))
    return [str(point.get("id", "")), *position, str(point.get("label", ""))]


def _table(path: Path, names: list[str], rows: list[list[str]]) -> Table:
    if not {*"xyz"} <= {*names}:
        raise InputError(f"{path} must name the columns x, y and z")
    columns = [pa.array(column, pa.string()) for column in zip(*rows, strict=True)]
    labels = [names.index(name) for name in ("label", "id") if name in names]
    return Table(columns, names, axes=[names.index(axis) for axis in "xyz"], id_columns=labels)
