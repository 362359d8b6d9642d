"""The share of wrong links, from the links in the far corners of the square of ranks.

Wrong links are uniform on the square, so a region of area A holds `share * A` of all links at the
least. Its count therefore bounds the share from above with no model at all, as in Storey's (2002)
estimate of the share of true null hypotheses. The regions are nested triangles in the two corners
where a high prediction meets a low response, or a low one a high one.

No such bound exists from below, since right links may leak into the corners too. The lower end and
the best guess allow for the leak of a t copula that has the observed rank correlation. Zeros and
ceilings fill one corner and wrong links fill both, so the emptier corner sets the lower end.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, betaincinv, ndtri, stdtr, stdtrit, xlogy

from ..checks import Floats
from .inputs import Linked
from .ranks import RankSquare, distinct_links

# The triangle of side s is where u - v, or v - u, is over 1 - s.
_SIDES = np.array([0.1, 0.2, 0.3, 0.5, 0.7])
_AREAS = _SIDES**2 / 2
# The degrees of freedom of the copula: for the best guess, and the heavier tails for the lower end.
_LIKELY_DEGREES = 8
_HEAVY_DEGREES = 4
# A priori the share is 0 with this probability, and is otherwise uniform.
_PRIOR_OF_NONE = 1 / 3
_SHARES = np.linspace(0, 0.95, 191)
_CORRELATIONS = np.sin(np.linspace(0, np.pi / 2, 80, endpoint=False))
_NODES = 40


class Share(NamedTuple):
    """What is known of the share of wrong links.

    Attributes:
        best: the best guess, if any link is wrong.
        low, high: the range that the data leave open.
        of_any: the probability that any link is wrong.
    """

    best: float
    low: float
    high: float
    of_any: float = 1.0


class Corners:
    """The counts in the corners.

    Attributes:
        rows: the rows that are counted: one of each link that could be wrong.
        counts: the count in each triangle, with a row for each corner.
    """

    def __init__(self, data: Linked, square: RankSquare) -> None:
        rows = np.arange(len(square.u))
        if data.clusters is not None:
            rows = np.unique(distinct_links(data), return_index=True)[1]
        self.rows = rows[data.blocks.row_sizes[rows] > 1]
        self.square = RankSquare(square.u[self.rows], square.v[self.rows])
        gaps = self.square.u - self.square.v
        self.counts = np.array(
            [np.sum(each[:, None] > 1 - _SIDES, axis=0) for each in (gaps, -gaps)]
        )

    def upper_bound(self, level: float) -> float:
        """Return the largest share that the corners allow.

        Each triangle, and each pair of triangles, gives the upper end of an exact binomial
        interval at this level (Clopper and Pearson 1934). The least of those is returned.
        """
        counts = np.vstack([self.counts, self.counts.sum(axis=0)])
        areas = np.outer([1, 1, 2], _AREAS)
        others = np.maximum(len(self.rows) - counts, 1e-9)
        bounds = betaincinv(counts + 1, others, (1 + level) / 2) / areas
        return float(min(bounds.min(), 1))

    def share(self, level: float) -> Share:
        """Return the posterior mean of the share, and its range at this confidence level."""
        high = self.upper_bound(level)
        heavy = self._log_likelihoods(_HEAVY_DEGREES)
        allowed = heavy >= heavy.max(axis=1, keepdims=True) - ndtri((1 + level) / 2) ** 2 / 2
        # The end lies between two points of the grid, and the lower one is the safe side.
        low = float(_SHARES[max(allowed.any(axis=0).argmax() - 1, 0)])

        shares = _SHARES[: np.searchsorted(_SHARES, high, "right")]
        likely = self._log_likelihoods(_LIKELY_DEGREES).sum(axis=0)[: len(shares)]
        likelihoods = np.exp(likely - likely.max())
        if_any = (1 - _PRIOR_OF_NONE) * likelihoods.sum() / len(_SHARES)
        if_none = _PRIOR_OF_NONE * likelihoods[0]
        best = float(likelihoods @ shares / likelihoods.sum())
        of_any = float(if_any / (if_any + if_none))
        return Share(best, min(low, of_any * best), high, of_any)

    def contradict(self, wrong: Floats, level: float) -> bool:
        """Whether some triangle holds too few links for these probabilities of being wrong."""
        n = len(self.rows)
        wrong = wrong[self.rows]
        # A wrong link holds the response of another doubtful row, and those may not be typical.
        order = np.argsort(self.square.v)
        cumulative = np.cumsum(wrong[order]) / (wrong.sum() + 1e-300)
        u = self.square.u[:, None]
        below = np.interp(u - (1 - _SIDES), self.square.v[order], cumulative, left=0)
        above = 1 - np.interp(u + (1 - _SIDES), self.square.v[order], cumulative, right=1)
        expected = np.array([wrong @ below, wrong @ above])
        counts = np.vstack([self.counts, self.counts.sum(axis=0)])
        expected = np.vstack([expected, expected.sum(axis=0)])
        return bool(bdtr(counts, n, expected / n).min() < level / counts.size)

    def _log_likelihoods(self, degrees: int) -> Floats:
        """Return the Poisson log likelihood of each corner's bands, at each share."""
        # Wrong links shrink Spearman's correlation by their share.
        spearman = self.square.correlation / (1 - _SHARES)
        correlations = 2 * np.sin(np.pi / 6 * np.clip(spearman, 0, 1))
        leaks = [np.interp(correlations, _CORRELATIONS, each) for each in _leaks(degrees)]
        masses = np.outer(_AREAS, _SHARES) + np.array(leaks) * (1 - _SHARES)
        expected = len(self.rows) * (np.diff(masses, axis=0, prepend=0) + 1e-9)
        counts = np.diff(self.counts, prepend=0)
        return np.sum(xlogy(counts[:, :, None], expected) - expected, axis=1)


@cache
def _leaks(degrees: int) -> Floats:
    """Return the mass of a t copula in each triangle, with a column for each correlation."""
    sides = _SIDES[:, None, None]
    v = sides * (np.arange(_NODES) + 0.5) / _NODES
    x = stdtrit(degrees, v + 1 - sides)
    y = stdtrit(degrees, v)
    correlations = _CORRELATIONS[:, None]
    # Given one coordinate of a bivariate t, the other is a t with one more degree of freedom.
    scales = np.sqrt((degrees + x**2) * (1 - correlations**2) / (degrees + 1))
    return _SIDES[:, None] * stdtr(degrees + 1, (y - correlations * x) / scales).mean(axis=2)
