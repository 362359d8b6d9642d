"""Each row's two least reduced costs in the plane, without their columns.

Neighbouring rows go down the tree together, as packets of rays do in ray tracing. Every inner loop
then runs over the packet with no branch, which is several times faster than `tree.best_columns`.
"""

import numpy as np

from ..checks import Floats
from ..jit import fused_kernel
from .tree import LEAF, build

_PACKET = 32  # fewer rows would not fill an unrolled vector loop


@fused_kernel
def least_two(A: Floats, B: Floats, duals: Floats) -> Floats:
    """The two least of `|A[i] - B[j]|^2 - duals[j]`, as 2 x n. Both sets should be in kd order."""
    nodes, least = build(B, duals), np.empty((2, len(A)))
    leaves, stack = len(nodes) // 2, np.empty(64, np.int64)
    xs, ys = np.empty(_PACKET), np.empty(_PACKET)
    first, second = np.empty(_PACKET), np.empty(_PACKET)
    for start in range(0, len(A), _PACKET):
        size = min(_PACKET, len(A) - start)
        for t in range(_PACKET):
            xs[t], ys[t] = A[start + t % size, 0], A[start + t % size, 1]
            first[t], second[t] = np.inf, np.inf
        stack[0], top = 1, 1
        while top:
            top -= 1
            index, hopeful = stack[top], 0
            node = _unpacked(nodes, index)
            for t in range(len(xs)):
                hopeful += _bound(xs[t], ys[t], node) < second[t]
            if index > 1 and not hopeful:
                continue
            if index < leaves:
                left = _bound(xs[0], ys[0], _unpacked(nodes, 2 * index))
                right = _bound(xs[0], ys[0], _unpacked(nodes, 2 * index + 1))
                stack[top], stack[top + 1] = 2 * index + (left <= right), 2 * index + (left > right)
                top += 2
                continue
            for j in range((index - leaves) * LEAF, min((index - leaves + 1) * LEAF, len(B))):
                x, y, dual = B[j, 0], B[j, 1], duals[j]
                for t in range(len(xs)):
                    value = (xs[t] - x) ** 2 + (ys[t] - y) ** 2 - dual
                    second[t] = min(second[t], max(first[t], value))
                    first[t] = min(first[t], value)
        for t in range(size):
            least[0, start + t], least[1, start + t] = first[t], second[t]
    return least


@fused_kernel
def _unpacked(nodes: Floats, index: int) -> tuple[float, ...]:
    node = nodes[index]
    return node[0], node[1], node[2], node[3], node[4], node[5], node[6]


@fused_kernel
def _bound(x: float, y: float, node: tuple[float, ...]) -> float:
    centre_x, centre_y, half_x, half_y, slope_x, slope_y, height = node
    x, y = x - centre_x, y - centre_y
    u, v = min(max(x + slope_x / 2, -half_x), half_x), min(max(y + slope_y / 2, -half_y), half_y)
    return (x - u) ** 2 - slope_x * u + (y - v) ** 2 - slope_y * v - height
