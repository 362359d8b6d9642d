"""Each row's best columns in few dimensions, from a kd-tree that knows the duals.

The tree is implicit: after `kd_order`, every aligned run of 2^k points is a node. A node holds a
box, and a plane that lies above the duals of its points, which bounds their reduced costs.
"""

import numpy as np

from ..checks import Floats, Pairing
from ..jit import kernel

LEAF = 16
# Rows per kernel call; between calls Python can act on Ctrl-C.
_BATCH = 4096


def best_columns(
    A: Floats, B: Floats, duals: Floats, k: int, limits: Floats
) -> tuple[Pairing, Floats]:
    """For each row i, the k least values of `|A[i] - B[j]|^2 - duals[j]` below `limits[i]`.

    Returns their columns and the values, rising; unused places hold -1 and the limit.
    B should be in kd order, or the search is slow.
    """
    columns, values = np.full((len(A), k), -1), np.repeat(limits[:, None], k, axis=1)
    if len(A) == 0:
        return columns, values
    nodes = build(B, duals)
    for start in range(0, len(A), _BATCH):
        rows = slice(start, start + _BATCH)
        _search(nodes, A[rows], B, duals, columns[rows], values[rows])
    return columns, values


@kernel
def kd_order(points: Floats) -> Pairing:
    """An order in which each aligned run of 2^k points is compact."""
    n, p = points.shape
    order, keys = np.arange(n), np.empty(n)
    half = 1 << int(np.log2(n))
    while half > 1:
        for start in range(0, n - half, 2 * half):
            stop = min(start + 2 * half, n)
            axis, widest = 0, -1.0
            for d in range(p):
                total, squares, origin = 0.0, 0.0, points[order[start], d]
                for t in range(start, stop):
                    x = points[order[t], d] - origin
                    total, squares = total + x, squares + x * x
                if squares - total**2 / (stop - start) > widest:
                    axis, widest = d, squares - total**2 / (stop - start)
            for t in range(start, stop):
                keys[t] = points[order[t], axis]
            _partition(keys, order, start, stop - 1, start + half)
        half //= 2
    return order


@kernel
def _partition(keys: Floats, order: Pairing, left: int, right: int, middle: int) -> None:
    while left < right:
        pivot, i, j = keys[middle], left, right
        while i <= j:
            while keys[i] < pivot:
                i += 1
            while keys[j] > pivot:
                j -= 1
            if i <= j:
                keys[i], keys[j], order[i], order[j] = keys[j], keys[i], order[j], order[i]
                i, j = i + 1, j - 1
        if j < middle:
            left = i
        if middle < i:
            right = j


@kernel
def build(B: Floats, duals: Floats) -> Floats:
    """Nodes in heap order, each as: centre, half-widths, the plane's slope, its height."""
    n, p = B.shape
    leaves = 1
    while leaves * LEAF < n:
        leaves *= 2
    nodes = np.zeros((2 * leaves, 3 * p + 1))
    nodes[:, 3 * p] = -np.inf
    mean, system = np.empty(p), np.empty((p, p + 1))
    for index in range(2, 2 * leaves):
        first = 1 << int(np.log2(index))
        size = leaves * LEAF // first
        start = (index - first) * size
        stop, node = min(start + size, n), nodes[index]
        if start >= n:
            continue
        for d in range(p):
            low, high, total = np.inf, -np.inf, 0.0
            for j in range(start, stop):
                low, high, total = min(low, B[j, d]), max(high, B[j, d]), total + B[j, d]
            node[d] = (low + high) / 2
            node[p + d], mean[d] = max(high - node[d], node[d] - low), total / (stop - start)
        # Least squares on a sample: any slope is valid, and a good one prunes more.
        system[:] = 0
        for j in range(start, stop, 1 + size // 128):
            for d in range(p):
                for e in range(p):
                    system[d, e] += (B[j, d] - B[start, d]) * (B[j, e] - B[start, e])
                system[d, p] += (B[j, d] - B[start, d]) * (duals[j] - duals[start])
        for d in range(p):
            system[d, d] = system[d, d] * 1.0001 + 1e-300
        for d in range(p):
            for e in range(p):
                factor = system[e, d] / system[d, d] if e != d else 0.0
                for t in range(d, p + 1):
                    system[e, t] -= factor * system[d, t]
        for d in range(p):
            node[2 * p + d] = system[d, p] / system[d, d]
        for j in range(start, stop):
            height = duals[j]
            for d in range(p):
                height -= node[2 * p + d] * (B[j, d] - node[d])
            node[3 * p] = max(node[3 * p], height)
    return nodes


@kernel
def _search(
    nodes: Floats, A: Floats, B: Floats, duals: Floats, columns: Pairing, values: Floats
) -> None:
    (n, p), last, leaves = B.shape, columns.shape[1] - 1, len(nodes) // 2
    stack, bounds = np.empty(64, np.int64), np.empty(64)
    for i in range(len(A)):
        worst, found = values[i, last], 0
        stack[0], bounds[0], top = 1, -np.inf, 1
        while top:
            top -= 1
            index = stack[top]
            if bounds[top] >= worst:
                continue
            if index >= leaves:
                start = (index - leaves) * LEAF
                for j in range(start, min(start + LEAF, n)):
                    value = 0.0
                    for d in range(p):
                        value += (A[i, d] - B[j, d]) ** 2
                    value -= duals[j]
                    if value < worst:
                        t = min(found, last)
                        while t and values[i, t - 1] > value:
                            values[i, t], columns[i, t] = values[i, t - 1], columns[i, t - 1]
                            t -= 1
                        values[i, t], columns[i, t] = value, j
                        worst, found = values[i, last], found + 1
                continue
            for child in range(2):
                node = 2 * index + child
                bound = -nodes[node, 3 * p]
                for d in range(p):
                    y, slope = A[i, d] - nodes[node, d], nodes[node, 2 * p + d]
                    x = min(max(y + slope / 2, -nodes[node, p + d]), nodes[node, p + d])
                    bound += (y - x) ** 2 - slope * x
                bounds[top + child] = bound
            left, right = bounds[top], bounds[top + 1]
            stack[top], stack[top + 1] = 2 * index + (left <= right), 2 * index + (left > right)
            bounds[top], bounds[top + 1] = max(left, right), min(left, right)
            top += 2
