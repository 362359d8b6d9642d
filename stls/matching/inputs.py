"""What `match` accepts, and the form in which the stages take it."""

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, Pairing, as_points
from ..errors import InputError, require
from . import frame
from .families import FAMILIES
from .sets import Sets

MAX_ROWS, MAX_COLUMNS, MAX_VALUES = 500_000, 1024, 10_000_000


def checked(
    Y1: ArrayLike, Y2: ArrayLike, known: ArrayLike | None, seed: int, family: str, mirror: object
) -> tuple[Floats, Floats, Pairing]:
    """The two sets, and the known pairs as a pairing with -1 elsewhere."""
    require(str(family), ["auto", *FAMILIES], "family")
    if not isinstance(mirror, bool | np.bool_ | None):
        raise InputError(f"mirror must be None, False or True, not {mirror!r}")
    if mirror and family == "translation":
        raise InputError("a translation cannot mirror: choose the family rigid")
    if not (isinstance(seed, int | np.integer) and seed >= 0):
        raise InputError(f"seed must be a whole number of at least 0, not {seed!r}")
    Y1, Y2 = as_points(Y1, "Y1"), as_points(Y2, "Y2")
    p = Y1.shape[1]
    if p != Y2.shape[1]:
        what = "Y1 and Y2 need" if family == "auto" else f"a {family} map needs Y1 and Y2 to have"
        raise InputError(f"{what} the same number of columns, not {p} and {Y2.shape[1]}")
    for points, name in ((Y1, "Y1"), (Y2, "Y2")):
        check_size(len(points), p, name)
        _check_rows(name, len(points), family, p, rank=1)
    return Y1, Y2, _known(known, len(Y1), len(Y2))


def prepared(
    Y1: Floats, Y2: Floats, known: Pairing, family: str, mirror: bool | None
) -> tuple[Sets, Pairing, Pairing]:
    """The white sets, in the axes that both have, and the caller's number for each row."""
    (first, X), (second, Y) = frame.fit(Y1), frame.fit(Y2)
    rank = min(first.rank, second.rank)
    if rank == 0:
        raise InputError(f"all rows of {'Y2' if first.rank else 'Y1'} are the same point")
    for points, name in ((Y1, "Y1"), (Y2, "Y2")):
        _check_rows(name, len(points), family, points.shape[1], rank)
    X, Y, fixed = X[:, :rank], Y[:, :rank], np.flatnonzero(known >= 0)
    order1, order2 = np.argsort(X[:, 0], kind="stable"), np.argsort(Y[:, 0], kind="stable")
    rows = map(np.ascontiguousarray, (X[order1], Y[order2], X[known[fixed]], Y[fixed]))
    X, Y, known_x, known_y = rows
    frames = first.leading(rank), second.leading(rank)
    return Sets(X, Y, known_x, known_y, *frames, family, mirror), order1, order2


def check_size(rows: int, columns: int, name: str) -> None:
    for size, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_VALUES, "values"),
    ):
        if size > limit:
            raise InputError(f"{name} is past the limit of {limit:,} {what}")


def _check_rows(name: str, rows: int, family: str, p: int, rank: int) -> None:
    """It takes one row more than the family can fit exactly, and flat sets need fewer."""

    def needed(axes: int) -> int:
        parameters = FAMILIES["affine" if family == "auto" else family].parameters(axes)
        return max(parameters // axes + 1, 3)

    if rows < needed(rank):
        kind = "a map" if family == "auto" else f"a map of the family {family}"
        need = f"{p} columns need at least {needed(p)}, and {name} has {rows}"
        raise InputError(f"too few rows to fix {kind}: {need}")


def _known(known: ArrayLike | None, n1: int, n2: int) -> Pairing:
    pairing = np.full(n2, -1)
    pairs = np.asarray([] if known is None else known)
    if pairs.size == 0:
        return pairing
    if pairs.ndim != 2 or pairs.shape[1] != 2 or pairs.dtype.kind not in "iu":
        raise InputError("known must list pairs of row numbers, as in [(row of Y1, row of Y2)]")
    pairs = np.unique(pairs, axis=0)
    for rows, n, name in ((pairs[:, 0], n1, "Y1"), (pairs[:, 1], n2, "Y2")):
        if len(outside := rows[(rows < 0) | (rows >= n)]):
            raise InputError(f"known names row {outside[0]} of {name}, which has rows 0..{n - 1}")
        if (counts := np.bincount(rows.astype(int))).max() > 1:
            raise InputError(f"known gives row {counts.argmax()} of {name} two partners")
    pairing[pairs[:, 1]] = pairs[:, 0]
    return pairing
