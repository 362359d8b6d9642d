"""What a user may choose about a figure."""

from dataclasses import dataclass
from numbers import Real

from stls.errors import InputError, require

_RANGES = {"width": (2, 50, " inches"), "dpi": (30, 2400, "")}


@dataclass(frozen=True)
class Options:
    width: float | None
    dpi: float
    title: str | bool | None
    xscale: str | None
    yscale: str | None
    xlabel: str | None
    ylabel: str | None
    math: bool

    def __post_init__(self) -> None:
        for name, (least, most, unit) in _RANGES.items():
            value = getattr(self, name)
            if name == "width" and value is None:
                continue
            if not (isinstance(value, Real) and least <= float(value) <= most):
                raise InputError(f"{name} must be from {least} to {most}{unit}, not {value!r}")
        for name in ("xscale", "yscale"):
            if getattr(self, name) is not None:
                require(getattr(self, name), ["linear", "log"], name)
        for name, kinds in {"title": str | bool, "xlabel": str, "ylabel": str}.items():
            if not isinstance(getattr(self, name), kinds | None):
                raise InputError(f"{name} must be text, not {getattr(self, name)!r}")
