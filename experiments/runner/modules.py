"""Carry the user's modules to a worker as source, which it imports itself.

A pickled module loses its locks, open files and side effects. A name alone needs a shared disk,
and would find a file that was edited after the sweep began.
"""

import sys
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple


class Module(NamedTuple):
    """`file` is None for a folder with no `__init__.py`."""

    name: str
    file: str | None
    source: bytes


class _Finder:
    def __init__(self) -> None:
        self.modules: dict[str, Module] = {}

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self.modules:
            return None
        _, file, source = self.modules[name]
        if file is None:
            return ModuleSpec(name, None, is_package=True)
        return spec_from_file_location(name, _holding(Path(file), source))


_finder = _Finder()


def install(modules: list[Module]) -> None:
    """Have `import` give these modules, in place of any that an earlier sweep installed."""
    wanted = {module.name: module for module in modules}
    if wanted != _finder.modules:
        for name in _finder.modules:
            sys.modules.pop(name, None)
        _finder.modules = wanted
        sys.meta_path[:] = [_finder, *(other for other in sys.meta_path if other is not _finder)]


def _holding(file: Path, source: bytes) -> Path:
    """The user's own file if it is here and unchanged, for it may read others beside it."""
    with suppress(OSError):
        if file.read_bytes() == source:
            return file
    copy = Path(mkdtemp(dir=_scratch().name), file.name)
    copy.write_bytes(source)
    return copy


_scratch = cache(TemporaryDirectory)
