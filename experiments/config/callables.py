"""A Python callable as plain data, which a worker or a later run can call and a store can key."""

import dis
import inspect
import pickle
import sys
from base64 import b64encode
from collections.abc import Callable, Iterator
from hashlib import sha256
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle

from stls.errors import InputError


def spec(function: Callable[..., Any], who: str) -> dict[str, Any]:
    """By name if a worker can import it. Otherwise by value, with the modules that it uses."""
    if _importable(function):
        return {"function": f"{function.__module__}:{function.__qualname__}"}
    try:
        pickled, digest = cloudpickle.dumps(function), _Digest()
        digest.dump(function)
    except (pickle.PicklingError, TypeError, AttributeError, ValueError) as error:
        remedy = "make that object inside the function, or move the function to a module"
        raise InputError(f"{who} cannot be sent to a worker ({error}): {remedy}") from None
    return {
        "function": getattr(function, "__name__", type(function).__name__),
        "digest": digest.hash.hexdigest()[:16],
        "modules": sorted(digest.modules),
        "pickle": b64encode(pickled).decode(),
    }


def _importable(thing: Any) -> bool:
    module = sys.modules.get(getattr(thing, "__module__", None) or "")
    named = getattr(module, getattr(thing, "__qualname__", ""), None)
    return (
        named is thing and thing.__module__ != "__main__" and bool(getattr(module, "__spec__", 0))
    )


class _Digest(pickle.Pickler):
    """A hash of code and all that it refers to. A pickle would change with its line numbers."""

    def __init__(self) -> None:
        self.hash, self.modules, self._seen = sha256(), set[str](), list[Any]()
        super().__init__(SimpleNamespace(write=self.hash.update), protocol=4)
        self.fast = True  # no memo, which depends on what objects happen to be shared

    def persistent_id(self, thing: Any) -> Any:
        if isinstance(thing, ModuleType):
            self.modules.add(thing.__name__)
            return [thing.__name__]
        if isinstance(thing, set | frozenset):
            return sorted(thing, key=repr)
        if isinstance(thing, CodeType):
            return [thing.co_code, thing.co_consts, thing.co_names, thing.co_varnames]
        if isinstance(thing, property):
            return [thing.fget]
        if not (callable(thing) and hasattr(thing, "__qualname__")) or inspect.ismethod(thing):
            return None
        if _importable(thing):
            self.modules.add(thing.__module__)
            return [thing.__module__, thing.__qualname__]
        if any(thing is other for other in self._seen):
            return [thing.__qualname__]
        self._seen.append(thing)
        return _parts(thing)


def _parts(thing: Any) -> list[Any] | None:
    if isinstance(thing, FunctionType):
        used = sorted(set(_names(thing.__code__, "LOAD_GLOBAL")) & thing.__globals__.keys())
        imported = [sys.modules.get(name, name) for name in _names(thing.__code__, "IMPORT_NAME")]
        cells = [cell.cell_contents for cell in thing.__closure__ or ()]
        given = thing.__defaults__, thing.__kwdefaults__
        return [thing.__code__, given, cells, imported, [thing.__globals__[name] for name in used]]
    if isinstance(thing, type):
        own = {k: v for k, v in vars(thing).items() if inspect.isroutine(v) or k[0] != "_"}
        # Annotations are compiled to a function that holds the class's line number.
        own.pop("__annotate_func__", None)
        return [
            thing.__bases__,
            {k: v for k, v in own.items() if not inspect.ismemberdescriptor(v)},
        ]
    return [thing.__wrapped__] if hasattr(thing, "__wrapped__") else None  # as numba's are


def _names(code: CodeType, operation: str) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == operation)
    for constant in code.co_consts:
        yield from _names(constant, operation) if isinstance(constant, CodeType) else ()
