"""What `match` accepts, and the form in which the stages take it."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, Pairing, as_points, check_limits, check_seed
from ..errors import InputError, require
from . import frame
from .families import FAMILIES
from .frame import Frame
from .hypothesis import LINEAR
from .sets import Sets
from .settings import SETTINGS

MAX_ROWS, MAX_COLUMNS, MAX_VALUES = 500_000, 4096, 100_000_000
# The search takes no more axes than this, though the final map does.
_MAX_AXES = 1024
# If both sets' axes shorten by this factor at the same place, the rest may be noise.
_DROP = 2
# With fewer axes, cosines tell too few rows apart.
_LEAST_WIDE_RANK = 12
# From a third to an eighth of the rows are held out: the least share that gives this many.
_HELD_OUT_ROWS = 30


def checked(
    Y1: ArrayLike, Y2: ArrayLike, known: ArrayLike | None, seed: int, family: str, mirror: object
) -> tuple[Floats, Floats, Pairing]:
    """The two sets, and the known pairs as a pairing with -1 elsewhere."""
    require(str(family), ["auto", *FAMILIES], "family")
    if not isinstance(mirror, bool | np.bool_ | None):
        raise InputError(f"mirror must be None, False or True, not {mirror!r}")
    if mirror and family == "translation":
        raise InputError("a translation cannot mirror: choose the family rigid")
    check_seed(seed)
    Y1, Y2 = as_points(Y1, "Y1", single=True), as_points(Y2, "Y2", single=True)
    p1, p2 = Y1.shape[1], Y2.shape[1]
    if p1 != p2 and (family in LINEAR[:-1] or mirror is not None):
        what = f"a {family} map" if mirror is None else "a choice of mirror"
        raise InputError(
            f"{what} needs Y1 and Y2 to have the same number of columns, not {p1} and {p2}"
        )
    for points, name in ((Y1, "Y1"), (Y2, "Y2")):
        check_size(len(points), points.shape[1], name)
        _check_rows(name, len(points), family, min(p1, p2), rank=1)
    return Y1, Y2, _known(known, len(Y1), len(Y2))


def framed(points: Floats, name: str) -> Frame:
    n, p = points.shape
    many = p > SETTINGS.wide_rank or SETTINGS.least_wide_rows <= n <= p + 1
    found = frame.principal(points) if many else frame.fit(points.astype(np.float64, copy=False))
    if found.rank == 0:
        raise InputError(f"all rows of {name} are the same point")
    return found


def readings(
    Y1: Floats, Y2: Floats, frames: tuple[Frame, Frame], family: str
) -> Iterator[tuple[int, bool]]:
    """How many white axes to match on, and whether as wide sets; the likeliest to work first."""
    rank, fewer = min(frames[0].rank, frames[1].rank, _MAX_AXES), min(len(Y1), len(Y2))
    for points, name in ((Y1, "Y1"), (Y2, "Y2")):
        _check_rows(name, len(points), family, min(Y1.shape[1], Y2.shape[1]), rank)
    linear = family in ("auto", *LINEAR)
    if rank > SETTINGS.wide_rank or fewer < _needed(family, rank):
        if not linear:
            raise InputError(f"a {family} map is too free for {rank} axes and {fewer} rows")
        yield rank, True
        lengths = np.array([own.lengths[: min(rank, SETTINGS.wide_rank + 1)] for own in frames])
        if len(drops := np.flatnonzero((lengths[:, :-1] > _DROP * lengths[:, 1:]).all(axis=0))):
            yield int(drops[-1]) + 1, False
        return
    if Y1.shape[1] > Y2.shape[1] and rank < frames[0].rank <= min(SETTINGS.wide_rank, fewer // 3):
        yield frames[0].rank, False  # Y2 may be a projection, and not onto the widest axes
    # As wide sets they lose a little precision, but many rows are solved far sooner.
    also = rank >= _LEAST_WIDE_RANK and fewer >= SETTINGS.least_wide_rows and linear
    for wide in (True, False) if fewer > SETTINGS.quick_rows else (False, True):
        if also or not wide:
            yield rank, wide


def prepared(
    points: tuple[Floats, Floats],
    frames: tuple[Frame, Frame],
    reading: tuple[int, bool],
    known: Pairing,
    family: str,
    mirror: bool | None,
) -> tuple[Sets, Pairing, Pairing]:
    """The white sets, and the caller's number for each row. Axes that Y2 lacks are pure noise."""
    (rank, wide), fixed = reading, np.flatnonzero(known >= 0)
    first, second = (own.leading(rank) for own in frames)
    kind = np.float32 if wide else np.float64
    X, Y = first.white(points[0], kind), second.white(points[1], kind)
    lacking = Y[:, frames[1].rank :]
    lacking[:] = np.random.default_rng(0).standard_normal(lacking.shape)
    order1, order2 = np.argsort(X[:, 0], kind="stable"), np.argsort(Y[:, 0], kind="stable")
    step = int(np.clip(len(X) // _HELD_OUT_ROWS, 3, 8))
    held_out, unknown = np.arange(len(X)) % step == 1, ~np.isin(order1, known)
    if np.count_nonzero(held_out & unknown) >= SETTINGS.least_wide_rows // 3:
        held_out &= unknown
    elif wide:  # nearly all pairs are known, so some must judge the map and not guide it
        fixed = fixed[~np.isin(known[fixed], order1[held_out])]
    rows = X[order1], Y[order2], X[known[fixed]], Y[fixed], held_out
    return Sets(*rows, first, second, family, mirror, wide=wide), order1, order2


def check_size(rows: int, columns: int, name: str, max_rows: int = MAX_ROWS) -> None:
    check_limits(
        name,
        (rows, max_rows, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_VALUES, "values"),
    )


def _needed(family: str, axes: int) -> int:
    """One row more than the family can fit exactly."""
    return max(FAMILIES["affine" if family == "auto" else family].parameters(axes) // axes + 1, 3)


def _check_rows(name: str, rows: int, family: str, p: int, rank: int) -> None:
    """Flat sets need fewer, and so do sets with enough rows to hold some out."""
    least = SETTINGS.least_wide_rows
    if rows < min(_needed(family, rank), least):
        kind = "a map" if family == "auto" else f"a map of the family {family}"
        need = f"{p} columns need at least {min(_needed(family, p), least)}, and {name} has {rows}"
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
