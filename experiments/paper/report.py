"""Write the report: a chapter for Figures 1-4 and for each extra, with settings and claims."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from stls.atomic import replacing

from ..config import grid
from ..results import table
from ..results.markup import Markdown
from . import beyond, claims, contrasts, estimator

_METHOD = f"""\
Each difference is averaged over its points within a replicate, where all solvers see the same
data; the mean and standard error are over replicates. A contrast holds if its 95% t interval meets
what is needed, fails if the interval rules that out (for `>`, by lying below 0), and is otherwise
inconclusive. A claim holds if all its contrasts hold, and fails if any fails. A margin other than
0 is {contrasts.ALIKE:.0%} of the loss. Claims about CPD are judged on `cpd_converged`, because
`cpd` keeps pycpd's limit of 100 steps. CPD takes no start, so its flat line in Figure 4 tests
nothing."""


# Each extra's chapter: its heading, and its claims.
EXTRAS = {
    "estimator": ("The estimator itself", estimator.CLAIMS),
    "beyond": ("Other models", beyond.CLAIMS),
}


def write(path: Path, results: dict[str, Path]) -> None:
    """The first chapter. `results` maps figure1 ... figure4 to their parquet files."""
    lines = ["Written by `stls figures`."]
    tables = {figure: table.read(file) for figure, file in results.items()}
    for figure, file in results.items():
        lines += _figure(table.provenance(file)["config"], tables[figure])
    lines += ["", "## The paper's claims", "", _METHOD, *_claims(claims.CLAIMS, tables)]
    _replace_chapter(path, "Figures 1-4", lines)


def write_extra(path: Path, results: Path) -> None:
    config, rows = table.provenance(results)["config"], table.read(results)
    heading, tested = EXTRAS[name := config["experiment"]]
    lines = [f"Written by `stls run {name}`.", *_figure(config, rows)]
    _replace_chapter(path, heading, [*lines, "", "## Our claims", *_claims(tested, {name: rows})])


def _replace_chapter(path: Path, heading: str, lines: list[str]) -> None:
    """The other chapters stay, since other commands write them."""
    old = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
    chapters = dict(re.findall(r"^# ([^\n]*)\n\n(.*?)\n*(?=^# |\Z)", old, re.MULTILINE | re.DOTALL))
    chapters[heading] = "\n".join(lines)
    order = ["Figures 1-4", *(title for title, _ in EXTRAS.values())]
    text = "\n".join(f"# {title}\n\n{chapters[title]}\n" for title in order if title in chapters)
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def _figure(config: grid.Config, rows: pd.DataFrame) -> Iterator[str]:
    yield from ("", f"## {Markdown.text(config['title'])}", "")
    for plot in config["plots"]:
        yield from (f"![{plot}]({grid.stem(config, plot)}.png)", "")
    settings = {
        Markdown.text(grid.column(key)): Markdown.text(
            values if isinstance(values, str) else ", ".join(map(_value, values))
        )
        for key, values in grid.settings(config).items()
    }
    settings |= {"solvers": Markdown.text(", ".join(config["solvers"]))}
    settings["failed solves"] = _count(rows, "failed")
    settings["stopped at a step limit"] = _count(rows, "step_limit")
    settings |= {name: str(config[name]) for name in ("replicates", "seed")}
    yield from ("| Setting | Value |", "|---|---|")
    yield from (f"| {name} | {value} |" for name, value in settings.items())


def _value(value: object) -> str:
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def _count(rows: pd.DataFrame, status: str) -> str:
    counts = (rows["status"] == status).groupby(rows["solver"]).agg(["sum", "size"])
    parts = [f"{name}: {some} of {size}" for name, some, size in counts.itertuples() if some]
    return Markdown.text("; ".join(parts) or "none")


def _claims(tested: contrasts.Claims, tables: contrasts.Tables) -> Iterator[str]:
    yield ""
    yield "| Claim | Verdict | Contrast | Paired difference | Standard error | Needed | Met |"
    yield "|---|---|---|---|---|---|---|"
    for claim, build in tested.items():
        found = list(build(tables))
        lead = f"{claim} | **{contrasts.verdict(found)}**"
        for contrast in found:
            met = {contrasts.HOLDS: "yes", contrasts.FAILS: "no"}.get(contrast.verdict, "unclear")
            numbers = f"{_number(contrast.mean, 3)} | {_number(contrast.standard_error, 2)}"
            needed = f"{'within' if contrast.alike else '>'} {_number(contrast.margin, 2)}"
            yield f"| {lead} | {Markdown.text(contrast.name)} | {numbers} | {needed} | {met} |"
            lead = " | "


def _number(value: float, digits: int) -> str:
    return "no data" if math.isnan(value) else f"{value:.{digits}g}"
