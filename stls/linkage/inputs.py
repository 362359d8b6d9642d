"""What `regress` accepts, and the form in which the stages take it."""

from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, Pairing, as_covariance, as_points, check_limits
from ..errors import InputError
from ..numerics.frame import Frame
from ..numerics.whitening import scatter_root

MAX_ROWS, MAX_COEFFICIENTS, MAX_VALUES = 2_000_000, 1000, 100_000_000
# Beyond one row for each column: the fewest that can tell wrong links from noise.
_SPARE_ROWS = 10
# A response is discrete if two rows agree this often, as with 15 values that are equally common.
_TIES = 1 / 15


@dataclass(frozen=True, eq=False)
class Columns(Frame):
    """The frame of some columns, with their names and their white rows."""

    names: list[str] = field(kw_only=True)
    rows: Floats = field(kw_only=True)


@dataclass(frozen=True, eq=False)
class Linked:
    """The linked file.

    Attributes:
        blocks: each row's block, numbered from 0; all 0 if none were given.
        x_noise: the covariance of the errors in white X.
        wrong: the share of wrong links, if it is known.
        ties: for each response, the chance that two rows have the same value.
    """

    x: Columns
    y: Columns
    blocks: Pairing
    x_noise: Floats
    wrong: float | None
    ties: Floats

    @property
    def X(self) -> Floats:
        return self.x.rows

    @property
    def Y(self) -> Floats:
        return self.y.rows

    @cached_property
    def sizes(self) -> Pairing:
        return np.bincount(self.blocks)

    @property
    def discrete(self) -> list[str]:
        """The names of the responses that take few values."""
        return [self.y.names[k] for k in np.flatnonzero(self.ties > _TIES)]


def linked(
    X: ArrayLike, Y: ArrayLike, blocks: ArrayLike | None, x_noise: ArrayLike | None, wrong: Any
) -> Linked:
    (x_names, X), (y_names, Y) = _table(X, "X"), _table(Y, "Y")
    (n, p), q = X.shape, Y.shape[1]
    if n != len(Y):
        raise InputError(f"X and Y must have one row for each link, not {n:,} and {len(Y):,} rows")
    check_size(n, p, q)
    if n < (least := p + q + _SPARE_ROWS):
        raise InputError(f"too few rows: {p} predictors and {q} responses need {least}, not {n}")
    if wrong is not None and not (isinstance(wrong, Real) and 0 <= float(wrong) <= 1):
        raise InputError(f"wrong must be a share from 0 to 1, not {wrong!r}")
    labels = np.zeros(n, np.int64) if blocks is None else _labels(blocks, n)
    if wrong is None and blocks is not None and not labels.any():
        wrong = 1
    x, y = _whitened(X, x_names, "predictor"), _whitened(Y, y_names, "response")
    counts = (np.unique(column, return_counts=True)[1] for column in Y.T)
    ties = np.array([each @ (each - 1.0) for each in counts]) / (n * (n - 1))
    return Linked(x, y, labels, _noise(x_noise, x), None if wrong is None else float(wrong), ties)


def check_size(n: int, p: int, q: int) -> None:
    check_limits(
        "the table",
        (n, MAX_ROWS, "rows"),
        (p * q, MAX_COEFFICIENTS, "coefficients"),
        (n * (p + q), MAX_VALUES, "values"),
    )


def _table(values: Any, name: str) -> tuple[list[str], Floats]:
    """With the names of a DataFrame's columns or of a Series, or else x0, x1, ..."""
    if hasattr(values, "to_frame"):
        values = values.to_frame(name.lower() if values.name is None else values.name)
    if not hasattr(values, "iloc"):
        points = as_points(values, name)
        return [f"{name.lower()}{k}" for k in range(points.shape[1])], points
    names, columns = [str(each) for each in values.columns], []
    for k, own in enumerate(names):
        column, label = values.iloc[:, k], f"column {own!r} of {name}"
        if (missing := np.flatnonzero(column.isna())).size:
            raise InputError(f"{label} has a missing value in row {missing[0]}: drop or fill it")
        columns.append(as_points(column, label))
    return names, as_points(np.hstack(columns) if columns else values, name)


def _labels(blocks: Any, n: int) -> Pairing:
    import pandas as pd  # slow to load, and only labels need it

    if np.ndim(blocks) != 1 or len(blocks) != n:
        raise InputError(f"blocks must hold one label for each of the {n:,} rows")
    labels = pd.factorize(pd.Series(blocks))[0].astype(np.int64)
    if labels.min() < 0:
        raise InputError(f"blocks has a missing value in row {labels.argmin()}")
    return labels


def _whitened(values: Floats, names: list[str], kind: str) -> Columns:
    mean = values.mean(axis=0)
    centred = values - mean
    scales = np.abs(centred).max(axis=0)
    if (flat := np.flatnonzero(scales <= 1e-14 * np.abs(mean))).size:
        more = "; an intercept is always fitted" * (kind == "predictor")
        raise InputError(f"the {kind} {names[flat[0]]!r} is constant: drop it{more}")
    scaled = centred / scales
    triangle = scatter_root(scaled) / np.sqrt(len(values))
    own = np.abs(triangle.diagonal()) / np.linalg.norm(triangle, axis=0)
    if (later := np.flatnonzero(own < 1e-6)).size:
        k = later[0]
        parts = np.linalg.solve(triangle[:k, :k], triangle[:k, k])
        others = ", ".join(repr(names[j]) for j in np.flatnonzero(np.abs(parts) > 1e-5))
        raise InputError(f"the {kind} {names[k]!r} is collinear with {others}: drop one of them")
    inverse = np.linalg.inv(triangle)
    forward = inverse / scales[:, None]
    return Columns(mean, forward, triangle * scales, names=names, rows=scaled @ inverse)


def _noise(given: Any, x: Columns) -> Floats:
    p = len(x.names)
    if hasattr(given, "keys") and np.ndim(given) < 2:
        by_name = {str(name): value for name, value in given.items()}
        if unknown := by_name.keys() - x.names:
            raise InputError(f"x_noise names {min(unknown)!r}, which is not a predictor")
        given = [by_name.get(name, 0) for name in x.names]
    noise = as_points(np.atleast_1d(0 if given is None else given), "x_noise")
    if np.ndim(given) == 2:
        white = x.forward.T @ as_covariance(noise, p) @ x.forward
    elif len(noise) not in (1, p) or noise.min() < 0:
        raise InputError(f"x_noise must be 1 or {p} standard deviations of at least 0")
    else:
        white = (root := noise * x.forward).T @ root
    shares, axes = np.linalg.eigh(white)
    if not shares[-1] < 1:
        name = x.names[np.abs(np.linalg.norm(x.back, axis=0) * (x.forward @ axes[:, -1])).argmax()]
        raise InputError(
            f"x_noise is impossible: it is {shares[-1] ** 0.5:.3g} times all the spread that"
            f" {name!r} has apart from other predictors"
        )
    return white
