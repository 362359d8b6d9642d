"""The panels that a config may ask for."""

from typing import NamedTuple


class Panel(NamedTuple):
    metric: str
    label: str
    log: bool = False


PANELS = {
    "loss": Panel("loss", "Procrustes loss"),
    "log_loss": Panel("loss", "Procrustes loss, log scale", log=True),
    "worst_loss": Panel("loss", "Procrustes loss, log scale", log=True),
    "bounds": Panel("loss", "Procrustes loss, log scale", log=True),
    "quadratic_loss": Panel("quadratic_loss", "Quadratic loss"),
    "hamming": Panel("hamming", "Hamming error"),
    "rows_right": Panel("rows_right", "Share of rows right"),
    "r_error": Panel("r_error", "Relative error in R", log=True),
    "objective_ratio": Panel("objective_ratio", "Objective ratio T/T*", log=True),
    "misses": Panel("missed", "Share that miss the lowest T"),
    "iterations": Panel("iterations", "Steps"),
    "seconds": Panel("seconds", "Seconds per solve", log=True),
}


def split(panel: str) -> tuple[str, str | None]:
    """`loss over n` as its name and its own horizontal axis."""
    name, _, axis = panel.partition(" over ")
    return name, axis or None
