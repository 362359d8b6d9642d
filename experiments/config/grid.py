"""The points of a sweep."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

Config = dict[str, Any]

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


def column(axis: str) -> str:
    """An axis's column in the results table."""
    return axis.replace(".", "_")


def axes(config: Config) -> dict[str, list[Any]]:
    """The values along each axis that the config lists, by column."""
    found = {}
    for axis in AXES:
        group, _, option = axis.rpartition(".")
        values = (config[group] if group else config).get(option)
        if isinstance(values, list):
            found[column(axis)] = values
    return found


def swept(config: Config) -> list[str]:
    """The columns along which the sweep has several values."""
    return [name for name, values in axes(config).items() if len(values) > 1]


def points(config: Config) -> Iterator[Point]:
    listed = axes(config)
    for values in product(*listed.values()):
        point = dict(zip(listed, values, strict=True))
        if "snr" in point:
            point["sigma"] = point["snr"] ** -0.5
        else:
            if "sigma" not in point:
                point["sigma"] = float(config["sigma"].removesuffix("/n")) / point["n"]
            point["snr"] = (1 / point["sigma"]) ** 2 if point["sigma"] > 1e-150 else math.inf
        yield Point(**point)


def describe(settings: dict[str, Any]) -> str:
    """Settings as `n=300 sigma=0.2`, which `stls replay` accepts."""
    return " ".join(
        f"{key}={value:.10g}" if isinstance(value, float) else f"{key}={value}"
        for key, value in settings.items()
    )


def stem(config: Config, plot: str) -> str:
    """The name of a plot's files."""
    return config["name"] if plot == "main" else f"{config['name']}_{plot}"
