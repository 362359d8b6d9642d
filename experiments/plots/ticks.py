"""Give an axis as many ticks as there is room for.

Matplotlib's locators never measure a label, so long ones collide on a narrow panel. Their
proposals are therefore tried in turn, from the densest.
"""

from collections.abc import Iterator
from itertools import pairwise
from math import isclose

import numpy as np
from matplotlib.axis import Axis, XAxis
from matplotlib.ticker import (
    FixedLocator,
    Formatter,
    LogFormatterSciNotation,
    LogLocator,
    MaxNLocator,
    NullLocator,
)
from numpy.typing import ArrayLike

from stls import drawing

from . import lettering

Ticks = dict[float, str]

OVERHANG = 0.14  # inches by which a label may pass the end of a horizontal axis
_GAP = 0.6  # ems between labels that stand side by side
_STACKED_GAP = 0.5  # ems between labels whose lines are parallel
_NAME_BESIDE = 0.6  # inches for a line of a category's name, beside a panel
_NAME_BELOW = (1.2, 2.4)  # the same below a panel, where names stand upright; shortest first
_LONGEST_NUMBER = 12  # characters in a category's name that still count as a number
_ROUNDING = 0.01  # the share by which rounding may change the distance between two ticks
_BINS = (8, 6, 4, 3, 2)
_MAX_POWERS = 10
_ALL_POWERS = 1000  # more decades than floats have, so that the locator skips none
_MULTIPLES = {(1, 2, 5): 30, (1, 3): 200}  # each is tried up to this ratio of an axis's ends
_PLAIN_RANGE = (1e-4, 1e6)  # numbers outside it are written with a power of ten
_POWERS = LogFormatterSciNotation()


class _Categories(FixedLocator):
    """Holds an axis's names until `fit` knows how many of them there is room for."""

    def __init__(self, names: list[str]) -> None:
        super().__init__([0])
        self.names = names


def name(axis: Axis, names: list[str]) -> None:
    """Mark an axis as one of categories, at 0, 1, ..., for `fit` to label."""
    axis.set_major_locator(_Categories(names))


def prefer(axis: Axis, values: list[float]) -> None:
    """Have `fit` try ticks at these values first. Fractions are rounded to three digits."""
    rounded = [value if value.is_integer() else float(f"{value:.3g}") for value in values]
    faithful = np.allclose(np.diff(rounded), np.diff(values), rtol=_ROUNDING, atol=0)
    axis.set_major_locator(FixedLocator(rounded if faithful else values))


def fit(axis: Axis) -> None:
    """Set the densest ticks whose labels keep apart, at the panel's present size."""
    axis.set_minor_locator(NullLocator())  # minor ticks take most of the time to draw
    locator = axis.get_major_locator()
    choices = _names(axis, locator.names) if isinstance(locator, _Categories) else _numbers(axis)
    most = _length(axis) / lettering.em()  # so that hopeless choices are not measured
    for ticks in choices:
        if not 0 < len(ticks) <= most:
            continue
        for tick in axis.set_ticks(list(ticks), list(ticks.values())):
            drawing.typeset(tick.label1)
        if _labels_fit(axis):
            return


def _length(axis: Axis) -> float:
    """Return the length of an axis in inches."""
    box = axis.axes.bbox
    return (box.width if isinstance(axis, XAxis) else box.height) / axis.axes.figure.dpi


def _labels_fit(axis: Axis) -> bool:
    dpi = axis.axes.figure.dpi
    labels = axis.get_majorticklabels()
    side_by_side = isinstance(axis, XAxis) and labels[0].get_rotation() == 0
    gap = (_GAP if side_by_side else _STACKED_GAP) * lettering.em() * dpi
    boxes = [label.get_window_extent() for label in labels]
    if side_by_side and boxes[-1].x1 > axis.axes.bbox.x1 + OVERHANG * dpi:
        return False
    return not any(one.padded(gap).overlaps(other) for one, other in pairwise(boxes))


def _thinned(ticks: Ticks) -> Iterator[Ticks]:
    """Yield all the ticks, then every second one, and so on."""
    items = list(ticks.items())
    for step in range(1, len(items) + 1):
        yield dict(items[::step])


def _names(axis: Axis, names: list[str]) -> Iterator[Ticks]:
    """Yield ways to label categories. If a word is wider than its slot, all stand upright."""
    rooms: tuple[float, ...] = (_NAME_BESIDE,)
    if isinstance(axis, XAxis):
        slot = _length(axis) / len(names) - lettering.em()
        rooms = (slot,)
        words = [word for name in names if not _is_number(name) for word in name.split()]
        if any(lettering.width(word) > slot for word in words):
            axis.set_tick_params(labelrotation=90)
            rooms = _NAME_BELOW
    for room in rooms:
        wrapped = [name if _is_number(name) else lettering.wrap(name, room) for name in names]
        ticks: Ticks = dict(enumerate(wrapped))
        yield ticks
    yield from _thinned(ticks)


def _is_number(name: str) -> bool:
    return name.lstrip("-")[:1].isdigit() and " " not in name and len(name) <= _LONGEST_NUMBER


def _numbers(axis: Axis) -> Iterator[Ticks]:
    """Yield ways to label an axis of numbers, the best first."""
    low, high = axis.axes.get_xlim() if isinstance(axis, XAxis) else axis.axes.get_ylim()
    locator = axis.get_major_locator()
    if isinstance(locator, FixedLocator):
        yield _labelled(locator(), low, high)
    if axis.get_scale() != "linear":
        yield from _logarithmic(axis, low, high)
    for bins in _BINS:
        ticks = _labelled(MaxNLocator(bins, steps=[1, 2, 5, 10]).tick_values(low, high), low, high)
        yield ticks
    yield from _thinned(ticks)


def _logarithmic(axis: Axis, low: float, high: float) -> Iterator[Ticks]:
    zero = {0.0: "0"} if low < 0 else {}
    low = getattr(axis.get_transform(), "linthresh", low)
    for multiples, widest in _MULTIPLES.items():
        if high / low <= widest:
            values = LogLocator(subs=multiples).tick_values(low, high)
            ticks = zero | _labelled(values, low, high)
            if len(ticks) > 2:
                yield ticks
    powers = LogLocator(numticks=_ALL_POWERS).tick_values(low, high)
    for ticks in _thinned(zero | {power: _POWERS(power) for power in _within(powers, low, high)}):
        if 1 < len(ticks) <= _MAX_POWERS:
            yield ticks


def _within(values: ArrayLike, low: float, high: float) -> list[float]:
    """Drop the ticks that a locator puts beyond the ends of the axis."""
    return [value for value in np.ravel(values) if low <= value <= high or isclose(value, low)]


def _labelled(values: ArrayLike, low: float, high: float) -> Ticks:
    return {value: _label(value) for value in _within(values, low, high)}


def _label(value: float) -> str:
    """Write a number in full. ScalarFormatter's shared factor would collide with other labels."""
    smallest, largest = _PLAIN_RANGE
    extreme = value != 0 and not smallest <= abs(value) < largest
    if extreme and isclose(value, float(f"{value:g}")):  # the formatter keeps only six digits
        return _POWERS(value)
    return Formatter.fix_minus(f"{value:.12g}")
