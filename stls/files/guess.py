"""Read the rough map of `--guess`: a saved map, or a matrix as plain text."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ..checks import Floats
from ..errors import InputError
from ..transforms import Map
from . import cells, formats, maps, names, text
from .points import PointFile

Guess = Callable[[Floats], Floats]


def identity(first: PointFile, second: PointFile) -> Guess:
    """Return the guess that the files are already roughly in line."""
    if len(first.names) != len(second.names):
        raise InputError(
            f"--guess identity needs files with the same number of coordinates, not"
            f" {len(first.names)} and {len(second.names)}"
        )
    return lambda points: points


def read(path: Path, first: PointFile, second: PointFile) -> Guess:
    """Return a function from the first file's coordinates to the second's."""
    if path.suffix.lower() != ".json":
        return _matrix_map(path, first, second)
    saved = maps.read(path)
    inputs = _places(path, saved.first_columns, first, "first")
    outputs = np.argsort(_places(path, saved.second_columns, second, "second"))
    return lambda points: saved.map(points[:, inputs])[:, outputs]


def _places(path: Path, saved: list[str], file: PointFile, side: str) -> list[int]:
    """Return the place of each of a map's columns among the file's coordinates."""
    places = names.corresponding(saved, file.names)
    if places is None:
        raise InputError(
            f"{path} is a map whose {side} columns are {_listed(saved)}, but the coordinates of"
            f" {file.path} are {_listed(file.names)}"
        )
    return places


def _listed(columns: list[str]) -> str:
    return ", ".join(columns[:20]) + ", ..." * (len(columns) > 20)


def _matrix_map(path: Path, first: PointFile, second: PointFile) -> Map:
    matrix = _matrix(path, len(first.names) + 1, len(second.names) + 1)
    w = first.points @ matrix[:-1, -1] + matrix[-1, -1]
    # A matrix for column vectors has its shift in the last column, where it would swamp w.
    has_no_shift = not matrix[-1, :-1].any()
    if has_no_shift and np.abs(w - matrix[-1, -1]).max() > abs(matrix[-1, -1]):
        raise InputError(
            f"{path} looks transposed: points are rows, so the shift belongs in the last row"
        )
    if not w.all():
        raise InputError(f"{path} sends row {np.abs(w).argmin()} of {first.path} to infinity")
    return Map("projective", matrix)


def _matrix(path: Path, height: int, width: int) -> Floats:
    """Read numbers that are parted by blanks, commas or semicolons. Brackets are passed over."""
    with formats.reading(path):
        lines = text.read_lines(path)
    words = {k: re.findall(r"[^\s,;\[\]]+", line.partition("#")[0]) for k, line in lines.items()}
    rows = {k: " ".join(row) for k, row in words.items() if row}
    if len(rows) != height or any(len(words[k]) != width for k in rows):
        raise InputError(
            f"{path} must be a matrix of {height} lines with {width} numbers each, or a map that"
            " ends in .json"
        )
    return cells.numbers(
        text.columns(path, rows, " ", width),
        decimal_comma=False,
        where=lambda row, _: f"{path}, line {list(rows)[row]}",
        advice="a matrix has only numbers",
    )
