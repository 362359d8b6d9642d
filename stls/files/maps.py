"""A fitted map as JSON, out and back in."""

import json
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..checks import as_points, as_square
from ..errors import InputError, accessing
from ..fit import Fit
from ..transforms import FAMILIES, Map, Warp

FORMAT = 2
_CONVENTION = "second = first @ R + offset, with a point as a row vector"


def save(fit: Fit, first_columns: Sequence[str], second_columns: Sequence[str], path: Path) -> None:
    assert fit.map
    convention = _CONVENTION
    if not FAMILIES[fit.family].linear:
        convention += "; this is only the nearest affine map"
    content: dict[str, Any] = {
        "format": FORMAT,
        "convention": convention,
        "first_columns": list(first_columns),
        "second_columns": list(second_columns),
        "R": fit.R.tolist(),
        "offset": fit.offset.tolist(),
        "noise": fit.noise,
        "reliable": fit.reliable,
        "reason": fit.reason,
        "family": fit.family,
        "matrix": fit.map.matrix.tolist(),
        "warp": fit.map.warp and {key: part.tolist() for key, part in vars(fit.map.warp).items()},
    }
    path.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def load_map(path: str | PathLike[str]) -> Map:
    """The map that `stls match --map` saved. Call it on points to carry them across."""
    with accessing(path := Path(path), "read"):
        text = path.read_bytes()
    try:
        content = json.loads(text)
        if content["format"] <= FORMAT:
            return _map(content)
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"{path} is damaged, or is not a map of stls") from error
    raise InputError(f"{path} has format {content['format']}, which needs a newer stls")


def _map(content: dict[str, Any]) -> Map:
    if content["format"] == 1:
        found = Map.affine(
            as_square(content["R"], "R"), as_points(content["offset"], "offset")[:, 0]
        )
    else:
        parts = {key: as_points(part, key) for key, part in dict(content["warp"] or {}).items()}
        matrix = as_points(content["matrix"], "matrix")
        if matrix.shape != (len(content["first_columns"]) + 1, len(content["second_columns"]) + 1):
            raise ValueError("the matrix does not fit the columns")
        found = Map(content["family"], matrix, Warp(**parts) if parts else None)
    if warp := found.warp:  # a kernel would read past the ends of arrays that do not match
        (p1, p2), (knots, rank) = np.subtract(found.matrix.shape, 1), np.shape(warp.knots)
        if (warp.metric.shape, warp.weights.shape) != ((p1, rank), (knots, p2)):
            raise ValueError("the parts of the warp differ in shape")
    return found
