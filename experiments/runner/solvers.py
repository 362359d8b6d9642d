"""Import the solvers that a config names, the user's own among them."""

import inspect
import re
import sys
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from stls.errors import InputError

from .trial import Solver


def load(name: str, spec: dict[str, Any]) -> Solver:
    if "folder" in spec:
        folder = Path(spec["folder"])
        places = dict.fromkeys(map(str, (folder, folder.parent, Path.cwd())))
        sys.path += [place for place in places if place not in sys.path]
    _check_style(name, spec)
    options = spec.get("options", {})
    try:
        function = resolve_name(spec["function"])
        signature = inspect.signature(function)
        takes = [key for key in ("start", "seed") if key in signature.parameters.keys() - options]
        takes += ["R"] * bool(spec.get("true_map"))
        signature.bind("Y1", "Y2", **dict.fromkeys(takes), **options)
    except Exception as error:  # importing runs the user's code, which may raise anything
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f"solver {name!r} cannot use {spec['function']}: {cause}") from None
    return Solver(name, spec["function"], options, tuple(takes))


def roots(solver: Solver) -> list[str]:
    """The modules where a solver's code begins."""
    named = solver.function.replace(":", ".").rpartition(".")[0]
    modules = {named, getattr(resolve_name(solver.function), "__module__", None) or named}
    return sorted(modules - {"stls"})  # which would stand for every shipped solver


def _check_style(name: str, spec: dict[str, Any]) -> None:
    """Now, rather than when the sweep is done. A hex colour needs no slow import of matplotlib."""
    colour, marker = str(spec.get("colour", "#000000")), spec.get("marker", "o")
    if re.fullmatch("#[0-9A-Fa-f]{6}", colour) and marker in tuple("osv^<>DdPpXxh*+8"):
        return
    from matplotlib.lines import Line2D

    try:
        Line2D([], [], color=spec.get("colour"), marker=spec.get("marker"))
    except ValueError:
        raise InputError(f"solver {name!r} has a colour or marker that matplotlib lacks") from None
