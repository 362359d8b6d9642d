"""The one way kernels are compiled."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core.cgutils import int32_t, voidptr_t
from numba.extending import intrinsic


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile with numba, caching on disk where some folder is writable.

    numba's cache misses edits to a kernel in another file, so kernels call only their own file's.
    """
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:
        return numba.njit(function, **options)


def fused_kernel(function: Callable[..., Any]) -> Any:
    """A kernel that may fuse a product with a sum, but keeps their order."""
    return kernel(function, fastmath={"contract"})


def reordering_kernel(function: Callable[..., Any]) -> Any:
    """A kernel whose sums may be taken in any order, so that they vectorise."""
    return kernel(function, fastmath={"reassoc", "contract"})


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """`prefetch(array, index)` in a kernel starts to load an element. It never faults."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [voidptr_t, int32_t, int32_t, int32_t])
        instruction = builder.module.declare_intrinsic("llvm.prefetch", [voidptr_t], kind)
        builder.call(instruction, [address, int32_t(0), int32_t(3), int32_t(1)])  # read, keep, data

    return numba.void(array, numba.intp), emit


prefetch: Any = intrinsic(_prefetch)
