"""The look that every picture shares."""

from typing import Any

RC: dict[Any, Any] = {
    "font.size": 8.5,
    "axes.titlesize": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.7,
    "legend.frameon": False,
    "lines.linewidth": 1.1,
    "lines.markersize": 4,
    "lines.markeredgewidth": 0.9,
    "pdf.fonttype": 42,
    "text.parse_math": False,  # users' labels stay text, and a PDF embeds one font
}
