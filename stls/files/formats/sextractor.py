"""SExtractor's ASCII_HEAD catalogues, which name one column on each line of their header."""

import re
from pathlib import Path

from .. import text
from ..table import Table

_COLUMN = re.compile(r"# +(\d{1,4}) +([A-Z][-\w]*)(?:\s|$)")


def recognises(head: str) -> bool:
    return bool(re.match(r"(#.*\n)*?# +1 +[A-Z][A-Z\d_]+\b.*\n# +\d+ +[A-Z]", head))


def read(path: Path) -> Table:
    lines = text.read_lines(path)
    rows = {k: " ".join(line.split()) for k, line in lines.items() if not line.startswith("#")}
    headers = {k: found for k in lines.keys() - rows.keys() if (found := _COLUMN.match(lines[k]))}
    starts = {int(found[1]) - 1: found[2] for found in headers.values()}
    names, start = [], 0
    for k in range(len(next(iter(rows.values()), "").split())):
        start = k if k in starts else start  # a vector, such as FLUX_APER, is named only once
        names.append(starts.get(start, "") + f".{k - start}" * (k > start))
    skipped = [k for k in lines if k not in rows and k not in headers]
    return Table(text.columns(path, rows, " ", len(names)), names, list(rows), skipped)
