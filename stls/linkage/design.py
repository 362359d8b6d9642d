"""The caller's formula, table or arrays, as aligned numbers with no missing values."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
lazy import pandas as pd

from ..checks import Floats, Pairing
from ..errors import InputError, require
from .limits import check_size
lazy from . import formulas

# A column with more whole values than this is unlikely to code a category.
_MAX_CODES = 10


@dataclass(frozen=True, eq=False)
class Design:
    """The complete rows of the caller's table.

    Attributes:
        X, Y: the predictors without the intercept, and the responses.
        predictors, responses: the names of their columns.
        blocks, clusters: each row's label as a number from 0, or None.
        wrong: the share of wrong links, the probability of each, or None.
        rows: the position of each of these rows in the caller's table.
        n_given: the number of rows of that table.
        encode: codes new rows as these predictors were coded.
    """

    X: Floats
    Y: Floats
    predictors: list[str]
    responses: list[str]
    blocks: Pairing | None
    clusters: Pairing | None
    wrong: Floats | float | None
    rows: Pairing
    n_given: int
    encode: Callable[[Any], Floats]

    @property
    def has_categories(self) -> bool:
        """Whether some predictor is the indicator of a level, which formulaic names in brackets."""
        return any("[T." in name for name in self.predictors)

    def possible_codes(self) -> list[str]:
        """Return the predictors that take a few consecutive whole values, as codes do."""
        names = []
        for name, column in zip(self.predictors, self.X.T, strict=True):
            counts_up = column.min() in (0, 1) and 2 <= np.ptp(column) < _MAX_CODES
            if counts_up and np.array_equal(column, column.round()):
                names.append(name)
        return names


def design_of(X: Any, Y: Any, *, blocks: Any, wrong: Any, clusters: Any) -> Design:
    """Return the design for a formula and a table, or for predictors and responses."""
    has_formula = isinstance(X, str)
    if has_formula:
        Y = _as_table(Y)
    elif not _is_pandas(X):
        X = _as_array(X, "X")
    if not _is_pandas(Y):
        Y = _as_array(Y, "Y")
    n = len(Y)
    check_size(n, 1, 1)
    # Everything follows the order of the first pandas object.
    indexed = (each for each in (X, Y, blocks, wrong, clusters) if _is_pandas(each))
    index = next((each.index for each in indexed), None)
    if not has_formula:
        if len(X) != n:
            raise InputError(f"X and Y must have one row for each link, not {len(X):,} and {n:,}")
        Y = _aligned(Y, index, "Y")

    def per_row(values: Any, name: str) -> Any:
        if isinstance(values, str) and has_formula:
            require(values, list(map(str, Y.columns)), "column")
            values = Y.rename(columns=str)[values]
        if np.ndim(values) != 1 or len(values) != n:
            raise InputError(f"{name} must hold one value for each of the {n:,} rows")
        return _aligned(values, index, name)

    complete = np.ones(n, bool)
    if blocks is not None:
        blocks = _codes(per_row(blocks, "blocks"))
        complete &= blocks >= 0
    if clusters is not None:
        clusters = _codes(per_row(clusters, "clusters"))
        complete &= clusters >= 0
    if isinstance(wrong, Real):
        wrong = _checked_share(float(wrong))
    elif wrong is not None:
        wrong = _probabilities(per_row(wrong, "wrong"))
        complete &= ~np.isnan(wrong)

    X, Y, predictors, responses, rows, encode = _encoded(X, Y, np.flatnonzero(complete))
    check_size(len(rows), X.shape[1], Y.shape[1])
    for values, names in ((X, predictors), (Y, responses)):
        if np.isinf(values).any():
            row, column = np.argwhere(np.isinf(values))[0]
            raise InputError(f"{names[column]!r} has an infinite value in row {rows[row]}")
    return Design(
        X=np.ascontiguousarray(X),
        Y=np.ascontiguousarray(Y),
        predictors=predictors,
        responses=responses,
        blocks=None if blocks is None else _renumbered(blocks[rows]),
        clusters=None if clusters is None else _renumbered(clusters[rows]),
        wrong=wrong[rows] if isinstance(wrong, np.ndarray) else wrong,
        rows=rows,
        n_given=n,
        encode=encode,
    )


def _encoded(X: Any, Y: Any, rows: Pairing) -> tuple[Any, ...]:
    """Return the fields of `formulas.Encoded` for those of these rows that are complete."""
    if isinstance(X, np.ndarray) and isinstance(Y, np.ndarray):
        missing = np.flatnonzero(np.isnan(X).any(axis=1) | np.isnan(Y).any(axis=1))
        rows = rows[~np.isin(rows, missing)]
        return X[rows], Y[rows], _names(X, "x"), _names(Y, "y"), rows, _new_array

    if isinstance(X, str):
        return formulas.encode(formulas.parse(X), Y, rows)
    predictors = _names(X, "x")
    responses = _names(Y, "y")
    both = set(predictors) & set(responses)
    # Unnamed columns are numbered alike in X and Y, so the responses' names must give way.
    responses = [f"y.{name}" if name in both else name for name in responses]
    sides = [pd.DataFrame(each).reset_index(drop=True) for each in (X, Y)]
    table = pd.concat(sides, axis=1).set_axis([*predictors, *responses], axis=1)
    *coded, encoder = formulas.encode(formulas.of_columns(predictors, responses), table, rows)
    return *coded, _ByNameOrPosition(encoder, predictors, by_name=_is_pandas(X))


@dataclass(frozen=True, eq=False)
class _ByNameOrPosition:
    """Codes new rows. Their columns go by name if both they and the fitted ones have names."""

    encoder: Callable[[Any], Floats]
    predictors: list[str]
    by_name: bool

    def __call__(self, new: Any) -> Floats:
        if self.by_name and hasattr(new, "columns"):
            return self.encoder(new)
        values = _new_array(new)
        if values.shape[1] != len(self.predictors):
            raise InputError(f"new must have {len(self.predictors)} columns, not {values.shape[1]}")
        return self.encoder(dict(zip(self.predictors, values.T, strict=True)))


def _is_pandas(values: Any) -> bool:
    """Whether this is a Series or a DataFrame. It cannot be if pandas was never imported."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(values, pandas.Series | pandas.DataFrame)


