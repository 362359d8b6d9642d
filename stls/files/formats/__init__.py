"""One reader for each format. Each module's `read` gives a `Table`, or raises `InputError`."""

import csv
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from gzip import BadGzipFile
from pathlib import Path

from ...errors import InputError, accessing
from .. import text
from ..table import Table
from . import (
    cloud,
    delimited,
    fits,
    npy,
    obj,
    parquet,
    pcd,
    pdb,
    ply,
    sextractor,
    slicer,
    stata,
    tps,
    vectors,
    visium,
    vizier,
    votable,
    word2vec,
    xlsx,
    xyz,
)

_Reader = Callable[[Path], Table]

BINARY: dict[str, _Reader] = {
    ".dta": stata.read,
    ".npy": npy.read,
    ".parquet": parquet.read,
    ".pq": parquet.read,
}
_BY_SUFFIX: dict[str, _Reader] = BINARY | {
    ".fcsv": slicer.read_fcsv,
    ".json": slicer.read_json,
    ".obj": obj.read,
    ".pcd": pcd.read,
    ".pdb": pdb.read,
    ".pdbqt": pdb.read,
    ".ent": pdb.read,
    ".ply": ply.read,
    ".pts": cloud.read,
    ".xlsx": xlsx.read,
    ".xyz": xyz.read,
    ".extxyz": xyz.read,
}
# These go by many suffixes, such as .cat and .txt, so their first lines tell them apart.
_BY_CONTENT = (fits, votable, vizier, sextractor, tps, visium, word2vec, vectors)
_UNSUPPORTED = (".xls", ".ods", ".npz", ".mat", ".h5", ".zip")
_COMPRESSED = (".csv.gz", ".tsv.gz", ".txt.gz")


def read(path: Path) -> Table:
    with reading(path):
        if path.suffix.lower() in _UNSUPPORTED:
            raise InputError(f"cannot read {path}: save it as CSV, .xlsx, .npy or parquet")
        if text.is_gzip(path) and not path.name.lower().endswith(_COMPRESSED):
            raise InputError(
                f"cannot read {path}: unpack it, as it is not {', '.join(_COMPRESSED)}"
            )
        if reader := _BY_SUFFIX.get(path.suffix.lower()):
            return reader(path)
        with text.opened(path) as file:
            head = file.read(2**18)
        module = next((each for each in _BY_CONTENT if each.recognises(head)), delimited)
        return module.read(path)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Blame the file for what goes wrong beneath any format."""
    with accessing(path, "read"):
        if not path.is_file():
            raise InputError(f"no such file: {path}")
        try:
            yield
        except BadGzipFile, EOFError, zlib.error:
            raise InputError(f"{path} is not a gzip file, or is damaged") from None
        except csv.Error as error:
            raise InputError(f"cannot read {path} as a table: {error}") from None
