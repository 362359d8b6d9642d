"""Starts, which are the rough maps that a search refines, and the sources that propose them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ..checks import Floats, Pairing
from ..numerics.noise import RESOLUTION
from .sets import Sets


class Start(NamedTuple):
    """A guess that `y = x @ R + offset` between the white sets.

    Attributes:
        R, offset: the map.
        spread: how far it may be off along each axis, or the covariance of that.
        rows: for a local start, the rows of X at which it holds. None means everywhere.
        moved: where it puts each row of X, if it bends away from R and the offset.
    """

    R: Floats
    offset: Floats | float = 0.0
    spread: Floats | float = 0.3
    rows: Pairing | None = None
    moved: Floats | None = None

    @property
    def local(self) -> bool:
        """Whether it holds only near a few rows."""
        return self.rows is not None

    @property
    def covariance(self) -> Floats:
        """The covariance of its error, which is never singular."""
        identity = np.eye(len(self.R))
        given = self.spread if np.ndim(self.spread) else self.spread**2 * identity
        return given + (RESOLUTION**2 + 1e-12 * np.trace(given)) * identity


# A source is called as `source(sets, rng, effort)`, and yields starts, the best first. The effort
# is 0 on the first pass of a search, and rises to 2 while the answer is unclear.
Source = Callable[[Any, np.random.Generator, int], Iterable[Start]]


class Initializer[S: Sets](ABC):
    """A built-in source of starts. It serves one matcher, and proposes nothing to the others.

    Attributes:
        name: the method's name, for the log.
        sets_class: the class in which its matcher holds the sets.
        needs_whole_shape: whether it takes both sets to cover the same shape. Such sources are
            skipped once the winner is beyond doubt.
    """

    name: ClassVar[str]
    sets_class: type[S]
    needs_whole_shape: ClassVar[bool] = True

    def __call__(self, sets: Sets, rng: np.random.Generator, effort: int) -> Iterable[Start]:
        """Return the starts for these sets."""
        if not isinstance(sets, self.sets_class):
            return ()
        return self.propose(sets, rng, effort)

    @abstractmethod
    def propose(self, sets: S, rng: np.random.Generator, effort: int) -> Iterable[Start]:
        """Yield starts, the best first."""
