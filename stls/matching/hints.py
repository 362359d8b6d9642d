"""Check what the caller knows besides pairs: a rough map, and labels."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, Pairing, as_points
from ..errors import InputError
from .request import Request


def with_hints(request: Request, guess: Any, labels: Any) -> Request:
    """Return the request with the caller's guess and labels, either of which may be None."""
    if guess is not None:
        request = replace(request, guessed=_guessed(request, guess))
    if labels is not None:
        request = replace(request, labels=_numbered(request, labels))
    return request


def _guessed(request: Request, guess: Callable[[Floats], ArrayLike]) -> Floats:
    """Return where the guess puts each row of Y1."""
    if not callable(guess):
        raise InputError("guess must be a function of points, as in `lambda x: x + [100, 0]`")
    # The function gets a copy, since it may well move its rows in place.
    guessed = as_points(guess(request.Y1.astype(np.float64)), "the result of guess")
    shape = (len(request.Y1), request.Y2.shape[1])
    if guessed.shape != shape:
        raise InputError(f"guess must carry Y1 to the shape {shape}, not {guessed.shape}")
    return guessed


def _numbered(request: Request, labels: Any) -> tuple[Pairing, Pairing]:
    """Return a number for each row's label. Equal labels get equal numbers."""
    try:
        first, second = (np.asarray(each, object).tolist() for each in labels)
        numbers = {label: k for k, label in enumerate(dict.fromkeys([*first, *second]))}
    except TypeError, ValueError:
        raise InputError("labels must be two lists: one for Y1's rows, and one for Y2's") from None
    for each, points, name in ((first, request.Y1, "Y1"), (second, request.Y2, "Y2")):
        if len(each) != len(points):
            raise InputError(f"{name} has {len(points):,} rows, but {len(each):,} labels")
    if not set(first) & set(second):
        raise InputError(
            f"Y1 and Y2 share no label: they begin with {first[0]!r} and {second[0]!r}"
        )
    numbers1 = np.array([numbers[label] for label in first])
    numbers2 = np.array([numbers[label] for label in second])
    known = request.known
    clashes = np.flatnonzero((known >= 0) & (numbers1[known] != numbers2))
    if len(clashes):
        row = clashes[0]
        raise InputError(
            f"known pairs row {known[row]} of Y1 with row {row} of Y2, but their labels differ"
        )
    return numbers1, numbers2
