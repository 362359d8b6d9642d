"""From results files to the files of their figures."""

from collections.abc import Iterable
from pathlib import Path

from .results import table
from .runner import local


def draw(results: Iterable[Path], out: Path, jobs: int | None) -> list[Path]:
    """Draw every plot of these results. Returns the PNG files; each has a PDF beside it."""
    figures = out / "figures"
    plots = [
        (path.absolute(), name, figures.absolute())
        for path in results
        for name in table.provenance(path)["config"]["plots"]
    ]
    # Starting workers costs more than a couple of plots.
    drawn = local.apply(_draw, plots, jobs) if len(plots) > 3 and jobs != 1 else map(_draw, plots)
    return sorted(figures / path.name for path in drawn)


def _draw(plot: tuple[Path, str, Path]) -> Path:
    from .plots import figure  # only the process that draws waits for matplotlib

    return figure.draw(*plot)
