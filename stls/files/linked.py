"""A linked file: one table, with the predictors and the responses side by side."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ..checks import Pairing
from ..errors import InputError
from ..linkage import Regression
from . import cells, formats, ids
from .points import find
from .table import Table


class LinkedFile(NamedTuple):
    """`id_name` is None if the file has no ids, which are then row numbers from 0."""

    path: Path
    X: pd.DataFrame
    Y: pd.DataFrame
    blocks: Pairing | None
    ids: pa.Array
    id_name: str | None
    skipped: list[int]


def read(
    path: Path, x: list[str], y: list[str], blocks: list[str], id_column: str | None
) -> LinkedFile:
    """Rows are in one block if they agree in all the columns of `blocks`."""
    table = formats.read(path)
    xs, ys, groups = (
        [k for name in own for k in find(path, table, name)] for own in (x, y, blocks)
    )
    if twice := [k for k in xs + ys if (xs + ys).count(k) > 1]:
        raise InputError(f"column {table.name(twice[0])!r} is named twice in --x and --y")
    if id_column is None:
        rest = [k for k in range(len(table.columns)) if k not in xs + ys + groups]
        labels = ids.labels(path, table, rest)
    else:
        labels = [] if id_column.strip().casefold() == "none" else find(path, table, id_column)[:1]
    key = ids.choose(path, table, labels, id_column is not None)
    X, Y = (_numbers(path, table, own) for own in (xs, ys))
    return LinkedFile(
        path,
        X,
        Y,
        _blocks(path, table, groups) if groups else None,
        pa.array(np.arange(len(X))) if key is None else cells.as_ids(table.columns[key]),
        None if key is None else table.name(key),
        list(table.skipped),
    )


def links(result: Regression, file: LinkedFile) -> pa.Table:
    """The responses of `y_row` go with the predictors of `x_row`."""
    confidence = result.confidence.round(4)
    return pa.table(
        {"y_row": file.ids, "x_row": file.ids.take(result.pairing), "confidence": confidence}
    )


def _numbers(path: Path, table: Table, places: list[int]) -> pd.DataFrame:
    values = cells.numbers(
        [table.columns[k] for k in places],
        table.decimal_comma,
        lambda row, k: table.where(path, row, places[k]),
        "code a category as columns of 0 and 1",
    )
    return pd.DataFrame(values, columns=[table.name(k) for k in places])


def _blocks(path: Path, table: Table, places: list[int]) -> Pairing:
    codes = []
    for k in places:
        column = cells.as_ids(table.columns[k]).cast(pa.string()).fill_null("")
        if (missing := np.flatnonzero(cells.matches(column, ""))).size:
            raise InputError(f"{table.where(path, missing[0], k)}: the block is missing")
        codes.append(column.dictionary_encode().indices.to_numpy())
    return np.unique(codes, axis=1, return_inverse=True)[1].ravel()
