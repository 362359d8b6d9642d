"""Binary word2vec: a line of counts, then each word, a space, and its values as float32."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa

from ...limits import check_size
from .. import cells, text
from ..table import Table, as_count, check_count, of_array

_is_binary = re.compile(rf"[\x00-\x08\x0e-\x1f]|{text.STRAY_BYTE}").search


def recognises(head: str) -> bool:
    """Return whether a line of counts is followed by a word and by bytes that are not text."""
    found = re.match(r"\d+ \d+ *\n[^ \n]+ ", head)
    if not found:
        return False
    values = head[found.end() :][:200]
    words = values.partition("\n")[0].split()
    is_text = len(words) > 0 and all(map(cells.is_value, words))
    return bool(_is_binary(values)) and not is_text


def read(path: Path) -> Table:
    with path.open("rb") as file:
        rows, width = (as_count(path, each) for each in text.decoded(file.readline()).split())
        check_size(rows, width, str(path))
        body = file.read()
    words: list[str] = []
    vectors = np.empty((rows, width), np.float32)
    at = 0
    while len(words) < rows:
        space = body.find(b" ", at)
        if space < 0 or space + 1 + 4 * width > len(body):
            break
        vectors[len(words)] = np.frombuffer(body, "<f4", width, space + 1)
        words.append(text.decoded(body[at:space].lstrip(b"\n")))
        at = space + 1 + 4 * width
    check_count(path, rows, len(words))
    columns = [pa.array(words, pa.string()), *of_array(vectors)]
    return Table(columns, axes=range(1, width + 1), id_columns=[0])