def _as_table(table: Any) -> Any:
    """Return the table that goes with a formula as a DataFrame."""
    if not isinstance(table, pd.DataFrame | dict):
        raise InputError(f"a formula needs a DataFrame, not {type(table).__name__}")
    return pd.DataFrame(table)


def _as_array(values: Any, name: str) -> Floats:
    """Return real numbers as an n x p array, with NaN where a value is masked."""
    try:
        if np.iscomplexobj(values):
            raise TypeError("it is complex")
        array: Floats = np.ma.filled(np.ma.asarray(values, float), np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a table of real numbers: {error}") from None
    if array.ndim == 1:
        return array[:, None]
    if array.ndim != 2 or array.shape[1] == 0:
        raise InputError(f"{name} must have shape (n, p) with p >= 1, not {array.shape}")
    return array


def _new_array(values: Any) -> Floats:
    return _as_array(values, "new")


def _names(values: Any, letter: str) -> list[str]:
    """Return the names of a DataFrame's columns or of a Series, or else x0, x1 and so on."""
    if not _is_pandas(values):
        return [f"{letter}{k}" for k in range(values.shape[1])]
    if values.ndim == 1:
        return [letter if values.name is None else str(values.name)]
    if values.shape[1] == 0:
        raise InputError(f"{letter.upper()} has no columns")
    return [str(name) for name in values.columns]


def _aligned(values: Any, index: Any, name: str) -> Any:
    """Put a pandas object in the order of an index. Anything else goes by position."""
    if not _is_pandas(values) or values.index.equals(index):
        return values
    if index.is_unique and values.index.is_unique and values.index.isin(index).all():
        return values.reindex(index)
    raise InputError(
        f"the index of {name} does not match that of the other rows: align them, or pass"
        " .to_numpy() to pair the rows by position"
    )


def _codes(labels: Any) -> Pairing:
    """Return a number for each label, or -1 if it is missing."""
    return pd.factorize(pd.Series(labels))[0].astype(np.int64)


def _renumbered(codes: Pairing) -> Pairing:
    """Return codes that run from 0 with no gaps."""
    return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]


def _checked_share(share: float) -> float:
    if not 0 <= share <= 1:
        raise InputError(f"wrong must be a share from 0 to 1, not {share:g}")
    return share


def _probabilities(values: Any) -> Floats:
    """Return the probability that each link is wrong, or NaN if it is missing."""
    probabilities = _as_array(values, "wrong")[:, 0]
    outside = np.flatnonzero((probabilities < 0) | (probabilities > 1))
    if len(outside):
        raise InputError(
            f"wrong must hold probabilities from 0 to 1, not {probabilities[outside[0]]:g} in row"
            f" {outside[0]}"
        )
    return probabilities
