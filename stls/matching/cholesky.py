"""One factorisation for EM's small matrices, where numpy's overhead would be most of a step."""

import numpy as np

from ..checks import Floats
from ..jit import reordering_kernel


@reordering_kernel
def whitener(S: Floats) -> tuple[Floats, float]:
    """The upper triangular W with `W' S W = I`, and the log determinant of S."""
    n = len(S)
    root, W, log_determinant = np.zeros((n, n)), np.zeros((n, n)), 0.0
    for i in range(n):
        for j in range(i + 1):
            rest = S[i, j]
            for k in range(j):
                rest -= root[i, k] * root[j, k]
            # Rounding can take the pivot of a nearly singular matrix below zero.
            root[i, j] = rest / root[j, j] if j < i else np.sqrt(max(rest, 1e-15 * S[i, i]))
        log_determinant += 2 * np.log(root[i, i])
        for j in range(i + 1):
            rest = 1.0 if j == i else 0.0
            own, other = root[i, j:i], W[j, j:i]
            for k in range(i - j):
                rest -= own[k] * other[k]
            W[j, i] = rest / root[i, i]
    return W, log_determinant
