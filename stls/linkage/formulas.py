"""Turn the columns of a table into numbers, through formulaic."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from formulaic import Formula, ModelSpec
from formulaic.errors import DataMismatchWarning, FormulaicError
from formulaic.parser.types import Factor, Term
from formulaic.transforms import TRANSFORMS
from formulaic.utils.variables import Variable, get_required_variables

from ..checks import Floats, Pairing
from ..errors import InputError, require
from .limits import check_size

_INTERCEPT = Term([Factor("1", eval_method="literal")])


@dataclass(frozen=True, eq=False)
class Encoder:
    """Codes the predictors of new rows as those of the fitted table were coded.

    Attributes:
        spec: how formulaic coded them.
        levels: the levels of each column that is a category.
    """

    spec: ModelSpec
    levels: dict[str, list[Any]]

    def __call__(self, table: Any) -> Floats:
        """Return a row of predictors for each row of a table. It is NaN if a value is missing."""
        try:
            table = pd.DataFrame(table)
        except ValueError:
            raise InputError("new must be a table, with a list of values in each column") from None
        table = _prepared(table, self.spec.formula, list(self.levels))
        for name in table:
            if name in self.levels:
                for value in table[name].dropna().unique():
                    if value not in self.levels[name]:
                        raise InputError(f"column {name!r} has {value!r}, which no fitted row has")
                table[name] = pd.Categorical(table[name].astype(object), self.levels[name])
            elif table[name].dtype == "category":
                raise InputError(f"column {name!r} must hold numbers, as it did in the fit")
        missing: set[int] = set()
        with _explained():
            matrix = self.spec.get_model_matrix(table, drop_rows=missing)
        X = np.full((len(table), matrix.shape[1] - 1), np.nan)
        X[np.delete(np.arange(len(table)), list(missing))] = matrix.toarray()[:, 1:]
        return X


class Encoded(NamedTuple):
    """The complete rows of a table, as numbers.

    Attributes:
        X, Y: the predictors without the intercept, and the responses.
        predictors, responses: the names of their columns.
        rows: the positions of those rows in the table.
        encoder: codes new rows in the same way.
    """

    X: Floats
    Y: Floats
    predictors: list[str]
    responses: list[str]
    rows: Pairing
    encoder: Encoder


def parse(text: str) -> Any:
    """Return the formula that a text such as "y ~ x + C(group)" gives."""
    if re.search(r"[~+(]\s*\.\s*($|[-+)])", text):
        raise InputError("a dot in a formula is not supported: name the predictors")
    with _explained():
        formula: Any = Formula(text)
    sides = [getattr(formula, side, None) for side in ("lhs", "rhs")]
    if not all(side and all(isinstance(term, Term) for term in side) for side in sides):
        raise InputError(f"the formula {text!r} must have the form 'response ~ predictors'")
    if _INTERCEPT not in list(formula.rhs):
        raise InputError("the formula drops the intercept, but one is always fitted")
    if len(formula.rhs) < 2:
        raise InputError(f"the formula {text!r} has no predictor")
    for term in formula.lhs:
        if term in list(formula.rhs):
            raise InputError(f"{str(term)!r} is both a response and a predictor")
    return formula


def of_columns(predictors: list[str], responses: list[str]) -> Any:
    """Return the formula in which each of these columns is one term, whatever its name."""

    def terms(names: list[str]) -> list[Term]:
        return [Term([Factor(name, eval_method="lookup")]) for name in names]

    return Formula(lhs=terms(responses), rhs=[_INTERCEPT, *terms(predictors)])


def columns_read(formula: Any) -> list[str]:
    """Return the names of the columns that a formula reads."""
    names = set(re.findall(r"\bQ\('([^']*)'\)", str(formula)))
    sides = (formula.lhs, formula.rhs) if hasattr(formula, "rhs") else (formula,)
    for factor in (factor for side in sides for term in side for factor in term.factors):
        if factor.eval_method is Factor.EvalMethod.LOOKUP:
            names.add(factor.expr)
        elif factor.eval_method is Factor.EvalMethod.PYTHON:
            # The formula's own list of variables misses the arguments of `bs`, `poly` and the like.
            variables = get_required_variables(factor.expr)
            roots = (str(each.root) for each in variables if Variable.Role.VALUE in each.roles)
            names.update(root for root in roots if root not in TRANSFORMS)
    return sorted(names)


def columns_as_categories(formula: Any) -> list[str]:
    """Return the names of the columns that a formula passes straight to `C`."""
    return re.findall(r"\bC\(`?([^`(),]+)`?[,)]", str(formula))


def encode(formula: Any, table: pd.DataFrame, rows: Pairing) -> Encoded:
    """Code these rows of a table, without those in which a value is missing."""
    table = _prepared(table, formula, columns_as_categories(formula))
    while True:
        missing: set[int] = set()
        complete = _without_unused_levels(table.iloc[rows].reset_index(drop=True))
        with _explained():
            # A sparse matrix can be measured before a column of ids has filled the memory.
            specs = [ModelSpec(side, output="sparse") for side in (formula.lhs, formula.rhs)]
            Y, X = (spec.get_model_matrix(complete, drop_rows=missing) for spec in specs)
        if not missing:
            break
        # Levels and splines must come from the complete rows alone, so they are coded again.
        rows = np.delete(rows, list(missing))
        if len(rows) == 0:
            raise InputError("every row has a missing value")
    check_size(len(rows), X.shape[1] - 1, 1)
    columns = _response_columns(Y.model_spec)
    levels = {
        name: list(complete[name].cat.categories) for name in complete.select_dtypes("category")
    }
    return Encoded(
        X=X.toarray()[:, 1:].astype(float),
        Y=Y[:, columns].toarray().astype(float),
        predictors=list(X.model_spec.column_names[1:]),
        responses=[Y.model_spec.column_names[k] for k in columns],
        rows=rows,
        encoder=Encoder(X.model_spec, levels),
    )


def _response_columns(spec: ModelSpec) -> list[int]:
    """Return one column for each response. A category of two levels is 1 at its second."""
    for term, columns in spec.term_indices.items():
        if len(columns) > 2:
            raise InputError(f"the response {str(term)!r} has {len(columns):,} categories, not two")
    return [columns[-1] for columns in spec.term_indices.values() if columns]


def _prepared(table: pd.DataFrame, formula: Any, categories: list[str]) -> pd.DataFrame:
    """Return the columns that a formula reads, each as floats or as a category."""
    table = table.rename(columns=str)
    columns = {}
    for name in columns_read(formula):
        require(name, list(table.columns), "column")
        if list(table.columns).count(name) > 1:
            raise InputError(f"two columns are named {name!r}")
        column = table[name].reset_index(drop=True)
        if name in categories:
            column = column.astype("category")
        columns[name] = _as_numbers_or_category(column, name)
    return pd.DataFrame(columns)


def _as_numbers_or_category(column: pd.Series, name: str) -> pd.Series:
    """Return a category as it is, text as a category, and numbers as floats, which cannot wrap."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column
    kind = pd.api.types.infer_dtype(column, skipna=True)
    if kind == "string":
        return column.astype("category")
    if kind in ("integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"):
        return pd.Series(column.to_numpy(float, na_value=np.nan))
    if kind.startswith(("date", "time", "period")):
        raise InputError(f"column {name!r} holds dates or times: turn it into years or days first")
    raise InputError(f"column {name!r} must hold either real numbers or text, but it is {kind}")


def _without_unused_levels(table: pd.DataFrame) -> pd.DataFrame:
    """Drop the levels that no row has, which would give columns of zeros."""
    for name in table.select_dtypes("category"):
        table[name] = table[name].cat.remove_unused_categories()
    return table


@contextmanager
def _explained() -> Iterator[None]:
    """Blame the formula or the table for what formulaic refuses."""
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("error", DataMismatchWarning)
            yield
    except (FormulaicError, DataMismatchWarning, SyntaxError) as error:
        raise InputError(f"cannot apply the formula: {str(error).splitlines()[0]}") from None
