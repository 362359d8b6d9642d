"""What `match` accepts."""

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, Pairing, as_points
from ..errors import InputError
from .frame import Frame

MAX_ROWS, MAX_COLUMNS, MAX_VALUES = 500_000, 1024, 10_000_000


def checked(
    Y1: ArrayLike, Y2: ArrayLike, known: ArrayLike | None, seed: int
) -> tuple[Floats, Floats, Pairing]:
    """The two sets, and the known pairs as a pairing with -1 elsewhere."""
    Y1, Y2 = as_points(Y1, "Y1"), as_points(Y2, "Y2")
    p = Y1.shape[1]
    if p != Y2.shape[1]:
        raise InputError(f"Y1 and Y2 need the same number of columns, not {p} and {Y2.shape[1]}")
    for points, name in ((Y1, "Y1"), (Y2, "Y2")):
        check_size(len(points), p, name)
        if len(points) < 3:
            raise InputError(_too_few(name, len(points), p))
    if not (isinstance(seed, int | np.integer) and seed >= 0):
        raise InputError(f"seed must be a whole number of at least 0, not {seed!r}")
    return Y1, Y2, _known(known, len(Y1), len(Y2))


def check_size(rows: int, columns: int, name: str) -> None:
    for size, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_VALUES, "values"),
    ):
        if size > limit:
            raise InputError(f"{name} is past the limit of {limit:,} {what}")


def shared_rank(first: Frame, second: Frame) -> int:
    """The dimension to match in. Any rank + 1 points fit exactly, so it takes one row more."""
    rank = min(first.rank, second.rank)
    for each, name in ((first, "Y1"), (second, "Y2")):
        if each.rank == 0:
            raise InputError(f"all rows of {name} are the same point")
        if len(each.white) < rank + 2:
            raise InputError(_too_few(name, len(each.white), len(each.forward)))
    return rank


def _too_few(name: str, rows: int, p: int) -> str:
    return f"too few rows to fix a map: {p} columns need at least {p + 2}, and {name} has {rows}"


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
