"""Optimal transport on a growing set of candidate edges, by shortest augmenting paths.

Rows have a supply and columns a demand, so that a repeated point is a single node.
"""

import numpy as np
from numpy.typing import NDArray

from ..checks import Floats, Pairing
from ..jit import kernel, reordering_kernel
from .paths import Indices, augment

Amounts = NDArray[np.int32]

# Edges relaxed per kernel call; between calls Python can act on Ctrl-C.
_BATCH = 2**23


class OverBudget(Exception):
    """The searches relaxed more edges than they were allowed."""


class Graph:
    """Edges between the rows of A and of B, stored by row, with a flow along them."""

    def __init__(
        self, A: Floats, B: Floats, supply: Pairing, demand: Pairing, budget: float
    ) -> None:
        self.A, self.B, self.budget = A, B, budget
        self.supply, self.demand = supply.astype(np.int32), demand.astype(np.int32)
        self.starts = np.zeros(len(A) + 1, np.uint32)
        self.columns, self.costs = np.zeros(0, np.uint32), np.zeros(0)
        self.flow = np.zeros(0, np.int32)

    def add(self, rows: Pairing, columns: Pairing) -> int:
        """Add edges, but for those with an end at -1. Returns how many were new."""
        before = len(self.columns)
        self.starts, self.columns, self.costs, self.flow = _merge(
            self.starts, self.columns, self.costs, self.flow, rows, columns, self.A, self.B
        )
        return len(self.columns) - before

    def optimise(self, duals: Floats, slack: float) -> Floats:
        """Make the flow optimal, lowering the column duals in place. Returns the row duals.

        The edges must be able to carry the whole supply. Flow stays on any edge that is within
        `slack` of its row's best.
        """
        edges = self.starts, self.columns, self.costs, self.flow
        _release(*edges, self.supply, self.demand, duals, _row_duals(*edges[:3], duals) + slack)
        # In kd order, the searches would sweep the surplus into one far corner.
        waiting = np.random.default_rng(0).permutation(np.flatnonzero(self.supply))
        while len(waiting):
            if self.budget <= 0:
                raise OverBudget
            allowed = int(min(self.budget, _BATCH))
            done, work = augment(
                *edges, self.supply, self.demand, duals, waiting, slack / 16, allowed
            )
            waiting, self.budget = waiting[done:], self.budget - work
        return _row_duals(*edges[:3], duals)

    def shipments(self) -> Pairing:
        """The column that receives each unit of supply, in row order."""
        return np.repeat(self.columns, self.flow).astype(np.int64)


@reordering_kernel
def _merge(
    starts: Indices,
    columns: Indices,
    costs: Floats,
    flow: Amounts,
    new_rows: Pairing,
    new_columns: Pairing,
    A: Floats,
    B: Floats,
) -> tuple[Indices, Indices, Floats, Amounts]:
    first, following = np.full(len(A), -1, np.int32), np.empty(len(new_rows), np.int32)
    for t in range(len(new_rows) - 1, -1, -1):
        if new_rows[t] >= 0 and new_columns[t] >= 0:
            following[t], first[new_rows[t]] = first[new_rows[t]], t
    room = len(columns) + len(new_rows)
    out_starts, out_costs = np.zeros_like(starts), np.empty(room)
    out_columns, out_flow = np.empty(room, np.uint32), np.zeros(room, np.int32)
    seen, size = np.full(len(B), -1, np.int32), 0
    for i in range(len(A)):
        for e in range(starts[i], starts[i + 1]):
            out_columns[size], out_costs[size], out_flow[size] = columns[e], costs[e], flow[e]
            seen[columns[e]], size = i, size + 1
        t = first[i]
        while t >= 0:
            j, t = new_columns[t], following[t]
            if seen[j] != i:
                cost = 0.0
                for d in range(A.shape[1]):
                    cost += (A[i, d] - B[j, d]) ** 2
                out_columns[size], out_costs[size] = j, cost
                seen[j], size = i, size + 1
        out_starts[i + 1] = size
    return out_starts, out_columns[:size], out_costs[:size], out_flow[:size]


@kernel
def _row_duals(starts: Indices, columns: Indices, costs: Floats, duals: Floats) -> Floats:
    least = np.full(len(starts) - 1, np.inf)
    for i in range(len(least)):
        for e in range(starts[i], starts[i + 1]):
            least[i] = min(least[i], costs[e] - duals[columns[e]])
    return least


@kernel
def _release(
    starts: Indices,
    columns: Indices,
    costs: Floats,
    flow: Amounts,
    supply: Amounts,
    demand: Amounts,
    duals: Floats,
    limits: Floats,
) -> None:
    """Empty the edges above their row's limit, and fill those below it as far as they go."""
    for i in range(len(supply)):
        for e in range(starts[i], starts[i + 1]):
            j = columns[e]
            if flow[e] or supply[i]:
                change = min(supply[i], demand[j]) if costs[e] - duals[j] <= limits[i] else -flow[e]
                flow[e] += change
                supply[i] -= change
                demand[j] -= change
