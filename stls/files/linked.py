"""A linked file: one table, with the predictors and the responses side by side."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import InputError
from ..linkage import Regression, formulas
from . import cells, formats, ids, typed
from .points import find
from .table import Table


class LinkedFile(NamedTuple):
    """What a regression reads from a file.

    Attributes:
        X, Y: the first two arguments of `regress`: predictors and responses, or a formula and its
            columns.
        ids: the id of each row.
        id_name: the column of ids, or None if rows are numbered from 0.
    """

    path: Path
    table: Table
    X: pd.DataFrame | str
    Y: pd.DataFrame
    ids: pa.Array
    id_name: str | None

    def groups(self, wanted: Sequence[str]) -> pd.Series | None:
        """Number the groups of rows that agree in all of these columns. NaN means missing."""
        places = _places(self.path, self.table, wanted)
        if not places:
            return None
        columns = _columns(self.path, self.table, places, as_text=True)
        return columns.groupby(list(columns.columns), observed=True).ngroup()

    def probabilities(self, wanted: str) -> pd.Series:
        """Return the one column that holds each link's probability of being wrong."""
        return typed.column(self.path, self.table, _one_place(self.path, self.table, wanted))


def read(
    path: Path, formula: str | None, x: Sequence[str], y: Sequence[str], id_column: str | None
) -> LinkedFile:
    """Read the columns of a formula, or else those that `x` and `y` name."""
    table = formats.read(path)
    X: pd.DataFrame | str
    if formula is None:
        predictors = _places(path, table, x)
        responses = _places(path, table, y)
        used = predictors + responses
        for k in used:
            if used.count(k) > 1:
                raise InputError(f"column {table.name(k)!r} is named twice in --x and --y")
        X = _columns(path, table, predictors)
        Y = _columns(path, table, responses)
    else:
        parsed = formulas.parse(formula)
        categories = formulas.columns_as_categories(parsed)
        places = {name: _one_place(path, table, name) for name in formulas.columns_read(parsed)}
        used = list(places.values())
        X = formula
        Y = pd.DataFrame(
            {name: typed.column(path, table, k, name in categories) for name, k in places.items()}
        )

    if id_column is None:
        labels = ids.labels(path, table, [k for k in range(len(table.columns)) if k not in used])
    elif id_column.strip().casefold() == "none":
        labels = []
    else:
        labels = find(path, table, id_column)[:1]
    key = ids.choose(path, table, labels, id_column is not None)
    if key is None:
        return LinkedFile(path, table, X, Y, pa.array(np.arange(len(Y))), None)
    return LinkedFile(path, table, X, Y, cells.as_ids(table.columns[key]), table.name(key))


def links(result: Regression, file: LinkedFile) -> pa.Table:
    """Return the corrected links. The responses of `y_row` go with the predictors of `x_row`."""
    confidence = pa.array(result.confidence.round(4), from_pandas=True)
    return pa.table(
        {"y_row": file.ids, "x_row": file.ids.take(result.pairing), "confidence": confidence}
    )


def coefficients(result: Regression) -> pa.Table:
    """Return a row for each response and term."""
    table: Any = result.table().reset_index()
    if "response" not in table:
        table.insert(0, "response", result.responses[0])
    return pa.Table.from_pandas(table, preserve_index=False)


def _places(path: Path, table: Table, wanted: Sequence[str]) -> list[int]:
    """Return the columns that several options name."""
    return [k for text in wanted for k in find(path, table, text)]


def _one_place(path: Path, table: Table, name: str) -> int:
    places = find(path, table, name)
    if len(places) != 1:
        raise InputError(f"{name!r} must name one column of {path}, not {len(places)}")
    return places[0]


def _columns(path: Path, table: Table, places: list[int], as_text: bool = False) -> pd.DataFrame:
    return pd.DataFrame({table.name(k): typed.column(path, table, k, as_text) for k in places})
