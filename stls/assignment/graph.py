"""Optimal transport on a growing set of candidate edges, by shortest augmenting paths.

Rows have a supply and columns a demand, so that a repeated point is a single node.
"""

import numpy as np
from numpy.typing import NDArray

from ..checks import Floats, Pairing
from ..jit import kernel, reordering_kernel

Indices = NDArray[np.int32]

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
        self.starts = np.zeros(len(A) + 1, np.int64)
        self.columns, self.flow = np.zeros((2, 0), np.int32)
        self.costs = np.zeros(0)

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
            done, work = _augment(*edges, self.supply, self.demand, duals, waiting, allowed)
            waiting, self.budget = waiting[done:], self.budget - work
        return _row_duals(*edges[:3], duals)

    def shipments(self) -> Pairing:
        """The column that receives each unit of supply, in row order."""
        return np.repeat(self.columns, self.flow).astype(np.int64)


@reordering_kernel
def _merge(
    starts: Pairing,
    columns: Indices,
    costs: Floats,
    flow: Indices,
    new_rows: Pairing,
    new_columns: Pairing,
    A: Floats,
    B: Floats,
) -> tuple[Pairing, Indices, Floats, Indices]:
    first, following = np.full(len(A), -1, np.int32), np.empty(len(new_rows), np.int32)
    for t in range(len(new_rows) - 1, -1, -1):
        if new_rows[t] >= 0 and new_columns[t] >= 0:
            following[t], first[new_rows[t]] = first[new_rows[t]], t
    room = len(columns) + len(new_rows)
    out_starts, out_costs = np.zeros_like(starts), np.empty(room)
    out_columns, out_flow = np.empty(room, np.int32), np.zeros(room, np.int32)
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
def _row_duals(starts: Pairing, columns: Indices, costs: Floats, duals: Floats) -> Floats:
    least = np.full(len(starts) - 1, np.inf)
    for i in range(len(least)):
        for e in range(starts[i], starts[i + 1]):
            least[i] = min(least[i], costs[e] - duals[columns[e]])
    return least


@kernel
def _release(
    starts: Pairing,
    columns: Indices,
    costs: Floats,
    flow: Indices,
    supply: Indices,
    demand: Indices,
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


@kernel
def _augment(
    starts: Pairing,
    columns: Indices,
    costs: Floats,
    flow: Indices,
    supply: Indices,
    demand: Indices,
    duals: Floats,
    waiting: Pairing,
    allowed: int,
) -> tuple[int, int]:
    """Ship the supply of waiting rows until the work allowed is done. Returns rows done and work."""
    m, n = len(supply), len(demand)
    # Each column keeps a linked list of the edges that carry flow into it.
    rows, following = np.empty_like(columns), np.empty_like(columns)
    inflow = np.full(n, -1, np.int32)
    for i in range(m):
        for e in range(starts[i], starts[i + 1]):
            rows[e] = i
            if flow[e]:
                following[e], inflow[columns[e]] = inflow[columns[e]], e
    distance, reached = np.full(n, np.inf), np.empty(n)
    into_column, into_row = np.empty(n, np.int32), np.empty(m, np.int32)
    touched, visited = np.empty(n, np.int32), np.full(m, -1, np.int32)
    keys, heap = np.empty(len(columns) + 2), np.empty(len(columns) + 2, np.int32)
    done = work = search = 0
    while done < len(waiting) and work <= allowed:
        root = waiting[done]
        if supply[root] == 0:
            done += 1
            continue
        search += 1
        base = np.inf
        for e in range(starts[root], starts[root + 1]):
            base = min(base, costs[e] - duals[columns[e]])
        i, base, back = root, -base, -1
        size, count, length, end, shortest = 0, 0, 0.0, -1, np.inf
        while True:
            if visited[i] != search:
                visited[i], into_row[i] = search, back
                work += starts[i + 1] - starts[i]
                for e in range(starts[i], starts[i + 1]):
                    j = columns[e]
                    key = max(base + (costs[e] - duals[j]), length)
                    if key < min(distance[j], shortest):
                        into_column[j] = e
                        if demand[j]:
                            end, shortest = j, key
                            continue
                        if distance[j] == np.inf:
                            touched[count], count = j, count + 1
                        distance[j], size = key, size + 1
                        _push(keys, heap, size, key, j)
            back = following[back] if back >= 0 else -1
            while back < 0 and size and keys[1] < shortest:
                key, j = keys[1], heap[1]
                _pop(keys, heap, size)
                size -= 1
                if key == distance[j]:
                    length, back = key, inflow[j]
            if back < 0:
                break
            i, base = rows[back], length - (costs[back] - duals[columns[back]])
        for j in touched[:count]:
            duals[j] -= max(shortest - distance[j], 0.0)
            distance[j] = np.inf
        amount, i = min(supply[root], demand[end]), rows[into_column[end]]
        while i != root:
            amount = min(amount, flow[into_row[i]])
            i = rows[into_column[columns[into_row[i]]]]
        supply[root] -= amount
        demand[end] -= amount
        j = end
        while True:
            e = into_column[j]
            if flow[e] == 0:
                following[e], inflow[j] = inflow[j], e
            flow[e] += amount
            if rows[e] == root:
                break
            back = into_row[rows[e]]
            j = columns[back]
            flow[back] -= amount
            if flow[back] == 0:
                _unlink(inflow, following, j, back)
    return done, work


@kernel
def _unlink(inflow: Indices, following: Indices, j: int, edge: int) -> None:
    e = inflow[j]
    if e == edge:
        inflow[j] = following[edge]
        return
    while following[e] != edge:
        e = following[e]
    following[e] = following[edge]


@kernel
def _push(keys: Floats, heap: Indices, size: int, key: float, j: int) -> None:
    """Add to a binary heap, rooted at 1, that will then hold `size` entries."""
    while size > 1 and keys[size >> 1] > key:
        keys[size], heap[size] = keys[size >> 1], heap[size >> 1]
        size >>= 1
    keys[size], heap[size] = key, j


@kernel
def _pop(keys: Floats, heap: Indices, size: int) -> None:
    key, j, place = keys[size], heap[size], 1
    keys[size] = np.inf
    while 2 * place < size:
        child = 2 * place + (keys[2 * place + 1] < keys[2 * place])
        if keys[child] >= key:
            break
        keys[place], heap[place], place = keys[child], heap[child], child
    keys[place], heap[place] = key, j
