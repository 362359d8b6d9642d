"""Visium's tissue_positions_list.csv, which Space Ranger wrote with no header before version 2."""

import re
from pathlib import Path

from ..table import Table
from . import delimited

_NAMES = "barcode in_tissue array_row array_col pxl_row_in_fullres pxl_col_in_fullres"


def recognises(head: str) -> bool:
    return bool(re.match(r"[ACGT]{16}-\d+,[01],\d+,\d+,[-\d.]+,[-\d.]+\n", head))


def read(path: Path) -> Table:
    table = delimited.read(path)
    names = _NAMES.split()
    return table._replace(names=names) if len(table.columns) == len(names) else table
