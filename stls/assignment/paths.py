"""Dijkstra's search for augmenting paths, on the edges of a `Graph`."""

import numpy as np
from numpy.typing import NDArray

from ..checks import Floats, Pairing
from ..jit import kernel, prefetch

Indices = NDArray[np.uint32]

# Unsigned indices spare numba its test for negative ones.
_NONE = np.uint32(2**32 - 1)


@kernel
def augment(
    starts: Indices,
    columns: Indices,
    costs: Floats,
    flow: NDArray[np.int32],
    supply: NDArray[np.int32],
    demand: NDArray[np.int32],
    duals: Floats,
    waiting: Pairing,
    tie: float,
    allowed: int,
) -> tuple[int, int]:
    """Ship the supply of waiting rows, up to the work allowed. Returns the rows done and the work.

    Earlier searches leave most edges on the way tight, within `tie`. Those bypass the heap.
    """
    m, n = len(supply), len(demand)
    # Each column keeps a linked list of the edges that carry flow into it.
    rows, following = np.empty_like(columns), np.empty_like(columns)
    inflow = np.full(n, _NONE)
    for row in range(m):
        for e in range(starts[row], starts[row + 1]):
            rows[e] = row
            if flow[e]:
                following[e], inflow[columns[e]] = inflow[columns[e]], e
    distance, touched, ties = np.full(n, np.inf), np.empty(n + 1, np.uint32), np.empty(n, np.uint32)
    into_column, into_row = np.empty(n, np.uint32), np.empty(m, np.uint32)
    visited = np.zeros(m, np.uint32)
    keys, heap = np.empty(len(columns) + 2), np.empty(len(columns) + 2, np.uint32)
    done = work = search = 0
    while done < len(waiting) and work <= allowed:
        root = np.uint32(waiting[done])
        if supply[root] == 0:
            done += 1
            continue
        search += 1
        base = np.inf
        for e in range(starts[root], starts[root + 1]):
            base = min(base, costs[e] - duals[columns[e]])
        i, base, back, end = root, -base, _NONE, _NONE
        size, count, tied, untied, length, shortest = 0, 0, 0, 0, 0.0, np.inf
        while True:
            if visited[i] != search:
                visited[i], into_row[i] = search, back
                work += starts[i + 1] - starts[i]
                for e in range(starts[i], starts[i + 1]):
                    j = columns[e]
                    key = base + (costs[e] - duals[j])
                    key = key if key > length + tie else length
                    if key < min(distance[j], shortest):
                        into_column[j] = e
                        if demand[j]:
                            end, shortest = j, key
                            continue
                        touched[count] = j
                        count += distance[j] == np.inf
                        distance[j], ahead = key, inflow[j]
                        # At large n, waiting for the next row's edges is most of the time.
                        prefetch(rows, ahead)
                        prefetch(following, ahead)
                        prefetch(columns, ahead)
                        prefetch(costs, ahead)
                        prefetch(costs, ahead + 8)
                        if key == length:
                            ties[tied], tied = j, tied + 1
                        else:
                            size += 1
                            _push(keys, heap, size, key, j)
            if shortest == length:
                break
            back = following[back] if back != _NONE else _NONE
            if back == _NONE and untied < tied:
                back, untied = inflow[ties[untied]], untied + 1
            while back == _NONE and size and keys[1] < shortest:
                key, j = keys[1], heap[1]
                _pop(keys, heap, size)
                size -= 1
                if key == distance[j]:
                    length, back = key, inflow[j]
            if back == _NONE:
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
