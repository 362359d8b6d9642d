"""Choose an axis's scale, and as many ticks as there is room for."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FixedLocator, MaxNLocator, NullLocator

from stls import drawing
from stls.errors import InputError

from ..results.study import ZERO
from . import lettering

Ticks = dict[float, str]

OVERHANG = 0.14  # inches by which a label may pass the end of its axis
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_SHORT, _LONG = 0.6, 2.4  # inches for a line of a category's name, beside a panel and below it


def log_scale(ax: Axes, which: str, shown: np.ndarray, name: str) -> None:
    """Zeros, which a log scale cannot show, get a shaded strip of their own."""
    if (shown < -ZERO).any():
        raise InputError(f"{name} has negative values, which a log scale cannot show")
    if not (shown > ZERO).any():
        return
    set_scale, span = (ax.set_xscale, ax.axvspan) if which == "x" else (ax.set_yscale, ax.axhspan)
    low, high = shown[shown > ZERO].min(), shown.max()
    margin = max(high / low, 10) ** 0.04
    if shown.min() > ZERO:
        set_scale("log")
        start = low / margin
    else:
        floor = 10 ** np.floor(np.log10(low))
        set_scale("symlog", linthresh=floor, linscale=np.log10(10 * high / floor) / 12)
        span(start := -floor / 2, floor / 2, color="0.93", zorder=-1, linewidth=0)
    ax.set(**{f"{which}lim": (start, high * margin)})


def name(axis: Axis, names: list[str]) -> None:
    """Mark an axis as one of categories, at 0, 1, ..., for `fit` to label."""
    axis.set_major_locator(_Categories(names))


def fit(axis: Axis, length: float, math: bool) -> None:
    """Set the densest ticks whose labels keep apart, on an axis so many inches long."""
    locator, flat = axis.get_major_locator(), axis is axis.axes.xaxis
    low, high = axis.axes.get_xlim() if flat else axis.axes.get_ylim()
    choices: Iterator[Ticks]
    if isinstance(locator, _Categories):
        slot = length / len(locator.names) - lettering.em()
        words = [word for name in locator.names if not _is_number(name) for word in name.split()]
        rooms = [slot] if flat else [_SHORT]
        if flat and any(lettering.width(word) > slot for word in words):
            axis.set_tick_params(labelrotation=90)
            flat, rooms = False, [_LONG / 2, _LONG]
        wrapped = [_wrapped(locator.names, room) for room in rooms]
        choices = chain(wrapped[:-1], _thinned(wrapped[-1]))
    else:
        given = [_plain(np.asarray(locator()))] if isinstance(locator, FixedLocator) else []
        powers = _logarithmic(axis, low, high, math) if axis.get_scale() != "linear" else ()
        choices = chain(given, powers, _linear(low, high))
    ends = axis.get_transform().transform(np.array([low, high]))

    def apart(ticks: Ticks) -> bool:
        places = axis.get_transform().transform(np.array(list(ticks), float))
        places = (places - ends[0]) / (ends[1] - ends[0]) * length
        if flat:
            sizes = np.array([lettering.width(label) for label in ticks.values()])
        else:
            sizes = np.array([label.count("\n") + 1 for label in ticks.values()]) * lettering.em()
            sizes *= 1.2
        gaps = np.diff(places) - (sizes[1:] + sizes[:-1]) / 2
        inside = places[-1] + sizes[-1] / 2 <= length + OVERHANG
        return bool(inside and (gaps >= lettering.em() * (0.6 if flat else 0.3)).all())

    most = length / lettering.em()  # so that hopeless choices are not measured
    ticks = next((each for each in choices if 0 < len(each) <= most and apart(each)), {})
    axis.set_minor_locator(NullLocator())  # minor ticks take most of the time to draw
    for tick in axis.set_ticks(list(ticks), list(ticks.values())):
        drawing.typeset(tick.label1)


class _Categories(FixedLocator):
    def __init__(self, names: list[str]) -> None:
        super().__init__([0])
        self.names = names


def _wrapped(names: list[str], room: float) -> Ticks:
    return dict(
        enumerate(name if _is_number(name) else lettering.wrap(name, room) for name in names)
    )


def _is_number(name: str) -> bool:
    return name.lstrip("-")[:1].isdigit() and " " not in name and len(name) < 13


def _thinned(ticks: Ticks) -> Iterator[Ticks]:
    items = list(ticks.items())
    return (dict(items[::step]) for step in range(1, len(items) + 1))


def _plain(values: np.ndarray) -> Ticks:
    """With the fewest digits that show each value."""
    spacing = np.diff(values).min() if len(values) > 1 else np.abs(values).max(initial=0)
    values = np.where(np.abs(values) < 1e-6 * spacing, 0, values)
    for digits in range(3, 18):
        shown = [float(f"{value:.{digits}g}") for value in values]
        if np.allclose(shown, values, rtol=0, atol=0.005 * spacing):
            break
    labels = (f"{value:.{max(digits, 6)}g}".replace("-", "\N{MINUS SIGN}") for value in shown)
    return dict(zip(values.tolist(), labels, strict=True))


def _linear(low: float, high: float) -> Iterator[Ticks]:
    for bins in (8, 6, 4, 3, 2):
        values = np.asarray(MaxNLocator(bins, steps=[1, 2, 5, 10]).tick_values(low, high))
        yield (ticks := _plain(values[(low <= values) & (values <= high)]))
    yield from _thinned(ticks)


def _logarithmic(axis: Axis, low: float, high: float, math: bool) -> Iterator[Ticks]:
    zero = {0.0: "0"} if low < 0 else {}
    low = getattr(axis.get_transform(), "linthresh", low)
    powers = np.arange(np.floor(np.log10(low)), np.log10(high) + 1e-9)

    def within(ticks: Ticks) -> Ticks:
        return zero | {t: label for t, label in ticks.items() if low <= t * 1.001 and t <= high}

    if high / low < 200:
        for steps in ([1, 2, 5], [1, 3])[int(high / low > 30) :]:
            values = np.outer(10**powers, steps).ravel()
            ticks = within({value: _multiple(value, math) for value in values})
            if len(ticks) > 2:
                yield ticks
    decades = within({10**power: _power(int(power), math) for power in powers})
    yield from (ticks for ticks in _thinned(decades) if 1 < len(ticks) <= 10)


def _power(power: int, math: bool) -> str:
    return f"$10^{{{power}}}$" if math else "10" + str(power).translate(_RAISED)


def _multiple(value: float, math: bool) -> str:
    if 1e-4 <= value < 1e6:
        return f"{value:g}"
    digit, power = f"{value:.0e}".split("e")
    return f"{digit}\N{MULTIPLICATION SIGN}{_power(int(power), math)}"
