"""What a figure says about its settings."""

from typing import Any

from ..config import grid
from . import styles

_ROOM = 44  # characters left for names on the line


def fixed(config: grid.Config) -> str:
    """The settings that hold throughout, but for those that go without saying."""
    usual = {"map_degrees": 60, "map_condition": 1, "noise_condition": 1, "cloud_condition": 1}
    held = {
        name: values[0]
        for name, values in grid.axes(config).items()
        if len(values) == 1 and values[0] != usual.get(name) and name != "corruption"
    }
    if isinstance(config["sigma"], str):
        held["sigma"] = config["sigma"]
    return settings(held)


def starts(config: grid.Config, started: list[str]) -> str:
    """Where the solvers start, which decides much of what a figure shows."""
    if not started:
        return "No solver is given a start"
    match config["corruption"]:
        case [0]:
            place = "at the truth"
        case [1]:
            place = "from a random pairing"
        case [share]:
            place = f"from the truth, {100 * share:g}% shuffled"
        case _:
            place = "from the truth, partly shuffled"
    others = [
        styles.solver_style(name, spec)["label"]
        for name, spec in config["solvers"].items()
        if name not in started
    ]
    listed = ", ".join(others)
    listed = listed if len(listed) <= _ROOM else f"{len(others)} of them"
    return f"Solvers start {place}" + f"; no start for {listed}" * bool(others)


def settings(values: dict[str, Any]) -> str:
    return ", ".join(
        f"{styles.AXES[name][1]} = {format(value, 'g' if isinstance(value, float) else '')}"
        for name, value in values.items()
    )
