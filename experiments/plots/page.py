"""Place panels, title and key on a page of a given width. Lengths are in inches.

Margins come from measured text, because a layout engine draws every figure several times over.
"""

from io import BytesIO
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D

from stls import drawing

from . import lettering, ticks

_EDGE = 0.04
_PAD = 0.055  # between a label and its neighbour
_TICK = 0.1  # a tick and the space before its label
_HANDLE, _AFTER_HANDLE, _BETWEEN = 3.0, 0.5, 1.0  # the legend's spacing, in ems


class Page(Figure):
    """A figure that keeps its look, its size and its embedded fonts wherever it is saved."""

    def savefig(self, fname: Any, **options: Any) -> None:
        # PdfPages writes its fonts when it closes, with the caller's setting, and text must agree.
        deferred = hasattr(fname, "infodict")
        kept: Any = {"pdf.fonttype": matplotlib.rcParams["pdf.fonttype"]} if deferred else {}
        with drawing.style(), matplotlib.rc_context(kept):
            super().savefig(fname, **options)

    def _repr_png_(self) -> bytes:
        """For a notebook, which shows plain figures only once pyplot has been used."""
        self.savefig(image := BytesIO(), format="png")
        return image.getvalue()


def blank(width: float, dpi: float, across: int, places: list[int]) -> Page:
    """A page with empty panels at these places of a grid."""
    page = Page(figsize=(width, 1), dpi=dpi)
    FigureCanvasAgg(page)
    cells = page.add_gridspec(max(places) // across + 1, across)
    for place in places:
        page.add_subplot(cells[place])
    return page


def arrange(page: Page, title: str, key: list[Line2D] | AxesImage, math: bool) -> None:
    """Fit every label, and make the page as tall as they need. `key` explains the panels."""
    axes, width = list(page.axes), page.get_figwidth()
    cells: Any = axes[0].get_gridspec()
    down, across = cells.get_geometry()
    cell = width / across
    height = float(np.clip(0.64 * cell, 1.15, 2.3 if down == 1 else 1.7))
    for ax in axes:
        ticks.fit(ax.yaxis, height, math)
        lettering.fit(ax.yaxis.label, height + 0.1)
    numbers = max(_size(*ax.get_yticklabels())[0] for ax in axes)
    left = _EDGE + _size(*(ax.yaxis.label for ax in axes))[0] + _PAD + numbers + _TICK
    length = max(cell - left - ticks.OVERHANG, 0.2)
    for ax in axes:
        ticks.fit(ax.xaxis, length, math)
        for label in (ax.xaxis.label, ax.title):
            lettering.fit(label, length + 2 * (ticks.OVERHANG - _EDGE / 2))
    numbers = max(_size(*ax.get_xticklabels())[1] for ax in axes)
    below = _TICK + numbers + _PAD + _size(*(ax.xaxis.label for ax in axes))[1] + _PAD
    above = 0.1 + _size(*(ax.title for ax in axes))[1]

    head = _EDGE
    if title:
        lettering.fit(heading := page.suptitle(title, size="medium"), width - 2 * _EDGE)
        head += _size(heading)[1] + _EDGE
    foot = _legend(page, key) if isinstance(key, list) else 0.55
    total = head + down * (above + height + below) + foot
    page.set_size_inches(width, total)
    if title:
        heading.set_y(1 - _EDGE / total)
    page.subplots_adjust(
        left=left / width,
        right=1 - (cell - left - length) / width,
        bottom=(foot + below) / total,
        top=1 - (head + above) / total,
        wspace=(cell - length) / length,
        hspace=(above + below) / height,
    )
    if not isinstance(key, list):
        bar = min(width - 0.4, 2.6) / width
        place = page.add_axes(((1 - bar) / 2, 0.4 / total, bar, 0.09 / total))
        page.colorbar(key, place, orientation="horizontal", label=key.get_label())
        drawing.typeset(place.xaxis.label)


def _legend(page: Page, lines: list[Line2D]) -> float:
    """Add a legend with as few rows as fit, and return its height."""
    if not lines:
        return 0
    room, em = page.get_figwidth() - 2 * _EDGE, lettering.em()
    handle = (_HANDLE + _AFTER_HANDLE) * em
    labels = [lettering.wrap(str(line.get_label()), room - handle) for line in lines]
    widths = np.array([handle + lettering.width(label) for label in labels])

    def fits(columns: int) -> bool:
        used = sum(column.max() for column in np.array_split(widths, columns))
        return bool(used + (columns - 1) * _BETWEEN * em <= room)

    counts = (-(-len(lines) // rows) for rows in range(1, len(lines) + 1))
    legend = page.legend(
        lines,
        [""] * len(lines),
        loc="lower center",
        ncols=next(filter(fits, counts), 1),
        handlelength=_HANDLE,
        handletextpad=_AFTER_HANDLE,
        columnspacing=_BETWEEN,
        labelspacing=0.35,
        borderpad=0,
        borderaxespad=_EDGE / em,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)  # afterwards, or one that begins with _ would be hidden
        drawing.typeset(text)
    return _size(legend)[1] + 2 * _EDGE


def _size(*artists: Artist) -> tuple[float, float]:
    """The greatest width and the greatest height among them."""
    sizes = [(0.0, 0.0)]
    for artist in artists:
        page: Any = artist.figure
        sizes.append(artist.get_window_extent(page.canvas.get_renderer()).size / page.dpi)
    width, height = np.max(sizes, axis=0)
    return width, height
