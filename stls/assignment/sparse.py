"""Exact assignment in O(n) memory: solve on a few edges, then prove that no other is better.

Good starting duals decide the time, and nothing else. They come from the caller, from nearest
neighbours, or from a problem four times coarser.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ..checks import Floats, Pairing
from . import frame, scan, tree
from .graph import Graph, OverBudget

BestColumns = Callable[[Floats, Floats, Floats, int, Floats], tuple[Pairing, Floats]]

_EDGES = 12  # per row and round
_GROUP = 4  # points per point of the coarser problem
_COARSEST = 32
_SMOOTHING = 6  # rows whose duals are averaged into a column's
_ROUNDING = 2.0**-50


class Cloud(NamedTuple):
    """A set as its distinct points: row i of the set is `points[labels[i]]`."""

    points: Floats
    labels: Pairing


class Solution(NamedTuple):
    pairing: Pairing
    row_duals: Floats
    column_duals: Floats


def solve(A: Floats, B: Floats, duals: Floats | None, insist: bool) -> tuple[Pairing, Floats]:
    """The optimal pairing and column duals.

    Starting duals that prove slow are dropped for the coarse problem's, unless you `insist`.
    """
    n = len(A)
    use_tree = _suits_tree(A)
    best = tree.best_columns if use_tree else scan.best_columns
    # About what starting again would cost, so a failed shortcut at worst doubles the time.
    budget = np.inf if insist else n * _EDGES * (50 if use_tree else 50 + n / 100)
    if duals is None and not use_tree:
        nearest, values = best(B, A, np.zeros(n), _SMOOTHING, np.full(n, np.inf))
        claimed = np.count_nonzero(np.bincount(nearest[:, 0]))
        if claimed == n:
            return np.argsort(nearest[:, 0]), values[:, 0].copy()
        if claimed > 0.75 * n:  # nearly a pairing already: finish it on the edges just found
            order = np.arange(n)
            with suppress(OverBudget):
                swapped = Cloud(B, order), Cloud(A, order)
                inverse, duals, _ = _refine(
                    *swapped, best, order, np.zeros(n), budget, (nearest, values)
                )
                return np.argsort(inverse), duals
        duals = values.mean(axis=1)
    rows, columns = distinct(A), distinct(B)
    if use_tree:
        rows, columns = _in_kd_order(rows), _in_kd_order(columns)
    if duals is not None:
        start = np.empty(len(columns.points))
        start[columns.labels] = duals
        try:
            solution = _refine(rows, columns, best, np.arange(n), start, budget)
            return solution.pairing, solution.column_duals[columns.labels]
        except OverBudget:
            if not use_tree:
                rows, columns = _in_kd_order(rows), _in_kd_order(columns)
    if 2 * len(rows.points) < len(columns.points):  # much-repeated points are cheaper as columns
        inverse, duals, _ = _multiscale(columns, rows, best)
        return np.argsort(inverse), duals[columns.labels]
    pairing, _, duals = _multiscale(rows, columns, best)
    return pairing, duals[columns.labels]


def _suits_tree(A: Floats) -> bool:
    """A tree's cost grows with the number of columns that carry real spread, a scan's with n."""
    if A.shape[1] > frame.MAX_COLUMNS:
        return False
    spread = np.sqrt(np.einsum("ij,ij->j", A, A))
    return bool(np.log(len(A) / 75) * (spread @ spread) > np.log(4) * spread.sum() ** 2)


def _multiscale(rows: Cloud, columns: Cloud, best: BestColumns) -> Solution:
    n = len(columns.points)
    if max(len(rows.points), n) <= _COARSEST:
        return _refine(rows, columns, best, np.arange(len(rows.labels)), np.zeros(n))
    coarse_rows = _coarser(rows)
    guess, row_duals, _ = _multiscale(coarse_rows, _coarser(columns), best)
    k = min(_SMOOTHING, len(row_duals))
    _, values = best(columns.points, coarse_rows.points, row_duals, k, np.full(n, np.inf))
    return _refine(rows, columns, best, guess, values.mean(axis=1))


def _refine(
    rows: Cloud,
    columns: Cloud,
    best: BestColumns,
    guess: Pairing,
    duals: Floats,
    budget: float = np.inf,
    first: tuple[Pairing, Floats] | None = None,
) -> Solution:
    """Add each row's best edges and solve, until no row has a better edge outside the graph.

    `first` is what `best` gives under the starting duals, if that is known already.
    """
    A, B = rows.points, columns.points
    graph = Graph(A, B, np.bincount(rows.labels), np.bincount(columns.labels), budget)
    graph.add(rows.labels, columns.labels[guess])  # so that the graph holds a full pairing
    wanting, floors = np.arange(len(A)), np.empty(len(A))
    row_duals = None
    while len(wanting):
        found, values = first or best(A[wanting], B, duals, _EDGES, np.full(len(wanting), np.inf))
        floors[wanting], first = values[:, -1], None
        added = graph.add(np.repeat(wanting, found.shape[1]), found.ravel())
        if row_duals is not None:
            if not added:
                break
            if 20 * len(wanting) > len(A):  # far off still: let the columns choose too
                found, _ = best(B, A, row_duals, _SMOOTHING, np.full(len(B), np.inf))
                graph.add(found.ravel(), np.repeat(np.arange(len(B)), _SMOOTHING))
        slack = _ROUNDING * np.abs(duals).max()
        row_duals = graph.optimise(duals, slack)
        limits = row_duals - slack - _ROUNDING * np.abs(row_duals)
        # Column duals only fall, so edges that were above a row's floor still are.
        doubtful = np.flatnonzero(limits > floors)
        wanting = doubtful[best(A[doubtful], B, duals, 1, limits[doubtful])[0][:, 0] >= 0]
    assert row_duals is not None
    pairing = np.empty_like(guess)
    pairing[_order(rows.labels)[_order(graph.shipments())]] = _order(columns.labels)
    return Solution(pairing, row_duals, duals)


def _order(labels: Pairing) -> Pairing:
    return np.argsort(labels, kind="stable")


def distinct(points: Floats) -> Cloud:
    weights = np.sqrt(np.arange(2, points.shape[1] + 2))
    probe = np.sort(np.einsum("ij,j->i", points, weights))  # far cheaper than comparing rows
    if (probe[1:] != probe[:-1]).all():
        return Cloud(points, np.arange(len(points)))
    points, labels = np.unique(points, axis=0, return_inverse=True)
    return Cloud(points, labels.ravel())


def _in_kd_order(cloud: Cloud) -> Cloud:
    order = tree.kd_order(cloud.points)
    return Cloud(cloud.points[order], np.argsort(order)[cloud.labels])


def _coarser(cloud: Cloud) -> Cloud:
    """The centroids of successive groups, which kd order makes compact."""
    if len(cloud.points) <= _COARSEST:
        return cloud
    mass, firsts = np.bincount(cloud.labels), np.arange(0, len(cloud.points), _GROUP)
    totals = np.add.reduceat(cloud.points * mass[:, None], firsts)
    return Cloud(totals / np.add.reduceat(mass, firsts)[:, None], cloud.labels // _GROUP)
