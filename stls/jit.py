"""The one way kernels are compiled."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile with numba, caching on disk where some folder is writable.

    numba's cache misses edits to a kernel in another file, so kernels call only their own file's.
    """
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:
        return numba.njit(function, **options)


def reordering_kernel(function: Callable[..., Any]) -> Any:
    """A kernel whose sums may be taken in any order, so that they vectorise."""
    return kernel(function, fastmath={"reassoc", "contract"})
