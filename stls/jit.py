"""The one way kernels are compiled."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.cgutils import int32_t, voidptr_t
from numba.extending import intrinsic, is_jitted


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile with numba, caching on disk where that is possible.

    Each layout of an array compiles anew, so pass only writable arrays in C order. To call a
    kernel of another file, import it by name: the cache then follows that file too.
    """
    compiled: Any = numba.njit(function, nogil=True, error_model="numpy", **options)
    with suppress(RuntimeError, OSError):  # no folder is writable, or there is no source file
        compiled._cache = _Cache(function)
    return compiled


class _Cache(FunctionCache):
    """numba's own cache misses edits to a callee in another file, and fails on a full disk."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # In the name, because numba updates an index even when it fails to replace the old code.
        name = f"{self._impl.filename_base}-{_digest(function.__module__)}"
        self._cache_file = IndexDataCacheFile(self.cache_path, name, None)

    def _guard_against_spurious_io_errors(self) -> Any:
        return suppress(OSError)


@cache
def _digest(module: str) -> str:
    """Of this file, a module's source, and that of the modules whose kernels it imports."""
    names = vars(sys.modules[module])
    callees = {each.py_func.__module__ for each in names.values() if is_jitted(each)} - {module}
    source = b"".join(Path(file).read_bytes() for file in (__file__, names["__file__"]))
    return sha256(source + "".join(map(_digest, sorted(callees))).encode()).hexdigest()[:12]


def fused_kernel(function: Callable[..., Any]) -> Any:
    """A kernel that may fuse a product with a sum, but keeps their order."""
    return kernel(function, fastmath={"contract"})


def reordering_kernel(function: Callable[..., Any]) -> Any:
    """A kernel whose sums may be taken in any order, so that they vectorise."""
    return kernel(function, fastmath={"reassoc", "contract"})


def inlined_kernel(function: Callable[..., Any]) -> Any:
    """A kernel that is compiled into each caller, and so sees the caller's constants."""
    return kernel(function, inline="always")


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
