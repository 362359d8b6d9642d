"""What the search works on, and what it passes around."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..checks import Floats
from . import neighbours


@dataclass(frozen=True)
class View:
    """Rows of the two white sets, X from Y1 and Y from Y2, and the pairs known in advance."""

    X: Floats
    Y: Floats
    known_x: Floats
    known_y: Floats
    zoom: float = 1.0  # how far all four were enlarged

    @property
    def rank(self) -> int:
        return self.X.shape[1]

    @cached_property
    def log_density(self) -> Floats:
        """How well each row of Y is explained with no help from X."""
        return neighbours.log_density(self.Y)

    def leading(self, rank: int) -> "View":
        parts = self.X, self.Y, self.known_x, self.known_y
        X, Y, known_x, known_y = (np.ascontiguousarray(part[:, :rank]) for part in parts)
        return View(X, Y, known_x, known_y, self.zoom)


class Guess(NamedTuple):
    """`y = x @ R + offset` for partners, give or take Gaussian noise of this covariance.

    `evidence` is the log odds that this explains Y better than its own density does.
    """

    R: Floats
    offset: Floats
    covariance: Floats
    evidence: float = -np.inf

    @classmethod
    def rough(cls, R: Floats, spread: float, offset: Floats | float = 0.0) -> "Guess":
        """A start that may be off by about `spread` along each axis."""
        return cls(R, np.zeros(len(R)) + offset, spread**2 * np.eye(len(R)))

    def padded(self, rank: int) -> "Guess":
        """The same guess, saying nothing of further axes."""
        R, offset, covariance = np.zeros((rank, rank)), np.zeros(rank), np.eye(rank)
        own = slice(len(self.R))
        R[own, own], offset[own], covariance[own, own] = self.R, self.offset, self.covariance
        return Guess(R, offset, covariance)

    def zoomed(self, factor: float) -> "Guess":
        return self._replace(offset=self.offset * factor, covariance=self.covariance * factor**2)

    def standardised(self, X: Floats, Y: Floats) -> tuple[Floats, Floats]:
        """Y, and X mapped onto it, in units where the noise is standard normal."""
        W = np.linalg.inv(np.linalg.cholesky(self.covariance)).T
        return (Y - self.offset) @ W, X @ (self.R @ W)

    def agrees_with(self, other: "Guess") -> bool:
        """Whether the two maps differ by less than the noise, on a white set."""
        change, covariance = self.R - other.R, self.covariance + other.covariance
        limit = 0.15 * len(change)
        if np.vdot(change, change) > limit * covariance.trace():  # the usual case, and quick
            return False
        change = np.vstack([change, self.offset - other.offset]).T
        return bool(np.vdot(change, np.linalg.solve(covariance, change)) < limit)


def regress(xx: Floats, xy: Floats, yy: Floats, x: Floats, y: Floats, count: float) -> Guess:
    """The least-squares guess, from sums over pairs: of products, of rows, and of 1."""
    p = len(x)
    xx, xy, yy = (s - np.outer(a, b) / count for s, a, b in ((xx, x, x), (xy, x, y), (yy, y, y)))
    R = np.linalg.solve(xx + (1e-9 + 1e-14 * xx.trace()) * np.eye(p), xy)
    freedom = max(count - p - 1, 0.5)
    variances, axes = np.linalg.eigh((yy - xy.T @ R) / freedom)
    return Guess(R, (y - x @ R) / count, axes * shrunk(variances, freedom) @ axes.T)


def shrunk(variances: Floats, freedom: float) -> Floats:
    """The eigenvalues of a sample covariance, without the spread that chance alone gives them."""
    variances = np.maximum(variances, max(neighbours.RESOLUTION**2, 1e-13 * variances.max()))
    if freedom < 2 * len(variances):  # too few rows to tell the noise's shape
        return np.full_like(variances, variances.mean())
    logs, chance = np.log(variances), (len(variances) + 1) / freedom
    kept = np.sqrt(1 - chance / max(logs.var(), chance))
    return np.exp(logs.mean() + kept * (logs - logs.mean()) + chance / 2)
