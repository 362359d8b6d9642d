"""VizieR's text exports: parted by tabs, semicolons or bars, or aligned in columns.

Each table begins with comments. A parted table then has its names, its units, a dashed rule and its
rows. An aligned table lists its names, and has its rows below the second of its rules.
"""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from .. import cells, text
from ..names import sky_axis
from ..table import Table, check_limits, only_catalogue

_RULE = re.compile(r"-+(?:([\t;| ])-+(?:\1-+)*)? *")
_DETAILS = "#---Details of Columns:"


class _Part(NamedTuple):
    """One table of an export, with `text.BREAK` between the cells of each row."""

    names: list[str]
    rows: text.Lines
    header: int


def recognises(head: str) -> bool:
    """Return whether it has VizieR's comments, and a rule that nobody has edited away."""
    is_vizier = re.search(r"(?m)^#(RESOURCE=|Table\s|\s+VizieR Astronomical Server)", head)
    return bool(is_vizier and re.search(r"(?m)^-+[\t;| ]-[-\t;| ]*$", head))


def read(path: Path) -> Table:
    lines = text.read_lines(path)
    parts = [part for section in _sections(lines) if (part := _part(path, section))]
    if not parts:
        raise InputError(f"{path} has no rows")
    names, rows, header = parts[only_catalogue(path, [part.names for part in parts])]
    check_limits(path, len(rows), len(names), names)
    columns = text.columns(path, rows, text.BREAK, len(names))
    skipped = [k for k in lines if k not in rows and k != header]
    main_ids = {
        found[1]
        for k in skipped
        if (found := re.match(r"(?:#Column)?\s+(\S+).*ucd=meta\.id;meta\.main", lines[k]))
    }
    id_columns = [k for k, name in enumerate(names) if name in main_ids]
    notes = [f"other tables left out {len(parts) - 1}"] if len(parts) > 1 else []
    table = Table(columns, names, list(rows), skipped, id_columns=id_columns, notes=notes)
    return table._replace(unplaced=_unplaced(table))


def _unplaced(table: Table) -> list[int]:
    """Return the rows with no RA and no Dec, which catalogues keep for withdrawn objects."""
    angles = [each for k, each in enumerate(table.columns) if sky_axis(table.name(k)) is not None]
    if not angles:
        return []
    return np.flatnonzero(np.all([cells.matches(each, "") for each in angles], axis=0)).tolist()


def _sections(lines: text.Lines) -> list[text.Lines]:
    sections: list[text.Lines] = [{}]
    for k, line in lines.items():
        if re.match(r"#(RESOURCE=|Table\s)", line):
            sections.append({})
        sections[-1][k] = line
    return sections


def _part(path: Path, section: text.Lines) -> _Part | None:
    """Return the section's table, or None if it has no rows."""
    body = {k: line for k, line in section.items() if not line.startswith("#")}
    rules = {k: found for k, line in body.items() if (found := _RULE.fullmatch(line))}
    if not rules:
        return None
    top = min(rules)
    above = [k for k in body if k < top]
    separator = rules[top][1] or "\t"
    if not above or (separator == " " and _DETAILS not in map(str.strip, section.values())):
        raise InputError(
            f"{path}, line {top}: cannot find the names of the columns; export the table from"
            " VizieR as tab-separated values"
        )
    if separator == " ":
        names = [body[k].split()[0] for k in above]
        start = sorted(rules)[:2][-1]
        spans = [slice(*dashes.span()) for dashes in re.finditer("-+", body[top])]
        rows = {k: [body[k][span] for span in spans] for k in body if k > start and k not in rules}
        header = 0
    else:
        header = above[-2:][0]  # units lie between the names and the rule
        names = [name.strip() for name in body[header].split(separator)]
        # VizieR quotes nothing, and a closing remark may hold the separator.
        rows = {k: body[k].split(separator, len(names) - 1) for k in body if k > top}
    joined = {k: text.BREAK.join(row) for k, row in rows.items()}
    return _Part(names, joined, header) if rows else None
