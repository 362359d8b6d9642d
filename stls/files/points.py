"""Tell a table's ids from its coordinates."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..checks import Floats
from ..errors import InputError, require
from ..limits import check_size
from . import cells, formats, ids
from .names import coordinates
from .table import Table, is_padding


class PointFile(NamedTuple):
    """`id_name` is None if the file has no ids, which are then row numbers from 0."""

    path: Path
    points: Floats
    names: list[str]
    ids: pa.Array
    id_name: str | None
    unplaced: pa.Array  # the ids of landmarks that have no position, and so are not among `ids`
    skipped: Sequence[int]  # the lines taken as titles, units or comments
    doubtful: int  # the line of the first row, if that may be a header


def read(path: Path, id_column: str | None = None, columns: str | None = None) -> PointFile:
    table = formats.read(path)
    if not table.columns or len(table.columns[0]) == len(table.unplaced):
        raise InputError(f"{path} has no rows")
    chosen = find(path, table, columns) if columns else []
    others = sorted({k for k in range(len(table.columns)) if not is_padding(table, k)} - {*chosen})
    labels = ids.labels(path, table, others)
    numbered = (id_column or "").strip().casefold() == "none"
    given = [] if id_column is None or numbered else _required(path, table, id_column)[:1]
    key = None if numbered else ids.choose(path, table, given or labels, bool(given))
    if key is None and 0 in {*others} - {*labels} and ids.has_counter(path, table, bool(chosen)):
        key, labels = None if numbered else 0, [0, *labels]

    chosen = chosen or _axes(path, table, [k for k in others if k not in given + labels])
    rows = np.arange(len(table.columns[0]))
    check_size(len(rows), len(chosen), str(path))
    placed = np.delete(rows, list(table.unplaced))
    points = cells.numbers(
        [table.columns[k].take(placed) if table.unplaced else table.columns[k] for k in chosen],
        table.decimal_comma,
        lambda row, k: table.where(path, placed[row], chosen[k]),
        "name the coordinates with --columns",
    )
    axes = [table.names[k] if table.names else f"x{j}" for j, k in enumerate(chosen)]
    if key is None:
        every, id_name = pa.array(rows), None
    else:
        every = cells.as_ids(table.columns[key])
        id_name = repr(table.names[key]) if table.names and table.names[key] else f"column {key}"
    unplaced = every.take(np.delete(rows, placed))
    return PointFile(
        path, points, axes, every.take(placed), id_name, unplaced, table.skipped, table.doubtful
    )


def reconciled(first: PointFile, second: PointFile, chosen: bool) -> tuple[PointFile, PointFile]:
    """Settle what one file alone leaves open. `chosen`: the user named the coordinates."""
    if first.doubtful and second.doubtful:
        first, second = _beheaded(first), _beheaded(second)
    if {len(first.names), len(second.names)} == {2, 3} and not chosen:
        first, second = _flattened(first), _flattened(second)
    return first, second


def _beheaded(file: PointFile) -> PointFile:
    """With its first row taken as a header after all."""
    kept = file.ids[1:] if file.id_name else file.ids[:-1]
    skipped = sorted([*file.skipped, file.doubtful])
    return file._replace(points=file.points[1:], ids=kept, skipped=skipped, doubtful=0)


def _flattened(file: PointFile) -> PointFile:
    """Without the constant z that some tools write for a flat image."""
    if len(file.names) == 3 and len(np.unique(file.points[:, 2])) == 1:
        return file._replace(points=file.points[:, :2], names=file.names[:2])
    return file


def _axes(path: Path, table: Table, places: list[int]) -> list[int]:
    if table.axes:
        return list(table.axes)
    places = [k for k in places if cells.has_numbers(table.columns[k])]
    if not places:
        raise InputError(f"{path} has no coordinates, only ids")
    if not table.names:
        return places
    names = [table.names[k] for k in places]
    if (found := coordinates(names)) is None:
        raise InputError(
            f"{path}: it is unclear which columns are the coordinates; name them with --columns,"
            f" from {', '.join(names[:20])}{', ...' * (len(names) > 20)}"
        )
    return [places[k] for k in found]


def find(path: Path, table: Table, wanted: str) -> list[int]:
    """The columns that `wanted` names: as a whole if it can, or else as a list with commas."""
    if whole := _named(path, table, wanted):
        return whole
    return [k for part in wanted.split(",") for k in _required(path, table, part)]


def _required(path: Path, table: Table, wanted: str) -> list[int]:
    found = _named(path, table, wanted)
    if not found:
        names = [table.name(k) for k in range(len(table.columns))]
        require(wanted.strip(), names, f"column in {path},")
    return found


def _named(path: Path, table: Table, wanted: str) -> list[int]:
    """By name in any letter case, then as a column of lists, then by position from 0."""
    wanted = wanted.strip()
    names = [table.name(k) for k in range(len(table.columns))]
    folded = [name.casefold() for name in names]
    exact = [k for k, name in enumerate(names) if name == wanted]
    alike = exact or [k for k, name in enumerate(folded) if name == wanted.casefold()]
    if len(alike) > 1:
        raise InputError(
            f"{path} has {len(alike)} columns named {wanted!r}: rename them, or give a position,"
            f" {' or '.join(map(str, alike))}"
        )
    if alike:
        return alike
    if parts := [k for k, name in enumerate(folded) if name.startswith(f"{wanted.casefold()}.")]:
        return parts
    return [int(wanted)] if wanted.isdecimal() and int(wanted) < len(names) else []
