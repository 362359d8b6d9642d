"""Each link as a point (u, v) of the unit square: the ranks of its prediction and its response.

Ties are broken at random, and ranks are taken within blocks. A random wrong link is then uniform on
the square, whatever the distribution of the data. Right links gather near the diagonal.
"""

from typing import NamedTuple

import numpy as np

from ..checks import Floats, Pairing
from ..numerics.linalg import row_products
from .blocks import Blocks, group_sums
from .inputs import Linked

_MAX_LEVERAGE = 0.9


class RankSquare(NamedTuple):
    """The ranks of the prediction and of the response, each between 0 and 1."""

    u: Floats
    v: Floats

    @property
    def correlation(self) -> float:
        """Spearman's rank correlation."""
        return float(1 - 6 * np.mean((self.u - self.v) ** 2))


def rank_square(data: Linked, rng: np.random.Generator) -> RankSquare:
    """Return the square of the response whose ranks the predictors explain best."""
    squares = []
    for response in data.design.Y.T:
        v = uniform_ranks(response, data.blocks, rng)
        squares.append(RankSquare(predicted_ranks(data, v, np.ones(len(v)), rng), v))
    return max(squares, key=lambda square: square.correlation)


def predicted_ranks(data: Linked, v: Floats, weights: Floats, rng: np.random.Generator) -> Floats:
    """Regress v on the predictors within blocks, and rank each row's leave-one-out prediction.

    Leaving the row out, with any copies of it, keeps a wrong link independent of its prediction.
    """
    X = data.blocks.centred(data.X)
    target = v - 0.5
    solver = X @ np.linalg.pinv(X.T * weights @ X, 1e-9, hermitian=True)
    fitted = X @ (solver.T @ (weights * target))
    leverages = weights * row_products(solver, X)
    if data.clusters is not None:
        links = distinct_links(data)
        leverages = group_sums(links, leverages[:, None])[links, 0]
    leverages = np.minimum(leverages, _MAX_LEVERAGE)
    return uniform_ranks((fitted - leverages * target) / (1 - leverages), data.blocks, rng)


def uniform_ranks(values: Floats, blocks: Blocks, rng: np.random.Generator) -> Floats:
    """Return each value's rank in its block, spread at random so that it is uniform on (0, 1)."""
    order = rng.permutation(len(values))
    order = order[np.argsort(values[order], kind="stable")]
    if blocks.count > 1:
        order = order[np.argsort(blocks.labels[order], kind="stable")]
    places = np.empty(len(values))
    places[order] = np.arange(len(values))
    firsts = np.cumsum(blocks.sizes) - blocks.sizes
    ranks = places - firsts[blocks.labels] + rng.uniform(1e-6, 1 - 1e-6, len(values))
    return ranks / blocks.row_sizes


def distinct_links(data: Linked) -> Pairing:
    """Number the links. Rows that share a cluster and their responses came from one link."""
    if data.clusters is None:
        return np.arange(len(data.X))
    return row_labels(np.column_stack([data.clusters, data.design.Y]))


def row_labels(values: Floats) -> Pairing:
    """Return a number from 0 for each row, which equal rows share."""
    labels = np.zeros(len(values), np.int64)
    for column in values.T:
        levels, codes = np.unique(column, return_inverse=True)
        if len(levels) == len(values):
            return codes
        labels = np.unique(labels * len(levels) + codes, return_inverse=True)[1]
    return labels
