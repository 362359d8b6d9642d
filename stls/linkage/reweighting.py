"""Least squares weighted by the chance of each link, which keeps the usual target under any noise.

Its covariance is the sandwich of its equations stacked on the mixture's, so it includes the doubt
about those chances.
"""

from collections.abc import Iterator

import numpy as np

from ..checks import Floats
from ..numerics.linalg import matrix_power
from ..numerics.noise import irls_weight
from .estimate import Estimate
from .mixture import Mixture, Model

_BLOCK = 4096


def reweighted(model: Model, fit: Mixture, free: bool) -> tuple[Estimate, float]:
    """The estimate, and the standard error of the share if that was `free`."""
    (n, q), k, w, v = model.Y.shape, len(fit.coef), fit.chances + 1e-12, fit.noise.degrees
    weighted = model.design.T * (w)
    bread = np.linalg.inv(weighted @ model.design)
    coef = bread @ weighted @ model.data.Y
    pulls = irls_weight.py_func(fit.squares, v, q)
    # The scores of the noise's scale and tails, and of the log odds of a right link.
    more = [(pulls * fit.squares - q) / 2]
    if v < np.inf:
        more.append(
            fit.noise._replace(degrees=v * 1.01).log_density_at(fit.squares)
            - fit.noise.log_density_at(fit.squares)
        )
    nuisance = np.column_stack(more)
    nuisance -= w @ nuisance / w.sum()
    nuisance /= np.sqrt(w @ nuisance**2 / w.sum()) + 1e-100
    d = k * q + nuisance.shape[1] + 1

    def blocks() -> Iterator[tuple[Floats, Floats, Floats]]:
        for first in range(0, n, _BLOCK):
            rows = slice(first, first + _BLOCK)
            x, y = model.design[rows], model.Y[rows]
            own = (y - x @ fit.coef) @ fit.noise.whitener * (pulls / model.widths)[rows, None]
            scores = np.hstack([_products(own, x), nuisance[rows], np.ones((len(x), 1))])
            leverages = np.minimum(w[rows] * np.einsum("ij,ij->i", x @ bread, x), 0.9)
            errors = (model.data.Y[rows] - x @ coef) @ model.data.y.back / (1 - leverages[:, None])
            yield w[rows, None], scores, _products(errors, x @ bread)

    slope = w @ (pulls * (1 - 2 * fit.squares / (q * (v + fit.squares)))) / w.sum()
    information, coupling = np.zeros((d, d)), np.zeros((k * q, d))
    information[: k * q, : k * q] = np.kron(
        np.eye(q), slope * weighted / model.widths @ model.design
    )
    information[k * q : -1, k * q : -1] = nuisance.T * w @ nuisance
    information[-1, -1] = n * fit.share * (1 - fit.share) + 1e-6 if free else 1e12
    root = matrix_power(information, -0.5)
    for own, scores, errors in blocks():  # less what the unknown links hide (Louis 1982)
        doubt = own * (1 - own) * scores
        information -= scores.T @ doubt
        coupling += errors.T @ doubt
    kept, axes = np.linalg.eigh(root @ information @ root)
    inverse = (root @ axes / np.maximum(kept, 1e-3)) @ (root @ axes).T
    covariance, variance = np.zeros((q, k, k)), 0.0
    for own, scores, errors in blocks():
        equations = own * scores
        equations[:, -1] -= 1 - fit.share
        influence = equations @ inverse
        effects = (own * errors + influence @ coupling.T).reshape(-1, q, k).transpose(1, 2, 0)
        covariance += effects @ effects.transpose(0, 2, 1)
        variance += influence[:, -1] @ influence[:, -1]
    error = float(np.sqrt(variance) * fit.share * (1 - fit.share))
    return Estimate(coef[:-1] @ model.data.y.back, covariance[:, :-1, :-1]), error


def _products(A: Floats, B: Floats) -> Floats:
    return (A[:, :, None] * B[:, None, :]).reshape(len(A), -1)
