"""FITS tables, and SExtractor's FITS_LDAC."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ...errors import InputError
from ..names import names_axes
from ..table import Table, check_limits, of_array


def recognises(head: str) -> bool:
    return head.startswith("SIMPLE  =")


def read(path: Path) -> Table:
    try:
        from astropy.io import fits
    except ImportError:
        raise InputError(
            f'{path} is FITS, which needs astropy: run pip install ".[formats]" in a clone of stls'
        ) from None
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            path.open("rb") as file,
            fits.open(file) as parts,
        ):
            tables = [each for each in parts if isinstance(each, fits.BinTableHDU | fits.TableHDU)]
            return _table(path, [each for each in tables if each.name != "LDAC_IMHEAD"])
    except (InputError, MemoryError):
        raise
    except Exception as error:  # astropy has no one class for a damaged file
        raise InputError(f"{path} is a damaged FITS file: {error}") from None


def _table(path: Path, tables: list[Any]) -> Table:
    """Other tables, such as time intervals, give way to the one that names coordinates."""
    tables = [each for each in tables if names_axes(each.columns.names)] or tables
    if not tables:
        raise InputError(f"{path} holds no table: extract a catalogue from an image first")
    if len(tables) > 1:
        raise InputError(
            f"{path} holds {len(tables)} tables: save one catalogue in a file of its own"
        )
    names = tables[0].columns.names
    check_limits(path, tables[0].header["NAXIS2"], len(names), names)
    columns = {}
    for name in names:
        values = np.asarray(tables[0].data[name])
        if values.dtype.kind in "SU" and values.ndim == 1:
            columns[name] = pa.array(np.char.strip(values.astype(str)))
        elif values.dtype.kind in "biuf" and values.ndim == 1:
            columns[name] = of_array(values[:, None])[0]
        elif values.dtype.kind in "iuf" and values.ndim == 2:
            columns |= {f"{name}.{k}": part for k, part in enumerate(of_array(values))}
    return Table(list(columns.values()), list(columns))
