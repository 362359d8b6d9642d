"""Tell a table's ids from its coordinates."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..checks import Floats
from ..errors import InputError, require
from ..limits import check_size
from . import angles, cells, formats, ids, labels
from .labels import Labels
from .names import coordinates, sky_axis, unnamed
from .table import Table, is_padding


class PointFile(NamedTuple):
    """The points of one file.

    Attributes:
        names: the names of the coordinates, in the order of the columns of `points`.
        id_name: None if the file has no ids, which are then row numbers from 0.
        unplaced: the ids of landmarks that have no position, and so are not among `ids`.
        skipped: the lines taken as titles, units or comments.
        doubtful: the line of the first row, if that may be a header.
        sky: whether the coordinates are RA and Dec, in degrees.
        labels: those of the column that the user named, or else any elements.
        notes: what else was changed or left out.
    """

    path: Path
    points: Floats
    names: list[str]
    ids: pa.Array
    id_name: str | None
    unplaced: pa.Array
    skipped: Sequence[int]
    doubtful: int
    sky: bool
    labels: Labels | None
    notes: Sequence[str]


def read(
    path: Path, id_column: str | None = None, columns: str | None = None, label: str | None = None
) -> PointFile:
    """Read a file, given what the user said with --id, --columns and --label."""
    table = angles.in_degrees(formats.read(path))
    if not table.columns or len(table.columns[0]) == len(table.unplaced):
        raise InputError(f"{path} has no rows")
    chosen = find(path, table, columns) if columns else []
    labelled = _one(path, table, label)
    if {*labelled} & {*(chosen or table.axes)}:
        raise InputError(f"{path}: column {table.name(labelled[0])!r} is a coordinate, not a label")
    filled = {k for k in range(len(table.columns)) if not is_padding(table, k)}
    key, rest = _ids(path, table, sorted(filled - {*chosen, *labelled}), id_column, bool(chosen))
    chosen = chosen or _axes(path, table, rest)
    sky_axes = [sky_axis(table.name(k)) for k in chosen]
    if sky_axes == [1, 0]:
        chosen.reverse()

    rows = np.arange(len(table.columns[0]))
    check_size(len(rows), len(chosen), str(path))
    placed = pa.array(np.delete(rows, list(table.unplaced)))
    if key is None:
        every = pa.array(rows)
        id_name = None
    else:
        every = cells.as_ids(table.columns[key])
        id_name = repr(table.names[key]) if table.names and table.names[key] else f"column {key}"
    found = None
    if labelled:
        found = labels.of_column(path, table, labelled[0], placed)
    elif label is None:
        found = labels.of_elements(path, table, placed)
    scaled = [f"scaled by {table.scale:g}"] if table.scale != 1 else []
    return PointFile(
        path=path,
        points=_points(path, table, chosen, placed),
        names=[table.names[k] for k in chosen] if table.names else unnamed(len(chosen)),
        ids=every.take(placed),
        id_name=id_name,
        unplaced=every.take(np.delete(rows, placed)),
        skipped=table.skipped,
        doubtful=table.doubtful,
        sky=sky_axes in ([0, 1], [1, 0]),
        labels=found,
        notes=[*scaled, *table.notes],
    )


def reconciled(
    first: PointFile, second: PointFile, chosen: bool, labelled: bool = False
) -> tuple[PointFile, PointFile]:
    """Settle what one file alone leaves open.

    `chosen` and `labelled` say whether the user named the coordinates, and the labels.
    """
    if first.doubtful and second.doubtful:
        first = _beheaded(first)
        second = _beheaded(second)
    width = min(len(first.names), len(second.names))
    if width in (2, 3) and not chosen:
        first = _flattened(first, width)
        second = _flattened(second, width)
    labels1, labels2 = labels.reconciled(first.labels, second.labels, labelled)
    return first._replace(labels=labels1), second._replace(labels=labels2)


def _beheaded(file: PointFile) -> PointFile:
    """With its first row taken as a header after all."""
    return file._replace(
        points=file.points[1:],
        ids=file.ids[1:] if file.id_name else file.ids[:-1],
        labels=file.labels and file.labels._replace(values=file.labels.values[1:]),
        skipped=sorted([*file.skipped, file.doubtful]),
        doubtful=0,
    )


def _flattened(file: PointFile, width: int) -> PointFile:
    """Without the constant z or time that some tools write for a flat or a still image."""
    extra = file.points[:, width:]
    if (extra == extra[:1]).all():
        return file._replace(points=file.points[:, :width], names=file.names[:width])
    return file


def _ids(
    path: Path, table: Table, places: list[int], wanted: str | None, chosen: bool
) -> tuple[int | None, list[int]]:
    """Return the column of ids, and those of the places that may still be coordinates."""
    naming = ids.labels(path, table, places)
    numbered = is_none(wanted)
    given = _one(path, table, wanted)
    key = None if numbered else ids.choose(path, table, given or naming, bool(given))
    if key is None and 0 in {*places} - {*naming} and ids.has_counter(path, table, chosen):
        key = None if numbered else 0
        naming.append(0)
    return key, [k for k in places if k not in given + naming]


def _points(path: Path, table: Table, chosen: list[int], placed: pa.Array) -> Floats:
    points = cells.numbers(
        [table.columns[k].take(placed) if table.unplaced else table.columns[k] for k in chosen],
        table.decimal_comma,
        lambda row, k: table.where(path, placed[row].as_py(), chosen[k]),
        "name the coordinates with --columns",
    )
    with np.errstate(over="ignore"):  # `match` reports an infinite value
        points *= table.scale
    return points


def is_none(wanted: str | None) -> bool:
    """Return whether an option switches its column off."""
    return (wanted or "").strip().casefold() == "none"


def _one(path: Path, table: Table, wanted: str | None) -> list[int]:
    """Return the column that an option names, in a list that is empty if it names none."""
    return [] if wanted is None or is_none(wanted) else _required(path, table, wanted)[:1]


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
