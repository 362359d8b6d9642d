"""What a figure says about its settings."""

from typing import Any

import pandas as pd

from ..config import grid
from ..config.panels import symbol
from ..results.study import Study

_ROOM = 44  # characters left for names on the line
# What goes without saying.
_USUAL: dict[str, Any] = {"model": "paper", "map_degrees": 60}
_USUAL |= {"map_condition": 1, "noise_condition": 1, "cloud_condition": 1}


class LeftOut(UserWarning):
    """A figure omits some rows, and has no title of ours to say so."""


def heading(study: Study, shown: str, hidden: int) -> str:
    """The title, what is shown and what is left out, and where the solvers start."""
    count = study.rows["replicate"].nunique()
    notes = [_fixed(study), f"{shown} of {count:,} replicate{'s' * (count > 1)}"]
    notes.append(left_out(study, hidden))
    name = study.config.get("title") or study.provenance.get("name", "")
    return "\n".join(filter(None, [str(name), "; ".join(filter(None, notes)), _starts(study)]))


def left_out(study: Study, hidden: int) -> str:
    counts = {"more facets are not shown": hidden, "failed solves left out": study.failed.sum()}
    return "; ".join(f"{count:,} {what}" for what, count in counts.items() if count)


def settings(study: Study, values: dict[str, Any], math: bool = False) -> str:
    """Spaces that do not break keep each setting on one line."""
    return ", ".join(
        f"{symbol(name, math)}\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{study.setting(name, value)}"
        for name, value in values.items()
        if pd.notna(value)  # a model may lack an option
    )


def _fixed(study: Study) -> str:
    """The settings that hold throughout, or follow a formula."""
    unsaid = {"corruption", "sigma" if study.config.get("snr") else "snr"}
    first = study.rows[study.settings].head(1).astype(object)
    held = {name: first[name].iloc[0] for name in first.dropna(axis=1) if name not in study.varying}
    held = {k: value for k, value in held.items() if k not in unsaid and value != _USUAL.get(k)}
    noise = "snr" if study.config.get("snr") else "sigma"
    given = {key: study.config.get(key) for key in (noise, "corruption")}
    for key, formula in (given | study.config.get("options", {})).items():
        if isinstance(formula, str):
            held[grid.column(key)] = formula
    return settings(study, held)


def _starts(study: Study) -> str:
    """Where the solvers start, which decides much of what a figure shows."""
    started = study.provenance.get("started")
    if started is None or "corruption" not in study.rows:
        return ""
    others = [label for name, label in study.labels().items() if name not in started]
    if len(others) == len(study.solvers):
        return "No solver is given a start"
    match study.rows["corruption"].unique().tolist():
        case [0]:
            place = "at the truth"
        case [1]:
            place = "from a random pairing"
        case [share]:
            place = f"from the truth, {100 * share:g}% shuffled"
        case _:
            place = "from the truth, partly shuffled"
    listed = ", ".join(others)
    listed = listed if len(listed) <= _ROOM else f"{len(others)} of them"
    return f"Solvers start {place}" + f"; no start for {listed}" * bool(others)
