"""The Point Cloud Library's PCD: as text, binary, or binary and compressed."""

import struct
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa

from ...errors import InputError
from ...limits import check_size
from .. import cells, text
from ..table import Table, check_count, of_array
from . import lzf

_KINDS = {"F": "f", "I": "i", "U": "u"}


class _Header(NamedTuple):
    """What the lines above the data declare.

    Attributes:
        names: the name of each field. Padding is named _, and may occur several times.
        types: the type of each field, with a shape if it holds several values.
        rows: the number of points.
        data: ascii, binary or binary_compressed.
        lines: the number of lines that the header takes.
    """

    names: list[str]
    types: list[np.dtype]
    rows: int
    data: str
    lines: int


def read(path: Path) -> Table:
    with path.open("rb") as file:
        try:
            header = _header(file)
            scalars = [k for k, kind in enumerate(header.types) if not kind.shape]
            names = [header.names[k] for k in scalars]
            axes = [names.index(axis) for axis in ("xyz" if "z" in names else "xy")]
        except ValueError, TypeError, LookupError:
            raise InputError(
                f"{path} has a damaged PCD header, or one with no fields x and y"
            ) from None
        check_size(header.rows, len(axes), str(path))
        text.check_bytes(path, header.rows * sum(kind.itemsize for kind in header.types))
        if header.data == "ascii":
            table = _text(path, header, scalars)
        else:
            table = Table(_binary(path, file.read(), header, scalars))
    # A depth camera writes NaN for each pixel that saw nothing.
    unseen = np.any([_is_nan(table.columns[k]) for k in axes], axis=0)
    return table._replace(names=names, axes=axes, unplaced=np.flatnonzero(unseen).tolist())


def _header(file: BinaryIO) -> _Header:
    entries: dict[str, list[str]] = {}
    lines = 0
    while "DATA" not in entries:
        line = file.readline()
        if not line:
            raise ValueError("the header does not end")
        lines += 1
        key, *values = text.decoded(line).split() or [""]
        entries[key] = values
    names = entries.get("FIELDS") or entries["COLUMNS"]
    # The oldest files give only the names and the number of points.
    kinds = entries.get("TYPE", ["F"] * len(names))
    sizes = entries.get("SIZE", ["4"] * len(names))
    counts = entries.get("COUNT", ["1"] * len(names))
    types = [
        np.dtype((f"<{_KINDS[kind]}{int(size)}", () if count == "1" else (int(count),)))
        for _, kind, size, count in zip(names, kinds, sizes, counts, strict=True)
    ]
    if "POINTS" in entries:
        rows = int(entries["POINTS"][0])
    else:
        rows = int(entries["WIDTH"][0]) * int(entries["HEIGHT"][0])
    data = entries["DATA"][0]
    if rows < 0 or data not in ("ascii", "binary", "binary_compressed"):
        raise ValueError("the data cannot be read")
    return _Header(names, types, rows, data, lines)


def _text(path: Path, header: _Header, scalars: list[int]) -> Table:
    lines = text.read_lines(path)
    rows = {k: " ".join(line.split()) for k, line in lines.items() if k > header.lines}
    check_count(path, header.rows, len(rows))
    widths = [kind.itemsize // kind.base.itemsize for kind in header.types]
    check_size(header.rows, sum(widths), str(path))
    columns = text.columns(path, rows, " ", sum(widths))
    return Table([columns[sum(widths[:k])] for k in scalars], lines=list(rows))


def _binary(path: Path, body: bytes, header: _Header, scalars: list[int]) -> list[pa.Array]:
    starts = np.cumsum([0, *(kind.itemsize for kind in header.types)]).tolist()
    stride = starts[-1]
    compressed = header.data == "binary_compressed"
    if compressed:
        body = _unpacked(path, body, header.rows * stride)
    # The library pads a file to a whole page, so there may be bytes to spare.
    check_count(path, header.rows, min(len(body) // stride, header.rows))
    if not header.rows:
        raise InputError(f"{path} has no rows")
    columns = []
    for k in scalars:
        if compressed:  # then each field's values lie together
            values = np.frombuffer(body, header.types[k], header.rows, header.rows * starts[k])
        else:
            values = np.ndarray(header.rows, header.types[k], body, starts[k], (stride,))
        columns += of_array(values[:, None])
    return columns


def _unpacked(path: Path, body: bytes, size: int) -> bytes:
    try:
        packed, unpacked = struct.unpack_from("<II", body)
        if unpacked != size:
            raise ValueError("the size does not fit the header")
        return lzf.decompress(body[8 : 8 + packed], size)
    except ValueError, struct.error:
        raise InputError(f"the compressed points of {path} are damaged: export it again") from None


def _is_nan(column: pa.Array) -> np.ndarray:
    if column.type == pa.string():
        return cells.matches(column, "(?i:[-+]?nan)")
    return np.isnan(column.to_numpy())
