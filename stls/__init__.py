"""Shuffled total least squares: Y1 = X + E1 and Y2 = X[truth] @ R + E2, truth and R unknown."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import *  # noqa: F403
else:
    # Loaded on first use, so that `stls --help` waits for neither numpy nor numba.
    def __getattr__(name: str) -> Any:
        if name == "experiments":
            return import_module(".experiments", __name__)
        if name != "conf":
            api = import_module(".api", __name__)
            if name == "__all__" or name in api.__all__:
                return getattr(api, name)
        raise AttributeError(f"module 'stls' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __getattr__("__all__")
