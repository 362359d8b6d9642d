"""Wrongly linked files with a known truth, and the published methods for them."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit
from scipy.stats import norm


class File(NamedTuple):
    """`Y[i]` belongs with `X[truth[i]]`. `options` are those of `regress`."""

    X: np.ndarray
    Y: np.ndarray
    truth: np.ndarray
    coef: np.ndarray
    options: dict


def mislinked(X, Y, coef, rng, wrong=0.3, blocks=False, known=False, **options):
    """A share of the rows is shuffled: anywhere, or within blocks of 2 to 10 rows."""
    n = len(X)
    labels = np.repeat(np.arange(n), rng.integers(2, 11, n))[:n] * blocks
    truth, rows = np.arange(n), np.sort(rng.permutation(n)[: round(wrong * n)])
    truth[rows] = rows[np.lexsort((rng.random(len(rows)), labels[rows]))]
    options |= {"blocks": labels} if blocks else {}
    options |= {"wrong": float(np.mean(truth != np.arange(n)))} if known else {}
    return File(X, Y[truth], truth, coef, options)


def simulated(seed, n=1000, p=5, q=1, noise=0.5, x_noise=0, df=None, **links):
    """Each response has a signal of variance 1."""
    rng = np.random.default_rng(seed)
    X, coef = rng.standard_normal((n, p)), rng.standard_normal((p, q))
    coef /= np.linalg.norm(coef, axis=0)
    errors = rng.standard_t(df, (n, q)) * np.sqrt(1 - 2 / df) if df else rng.standard_normal((n, q))
    observed, options = (
        X + x_noise * rng.standard_normal((n, p)),
        {"x_noise": x_noise} if x_noise else {},
    )
    return mislinked(observed, 1 + X @ coef + noise * errors, coef, rng, **links, **options)


def resampled(seed, X, Y, **links):
    """The truth is least squares on the whole table."""
    rng = np.random.default_rng(seed)
    rows = rng.integers(len(X), size=min(len(X), 1000))
    return mislinked(X[rows], Y[rows], least_squares(X, Y)[0], rng, **links)


def scored(seed, family, told, n=2000):
    """A regression of any family, in which each link has its own probability of being wrong.

    Four links in ten are safe, and the rest are more doubtful where the first predictor is high.
    `told` is what `regress` learns: "probabilities", "share" or "blocks". With the last two, all
    links are alike.
    """
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, 3))
    coef = np.array([[0.8], [-0.5], [0.2]])
    linear = 0.3 + X @ coef
    Y = {
        "gaussian": lambda: linear + 0.5 * rng.standard_normal((n, 1)),
        "binomial": lambda: rng.binomial(1, expit(linear)),
        "poisson": lambda: rng.poisson(np.exp(linear)),
    }[family]().astype(float)
    if told == "share":
        return mislinked(X, Y, coef, rng, known=True, family=family)
    if told == "blocks":
        return mislinked(X, Y, coef, rng, wrong=1, blocks=True, family=family)
    wrong = (rng.random(n) > 0.4) * rng.beta(2, 2, n) * expit(1 + X[:, 0])
    rows = np.flatnonzero(rng.random(n) < wrong)
    truth = np.arange(n)
    truth[rows] = rng.permutation(rows)
    return File(X, Y[truth], truth, coef, {"wrong": wrong, "family": family})


def least_squares(X, Y, x_noise=0):
    """Coefficients and standard errors; with noise in X, by Fuller's moments."""
    X, Y = X - X.mean(axis=0), Y - Y.mean(axis=0)
    weights = X @ np.linalg.inv(X.T @ X - len(X) * x_noise**2 * np.eye(X.shape[1]))
    coef = weights.T @ Y
    return coef, np.sqrt(weights.T**2 @ (Y - X @ coef) ** 2)


def lahiri_larsen(X, Y, blocks):
    """Lahiri and Larsen (2005), with every link of a block equally likely."""
    sizes = np.bincount(blocks)[:, None]
    x, y = (
        np.array([np.bincount(blocks, each) for each in own.T]).T / sizes
        for own in (X - X.mean(axis=0), Y - Y.mean(axis=0))
    )
    weights = sizes * x @ np.linalg.inv(x.T @ (sizes * x))
    coef = weights.T @ y
    return coef, np.sqrt(weights.T**2 @ (y - x @ coef) ** 2)


def mixture(X, Y):
    """Slawski, Diao and Ben-David (2021) on each response, with errors from the scores."""
    design, fits = np.column_stack([X, np.ones(len(X))]), []
    for y in Y.T:
        marginal, right, share = norm.pdf(y, y.mean(), y.std()), np.ones(len(y)), 0.5
        for _ in range(300):
            coef = np.linalg.solve(design.T * right @ design, design.T * right @ y)
            residuals = y - design @ coef
            variance = right @ residuals**2 / right.sum()
            own = (
                (1 - share)
                * np.exp(-(residuals**2) / (2 * variance))
                / np.sqrt(2 * np.pi * variance)
            )
            right = (own + 1e-300) / (own + share * marginal + 1e-300)
            share = 1 - right.mean()
        scores = right[:, None] * np.column_stack(
            [design * residuals[:, None] / variance, residuals**2 / variance - 1]
        )
        scores = np.column_stack([scores, right - (1 - share)])
        fits.append(
            [coef[:-1], np.sqrt(np.linalg.pinv(scores.T @ scores).diagonal()[: X.shape[1]])]
        )
    return np.transpose(fits, (1, 2, 0))
