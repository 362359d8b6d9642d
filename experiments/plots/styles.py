"""How each quantity and each solver looks, in every figure."""

from typing import Any
from zlib import crc32

# By column: the axis label, and the short name used in titles.
AXES = {
    "n": ("Number of points n", "n"),
    "p": ("Dimension p", "p"),
    "sigma": ("Noise σ", "σ"),
    "snr": ("Signal-to-noise ratio", "snr"),
    "corruption": ("Share of the start shuffled", "corruption"),
    "map_degrees": ("Angle of R, degrees", "angle"),
    "map_condition": ("Condition number κ(R)", "κ(R)"),
    "noise_condition": ("Condition number κ(Σ)", "κ(Σ)"),
    "cloud_condition": ("Condition number κ(X)", "κ(X)"),
}

BOUNDS = {
    "proved_bound": ("Bound as proved", ":"),
    "printed_bound": ("Bound as printed", "--"),
    "tight_bound": ("Tight bound", "-."),
}

# From Paul Tol's colour-blind-safe schemes; none is taken by a shipped solver.
_SPARE_COLOURS = ("#AA4499", "#117733", "#CC6677", "#44AA99", "#664400", "#777777")
_SPARE_MARKERS = ("<", ">", "p", "H", "8")


def solver_style(name: str, spec: dict[str, Any]) -> dict[str, Any]:
    """A solver with no style of its own gets one from its name, the same in every figure."""
    pick = crc32(name.encode())
    return {
        "label": str(spec.get("label", name)),
        "color": spec.get("colour", _SPARE_COLOURS[pick % len(_SPARE_COLOURS)]),
        "marker": spec.get("marker", _SPARE_MARKERS[pick % len(_SPARE_MARKERS)]),
        "markerfacecolor": "none",
    }
