"""The points of a sweep."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

from . import formulas

Config = dict[str, Any]

PAPER = "paper"
GROUPS = ("map", "noise", "cloud")
AXES = (
    "n",
    "p",
    "sigma",
    "snr",
    "corruption",
    "map.degrees",
    "map.condition",
    "noise.condition",
    "cloud.condition",
)


class Point(NamedTuple):
    """One setting of the model. A rotation has `map_degrees`; a general map has None."""

    n: int
    p: int
    sigma: float
    snr: float
    corruption: float
    map_degrees: float | None = None
    map_condition: float = 1.0
    noise_condition: float = 1.0
    cloud_condition: float = 1.0
    model: str = PAPER
    options: tuple[tuple[str, Any], ...] = ()  # by key, as in model.df or solver.cpd.max_steps

    def cells(self) -> dict[str, Any]:
        """Its settings by column."""
        fields = dict(zip(self._fields[:-1], self, strict=False))
        return fields | {column(key): value for key, value in self.options}


def column(axis: str) -> str:
    """An axis's column in the results table."""
    return axis.replace(".", "_")


def settings(config: Config) -> dict[str, list[Any] | str]:
    """The values or the formula of each key that can be an axis."""
    found = {}
    for axis in AXES:
        group, _, option = axis.rpartition(".")
        if (values := (config[group] if group else config).get(option)) is not None:
            found[axis] = values
    if (models := list(config.get("models", [PAPER]))) != [PAPER]:
        found["model"] = models
    return found | config.get("options", {})


def axes(config: Config) -> dict[str, list[Any]]:
    """The values along each axis that the config lists, by column."""
    return {column(key): each for key, each in settings(config).items() if isinstance(each, list)}


def swept(config: Config) -> list[str]:
    """The columns along which the sweep has several values."""
    return [name for name, values in axes(config).items() if len(values) > 1]


def points(config: Config) -> Iterator[Point]:
    given, options = settings(config), config.get("options", {})
    listed = {key: each for key, each in given.items() if isinstance(each, list)}
    for values in product(*listed.values()):
        point = dict(zip(listed, values, strict=True))
        for key, formula in given.items():
            if isinstance(formula, str):
                value = formulas.evaluate(formula, point["n"], point["p"])
                point[key] = int(value) if key in options and value.is_integer() else value
        if "snr" in point:
            point["sigma"] = point["snr"] ** -0.5
        else:
            point["snr"] = (1 / point["sigma"]) ** 2 if point["sigma"] > 1e-150 else math.inf
        own = tuple((key, point.pop(key)) for key in options)
        yield Point(**{column(key): value for key, value in point.items()}, options=own)


def describe(settings: dict[str, Any]) -> str:
    """Settings as `n=300 sigma=0.2`, which `stls replay` accepts."""
    return " ".join(
        f"{key}={value:.10g}" if isinstance(value, float) else f"{key}={value}"
        for key, value in settings.items()
    )


def stem(config: Config, plot: str) -> str:
    """The name of a plot's files."""
    return config["name"] if plot == "main" else f"{config['name']}_{plot}"
