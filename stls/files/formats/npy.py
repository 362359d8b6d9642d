"""NumPy's .npy."""

from pathlib import Path
from tokenize import TokenError

import numpy as np

from ...errors import InputError
from ...limits import check_size
from ..table import Table, of_array


def read(path: Path) -> Table:
    try:
        array = np.lib.format.open_memmap(path, mode="r")
    except ValueError, TypeError, SyntaxError, TokenError, OverflowError:
        raise InputError(f"{path} is not a .npy array of numbers") from None
    if array.dtype.kind not in "biuf" or array.ndim not in (1, 2):
        raise InputError(f"{path} must hold real numbers, with one row per point")
    rows = array[:, None] if array.ndim == 1 else array
    check_size(len(rows), rows.shape[1], str(path))
    return Table(of_array(rows))
