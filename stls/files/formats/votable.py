"""VOTable, the XML of VizieR and of other astronomical archives."""

import warnings
from pathlib import Path
lazy from xml.etree.ElementTree import ParseError, iterparse  # few runs need it

import numpy as np

from ...errors import InputError
from .. import text
from ..table import Table, check_limits, of_fields, only_catalogue


def recognises(head: str) -> bool:
    return head.lstrip().startswith("<") and "<VOTABLE" in head


def read(path: Path) -> Table:
    try:
        from astropy.io import votable
    except ImportError:
        raise InputError(
            f"{path} is a VOTable, which needs astropy:"
            ' run pip install ".[formats]" in a clone of stls'
        ) from None
    _check_contained(path)
    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            tables = list(votable.parse(file, verify="ignore").iter_tables())
    except MemoryError:
        raise
    except Exception as error:  # astropy has no one class for a damaged file
        raise InputError(f"{path} is a damaged VOTable: {error}") from None
    tables = [each for each in tables if len(each.array) and each.fields]
    if not tables:
        raise InputError(f"{path} has no rows")
    names = [[field.name for field in each.fields] for each in tables]
    k = only_catalogue(path, names)
    array = tables[k].array
    check_limits(path, len(array), len(names[k]), names[k])
    fields = [_filled(array[key]) for key in array.dtype.names]
    return of_fields(dict(zip(names[k], fields, strict=True)))


def _check_contained(path: Path) -> None:
    """Refuse a table whose rows are behind a link, which astropy would follow."""
    text.check_bytes(path, path.stat().st_size)
    try:
        for _, element in iterparse(path):
            if element.tag.endswith("STREAM") and any("href" in key for key in element.attrib):
                raise InputError(f"{path} only links to its rows: export them in the file itself")
            element.clear()
    except (ParseError, LookupError) as error:
        raise InputError(f"{path} is a damaged VOTable: {error}") from None


def _filled(values: np.ma.MaskedArray) -> np.ndarray:
    """Return a plain array, in which a missing value is NaN or empty."""
    if values.dtype.kind == "f":
        return values.filled(np.nan)
    if values.dtype.kind == "O" or np.ma.is_masked(values):
        words = np.vectorize(str, otypes=[str])(values.data)
        return np.where(np.ma.getmaskarray(values), "", words)
    return values.data
