"""RA in hours, minutes and seconds, and Dec in degrees, minutes and seconds."""

import pyarrow as pa
import pyarrow.compute as pc

from . import cells
from .names import sky_axis
from .table import Table

_PART = r"(?:[0-5]?\d|60)(?:\.\d*)?"  # rounding may give 60
_REST = rf"(?P<minutes>{_PART})(?:[ :m'] ?(?P<seconds>{_PART}))?[ms'\"]?"
# For RA and for Dec: the pattern, and the degrees in its first unit.
_SEXAGESIMAL = (
    (rf"^(?P<sign>\+?)(?P<whole>[01]?\d|2[0-4])[ :h] ?{_REST}$", 15),
    (rf"^(?P<sign>[-+\x{{2212}}]?)(?P<whole>\d\d?)[ :d°] ?{_REST}$", 1),
)


def in_degrees(table: Table) -> Table:
    """Return the table with decimal degrees in each column that is named as RA or Dec."""
    columns = list(table.columns)
    for k, column in enumerate(table.columns):
        axis = sky_axis(table.name(k)) if column.type == pa.string() else None
        if axis is not None:
            columns[k] = _decimal(column, *_SEXAGESIMAL[axis])
    return table._replace(columns=columns)


def _decimal(column: pa.Array, pattern: str, degrees: int) -> pa.Array:
    """Cells of any other form stay as they are, so that a fault is reported with its line."""
    parts = pc.extract_regex(column, pattern)
    if parts.null_count == len(parts):
        return column
    sign, *numbers = parts.flatten()
    whole, minutes, seconds = (
        pc.binary_join_element_wise("0", each, "").cast(pa.float64()).to_numpy(False)
        for each in numbers
    )
    angles = degrees * (whole + minutes / 60 + seconds / 3600)
    # The sign is read apart from the degrees, since these may be -00.
    angles[~cells.matches(sign, r"\+?")] *= -1
    return pc.if_else(parts.is_valid(), pa.array(angles).cast(pa.string()), column)
