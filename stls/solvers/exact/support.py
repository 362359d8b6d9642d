"""Cuts: how far any pairing's cross-moment reaches in a direction D, the greatest `<D, M>`.

That is an assignment problem. By weak duality any duals at all bound it, so no cut relies on an
assignment being optimal. Most cuts need none: they borrow the duals of nearby directions.
"""

from typing import NamedTuple

import numpy as np

from ...assignment import MAX_DENSE_ROWS, solve_aligned
from ...assignment.packets import least_two
from ...assignment.tree import kd_order
from ...checks import Floats, Pairing
from .objective import ROUNDING

_LENDERS = 3
# Borrowed duals speed up a large assignment only if rows have moved by under this many gaps.
_NEAR = 6


class Cut(NamedTuple):
    """`<normal, M> <= height` for all pairings, but perhaps for the best, which is then given."""

    normal: Floats
    height: float
    pairing: Pairing | None


class Support:
    def __init__(self, Q1: Floats, Q2: Floats) -> None:
        self._order1, self._order2 = (kd_order(np.ascontiguousarray(Q)) for Q in (Q1, Q2))
        self._A, self._B = np.sqrt(len(Q1)) * Q2[self._order2], np.sqrt(len(Q1)) * Q1[self._order1]
        self._normals = np.zeros((1, 4))
        self._duals: list[Floats] = [np.zeros(len(Q1))]
        self._rng = np.random.default_rng(0)

    def cut(self, direction: Floats, enough: float) -> Cut:
        """The tightest cut along this direction, or any that keeps `<direction, M>` to `enough`."""
        U, s, Vt = np.linalg.svd(direction.reshape(2, 2) if direction.any() else np.eye(2))
        normal, target = (U * s @ Vt).ravel() / s.sum(), enough / s.sum()
        # Q1 is stretched but not rotated, so that its duals carry over.
        root = np.sqrt(s / s.sum())[:, None] * Vt
        A, B, pairing = self._A @ (U @ root), self._B @ (Vt.T @ root), None
        duals, near = self._borrowed(normal)
        (height, rows), gain = self._height(A, B, duals), np.inf
        borrowed = height <= target
        while height - gain < target < height:
            # Coordinate ascent, with each dual midway between its best and second-best partner's.
            duals, last = least_two(B, A, rows).mean(axis=0), height
            height, rows = self._height(A, B, duals)
            gain = last - height
        if height > target:
            found, duals = solve_aligned(A, B, duals if near else None)
            duals, pairing = duals - duals.mean(), np.empty_like(found)
            pairing[self._order2] = self._order1[found]
            height = min(self._height(A, B, duals)[0], self._runner_up(A, B, found))
        if not borrowed:
            self._normals = np.vstack([self._normals, normal])
            self._duals.append(duals)
        return Cut(normal, height, pairing)

    def _borrowed(self, normal: Floats) -> tuple[Floats, bool]:
        """Duals weighted by inverse squared distance, and whether an assignment should use them."""
        n, squares = len(self._A), np.sum((self._normals - normal) ** 2, axis=1) + 1e-30
        lenders = np.argsort(squares)[:_LENDERS]
        weights = 1 / squares[lenders]
        near = n <= MAX_DENSE_ROWS or n * squares.min() < _NEAR**2
        return weights / weights.sum() @ [self._duals[k] for k in lenders], bool(near)

    def _height(self, A: Floats, B: Floats, duals: Floats) -> tuple[float, Floats]:
        """The bound from these duals of B, and duals of A for the next ascent."""
        least, second = least_two(A, B, duals)
        cost = least.sum() + duals.sum() - 2.0**-50 * (np.abs(least).sum() + np.abs(duals).sum())
        return self._from_cost(cost), (least + second) / 2

    def _runner_up(self, A: Floats, B: Floats, best: Pairing) -> float:
        """If every row has its nearest, then any other pairing pays for a second nearest.

        This gives a proof under so little noise that rounding would swamp the usual one.
        """
        least, second = least_two(A, B, np.zeros(len(B)))
        step, own = np.min(second - least), np.sum((A - B[best]) ** 2)
        return self._from_cost(least.sum() + step) if own < least.sum() + step / 2 else np.inf

    def _from_cost(self, cost: float) -> float:
        # The margin varies, so that cuts through one point still meet four at a vertex.
        return 1 - cost / (2 * len(self._A)) + ROUNDING * self._rng.uniform(1, 2)
