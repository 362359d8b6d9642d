"""An exponential for kernels. numba's own does not vectorise."""

from math import factorial

import numpy as np

from ..checks import Floats
from ..jit import fused_kernel

# Results underflow gradually, as numpy's do. This keeps their powers of 2 in range meanwhile.
_HEADROOM = 2.0**100
# Adding this rounds to a whole number k, and leaves the exponent of 2^k _HEADROOM in the low bits.
_ROUNDER = 1.5 * 2.0**52 + 1023 + 100
_TAYLOR = np.array([1 / factorial(k) for k in range(13)])


@fused_kernel
def exponentiate(values: Floats, rate: float) -> None:
    """exp(rate * value) in place, to double precision, for results up to 1e270."""
    for j in range(len(values)):
        x = rate * values[j]
        rounded = x * (1 / np.log(2)) + _ROUNDER
        rest = x - (rounded - _ROUNDER) * np.log(2)
        even, odd = _TAYLOR[12], _TAYLOR[11]  # two short chains of products outrun one long one
        for k in range(10, 0, -2):
            even, odd = even * rest**2 + _TAYLOR[k], odd * rest**2 + _TAYLOR[k - 1]
        series = even * rest**2 + (odd * rest + 1)
        power = np.int64(np.float64(rounded).view(np.int64) << 52).view(np.float64)
        values[j] = (series * power if x > -746 else 0.0) * (1 / _HEADROOM)
