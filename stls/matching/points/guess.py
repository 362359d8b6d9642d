"""Starts near a rough map, such as the caller's guess, whose error is not known."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ...checks import Floats, Pairing
from ...numerics.neighbours import nearest
from ..starts import Start
from . import em
from .candidate import PointCandidate
from .initializers import GeometricHashing
from .model_selection import first_family
from .ranking import PointRanking
from .sets import PointSets

# The guess is tried with these errors, as shares of the rows' spacing.
_SPREADS = (0.1, 0.3)
# Each row votes for the shifts that take it to this many of its nearest rows.
_VOTES_A_ROW = 6
_MAX_VOTERS = 2000
# A row is in the expected overlap if the other set comes within this many times the spacing.
_MARGIN = 2
# A guess is linear if an affine map reproduces it to this share of the rows' spacing.
_LINEAR = 1e-3


def refine_near(ranking: PointRanking, guessed: Floats, rng: np.random.Generator) -> None:
    """Give a ranking the starts near a rough map, which puts the rows of X at `guessed`."""
    for starts in _starts(ranking.sets, guessed, rng):
        ranking.consider(starts, "near a rough map", effort=1)
    ranking.settle()


def as_given(sets: PointSets, guessed: Floats) -> PointCandidate:
    """Return a rough map as a candidate, with the pairs that it implies before any fit."""
    guess, spacing = _as_start(sets, guessed)
    state = em.begin(sets, guess._replace(spread=_SPREADS[-1] * spacing))
    family = sets.family or first_family(sets, guess)
    return replace(state, estimate=state.estimate._replace(family=family))


def _as_start(sets: PointSets, guessed: Floats) -> tuple[Start, float]:
    """Return a rough map as a start, and the typical spacing of the rows that it has moved."""
    design = sets.domain.design
    matrix = np.linalg.lstsq(design, guessed)[0]
    R = matrix[:-1]
    spacing = float(np.median(sets.spacing) * np.linalg.norm(R) / np.sqrt(sets.rank))
    bends = np.abs(design @ matrix - guessed).max() > _LINEAR * spacing
    return Start(R, matrix[-1], moved=guessed if bends else None), spacing


def _starts(
    sets: PointSets, guessed: Floats, rng: np.random.Generator
) -> Iterator[Iterable[Start]]:
    """Yield groups of starts: the map shifted, the map itself, and any within its overlap."""
    guess, spacing = _as_start(sets, guessed)
    X, Y = sets.apart_by_label(guessed, sets.Y)
    rows_x = _near(X, Y, _MARGIN * spacing)
    rows_y = _near(Y, X, _MARGIN * spacing)
    if min(len(rows_x), len(rows_y)) > sets.rank + 1 and sets.rank <= 3:
        yield [_shifted(guess, *_commonest_shift(X, Y, rows_x))]
    yield [guess._replace(spread=share * spacing) for share in _SPREADS]
    if min(len(rows_x), len(rows_y)) > sets.rank + 1:
        found = GeometricHashing().propose(sets.part(rows_x, rows_y), rng, 0)
        yield (start._replace(rows=rows_x[start.rows]) for start in found)


def _near(A: Floats, B: Floats, distance: float) -> Pairing:
    """Return the rows of A that lie within a distance of some row of B."""
    return np.flatnonzero(nearest(A, B, 1)[1][:, 0] < distance**2)


def _commonest_shift(X: Floats, Y: Floats, rows: Pairing) -> tuple[Floats, float]:
    """Return the shift from X to Y that the most rows vote for, and its error (Ballard 1981)."""
    voters = X[rows[:: len(rows) // _MAX_VOTERS + 1]]
    shifts = (Y[nearest(voters, Y, _VOTES_A_ROW)[0]] - voters[:, None]).reshape(-1, X.shape[1])
    # A shift is rated by the distance within which a few votes agree: the root of their number.
    agreeing, squares = nearest(shifts, shifts, 2 + int(np.sqrt(len(voters))))
    best = squares[:, -1].argmin()
    return shifts[agreeing[best]].mean(axis=0), float(np.sqrt(squares[best, -1]))


def _shifted(guess: Start, shift: Floats, spread: float) -> Start:
    """Return the guess followed by a shift."""
    moved = None if guess.moved is None else guess.moved + shift
    return Start(guess.R, guess.offset + shift, spread, moved=moved)
