"""FITS tables, and SExtractor's FITS_LDAC."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError
from ..table import Table, check_limits, of_fields, only_catalogue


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
    except InputError, MemoryError:
        raise
    except Exception as error:  # astropy has no one class for a damaged file
        raise InputError(f"{path} is a damaged FITS file: {error}") from None


def _table(path: Path, tables: list[Any]) -> Table:
    if not tables:
        raise InputError(f"{path} holds no table: extract a catalogue from an image first")
    table = tables[only_catalogue(path, [each.columns.names for each in tables])]
    names = table.columns.names
    check_limits(path, table.header["NAXIS2"], len(names), names)
    return of_fields({name: np.asarray(table.data[name]) for name in names})
