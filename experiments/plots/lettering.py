"""Measure text, and wrap it to fit. Lengths are in inches.

Matplotlib's `wrap=True` wraps only at the edge of the figure, breaks inside formulas, leaves long
words whole, and parses `$...$` even in plain text.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from matplotlib import rcParams
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from stls import drawing

_WORD = re.compile(rf"(?:{drawing.FORMULA.pattern}|[^ ])+")
_SLACK = 1.02  # backends differ a little
_POINTS_PER_INCH = 72


def em() -> float:
    """Return the size of the font."""
    return float(rcParams["font.size"]) / _POINTS_PER_INCH


def width(line: str) -> float:
    """Return the width of one line of text."""
    return _width(line, rcParams["font.size"], drawing.is_math(line))


def fit(label: Text, room: float) -> None:
    """Break a label into lines no longer than `room`, and typeset its mathematics."""
    label.set_text(wrap(label.get_text(), room))
    drawing.typeset(label)


def wrap(text: str, room: float) -> str:
    """Break text into lines no longer than `room`, between words where possible."""
    math = drawing.is_math(text)
    wrapped = "\n".join(line for given in text.split("\n") for line in _lines(given, room, math))
    # A formula that had to be cut is drawn as plain text, which is longer.
    return wrap(wrapped, room) if math and not drawing.is_math(wrapped) else wrapped


def _lines(text: str, room: float, math: bool) -> Iterator[str]:
    def fits(line: str, math: bool = math) -> bool:
        return _width(line, rcParams["font.size"], math and drawing.is_math(line)) <= room

    if fits(text):
        yield text
        return
    line = ""
    for word in _WORD.findall(text):
        if line and fits(f"{line} {word}"):
            line += f" {word}"
            continue
        if line:
            yield line
        while len(word) > 1 and not fits(word):
            cut = next(k for k in range(1, len(word) + 1) if not fits(word[: k + 1], False))
            yield word[:cut]
            word = word[cut:]
        line = word
    yield line


@lru_cache(4096)
def _width(line: str, size: float, math: bool) -> float:
    font = FontProperties(size=size)
    points = text_to_path.get_text_width_height_descent(line, font, math and "$" in line)[0]
    return _SLACK * points / _POINTS_PER_INCH
