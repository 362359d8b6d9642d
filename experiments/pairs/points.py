"""Tell a table's ids from its coordinates."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stls.checks import Floats
from stls.matching.inputs import check_size

from ..names import require
from . import tables
from .text import MISSING, NUMBER, Table

_ID = re.compile(r"(?i:(.*[ _.-])?id)|.*[a-z]I[dD]")
_INDEX = re.compile(r"|#|index|idx|unnamed: \d+", re.IGNORECASE)
_AXIS = re.compile(r"[a-z]\d*|time", re.IGNORECASE)
_THOUSANDS = r"[-+]?[1-9]\d{0,2},\d{3}"


class PointFile(NamedTuple):
    """`id_name` is None if the file has no ids, which are then row numbers from 0."""

    path: Path
    points: Floats
    names: list[str]
    ids: pa.Array
    id_name: str | None


def read(path: Path, id_column: str | None = None, columns: str | None = None) -> PointFile:
    table = tables.read(path)
    if not table.columns or len(table.columns[0]) == 0:
        raise ValueError(f"{path} has no rows")
    names = table.names or [str(k) for k in range(len(table.columns))]
    filled = [
        k
        for k, column in enumerate(table.columns)
        if not (_is_blank(column) and not (table.names and names[k]))
    ]
    chosen = [k for name in columns.split(",") for k in _find(path, names, name)] if columns else []
    if id_column is None:
        labels = _labels(path, table, [k for k in filled if k not in chosen], sure=bool(chosen))
    else:
        labels = [_find(path, names, id_column)[0], *_named(table, filled)]
    chosen = chosen or [k for k in filled if k not in labels]
    if not chosen:
        raise ValueError(f"{path} has no coordinates, only ids")
    check_size(len(table.columns[0]), len(chosen), str(path))

    def where(row: int, k: int) -> str:
        place = f"line {table.lines[row]}" if table.lines else f"row {row}"
        return f"{path}, {place}, column {names[k]!r}"

    points = _coordinates(table, chosen, where)
    axes = [names[k] for k in chosen] if table.names else [f"x{k}" for k in range(len(chosen))]
    if not labels:
        return PointFile(path, points, axes, pa.array(np.arange(len(points))), None)
    _check_ids(table.columns[labels[0]], lambda row: where(row, labels[0]))
    return PointFile(
        path, points, axes, table.columns[labels[0]], table.names and names[labels[0]] or "id"
    )


def _find(path: Path, names: list[str], wanted: str) -> list[int]:
    """By name in any letter case, then as a column of lists, then by position from 0."""
    wanted, folded = wanted.strip(), [name.casefold() for name in names]
    if wanted in names:
        return [names.index(wanted)]
    if wanted.casefold() in folded:
        return [folded.index(wanted.casefold())]
    if parts := [k for k, name in enumerate(names) if name.rpartition(".")[0] == wanted]:
        return parts
    if not (wanted.isdecimal() and int(wanted) < len(names)):
        require(wanted, names, f"column in {path},")
    return [int(wanted)]


def _named(table: Table, places: list[int]) -> list[int]:
    """The columns that their header marks as ids, then those it marks as an index."""
    names = table.names or []
    marked = [k for k in places if names and _ID.fullmatch(names[k])]
    marked.sort(key=lambda k: names[k].casefold() != "id")
    return marked + [
        k
        for k in places[:2]
        if names and _INDEX.fullmatch(names[k]) and (names[k] or k == places[0])
    ]


def _labels(path: Path, table: Table, places: list[int], sure: bool) -> list[int]:
    """The columns that are not coordinates, the best id first. `sure`: none of `places` is one."""
    named = _named(table, places)
    rest = [k for k in places if k not in named]
    if rest and _is_text(table.columns[rest[0]]) and rest[0] <= max(places[0], len(named)):
        leads = rest[0] == places[0] or not _ID.fullmatch((table.names or [""])[named[0]])
        return [rest[0], *named] if leads else [*named, rest[0]]
    # A first column that numbers the rows, in any order, unless it is named as an axis.
    if named or not rest or rest[0] != 0 or not _numbers_rows(table.columns[0]):
        return named
    if sure or (table.names and not _AXIS.fullmatch(table.names[0])):
        return [0]
    if table.lines and not table.names and len(table.columns[0]) >= 8 and len(rest) > 1:
        others = ",".join(map(str, rest[:4])) + ",..." * (len(rest) > 4)
        raise ValueError(
            f"{path}: the first column numbers the rows, so it may be an id or a coordinate;"
            f" say --id 0 or --columns {others}"
        )
    return []


def _matches(column: pa.Array, pattern: str) -> np.ndarray:
    found = pc.match_substring_regex(column.cast(pa.string()), f"^(?:{pattern})$")
    return found.fill_null(False).to_numpy(zero_copy_only=False)


def _is_numeric(column: pa.Array) -> bool:
    kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_decimal)
    return any(kind(column.type) for kind in kinds)


def _is_blank(column: pa.Array) -> bool:
    return (
        pa.types.is_string(column.type)
        and column[0].as_py() == ""
        and bool(_matches(column, "").all())
    )


def _is_text(column: pa.Array) -> bool:
    """A column of numbers with a few slips is not text: the slips must be reported."""
    if _is_numeric(column):
        return False
    words = ~_matches(column, f"{NUMBER}|{MISSING}")
    padded = _matches(column, r"0\d+").any() and _matches(column, r"\d+").all()
    return bool(
        padded or 2 * words.sum() > len(column) - _matches(column, r"\d+").sum() * (words.sum() > 2)
    )


def _numbers_rows(column: pa.Array) -> bool:
    if pa.types.is_floating(column.type) or not _matches(column, r"\d{1,9}").all():
        return False
    values = np.sort(column.cast(pa.int64()).to_numpy())
    return bool(values[0] <= 1 and (np.diff(values) == 1).all())


def _coordinates(table: Table, chosen: list[int], where: Callable[[int, int], str]) -> Floats:
    points = np.empty((len(table.columns[0]), len(chosen)))
    commas, dots, decided = [], [], table.separator == ";"
    for place, k in enumerate(chosen):
        column = table.columns[k]
        if not _is_numeric(column):
            column = column.cast(pa.string())
            if not (good := _matches(column, NUMBER)).all():
                row, cell = int(good.argmin()), column[int(good.argmin())].as_py() or ""
                if re.fullmatch(MISSING, cell):
                    raise ValueError(f"{where(row, k)}: a missing or infinite value")
                hint = "" if good.any() else "; name the coordinates with --columns"
                raise ValueError(f"{where(row, k)}: {cell!r} is not a number{hint}")
            if (row := pc.index(pc.match_substring(column, "."), True).as_py()) >= 0:
                dots.append((row, k))
            if (
                comma := _matches(column, ".*,.*")
                if pc.any(pc.match_substring(column, ",")).as_py()
                else None
            ) is not None:
                commas.append((int(comma.argmax()), k))
                decided |= bool((comma & ~_matches(column, _THOUSANDS)).any())
            column = pc.replace_substring(pc.replace_substring(column, ",", "."), "−", "-")
        points[:, place] = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        if not (finite := np.isfinite(points[:, place])).all():
            raise ValueError(f"{where(int(finite.argmin()), k)}: a missing or infinite value")
    if commas and (dots or not decided):
        row, k = commas[0]
        raise ValueError(
            f"{where(row, k)}: the comma in {table.columns[k][row].as_py()!r} may mark decimals or"
            " thousands; use one decimal mark throughout, and no thousands separators"
        )
    return points


def _check_ids(ids: pa.Array, where: Callable[[int], str]) -> None:
    seen = set()
    for row, each in enumerate(ids.to_pylist()):
        if each is None or each == "":
            raise ValueError(f"{where(row)}: the id is missing")
        if each in seen:
            raise ValueError(
                f"{where(row)}: the id {each!r} is used twice; choose another with --id"
            )
        seen.add(each)
