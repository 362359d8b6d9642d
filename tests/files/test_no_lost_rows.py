"""However a table is saved or damaged, a row is read, refused, or reported as skipped."""

import csv
import io

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from stls.errors import InputError
from stls.files import points

AWKWARD = ["#", "#2", '"', ",", ";", "nan", "1990", "a\nb", "x", "id", "//", "a b", "é", "0"]
NUMBERS = st.sampled_from([0, 1, 2]) | st.floats(-1e6, 1e6)
TABLES = st.integers(2, 3).flatmap(
    lambda p: st.lists(st.lists(NUMBERS, min_size=p, max_size=p), min_size=3, max_size=7)
)
SEPARATORS = st.sampled_from(",;\t| ")


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("rows") / "a.csv"


def saved(rows, separator, quoting=csv.QUOTE_MINIMAL):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, quoting=quoting).writerows(rows)
    return file.getvalue()


@settings(max_examples=150)
@given(TABLES, SEPARATORS, st.permutations(AWKWARD), st.booleans(), st.booleans(), st.booleans())
def test_every_row_of_a_sound_table_is_read(path, values, separator, words, ids, header, title):
    rows = [[word] * ids + row for word, row in zip(words, values, strict=False)]
    header = [["id"] * ids + [*"xyz"[: len(values[0])]]] * (header or ids)
    text = saved([["Wings"], []] * title + header + rows, separator, csv.QUOTE_NONNUMERIC)
    path.write_bytes(text.encode())
    file = points.read(path)
    assert file.points.tolist() == values
    assert file.ids.to_pylist() == (words if ids else list(range(7)))[: len(values)]


@settings(max_examples=300)
@given(TABLES, SEPARATORS, st.booleans(), st.booleans(), st.data())
def test_no_row_of_a_damaged_table_goes_in_silence(path, values, separator, ids, header, data):
    rows = [[f"p{k}"] * ids + row for k, row in enumerate(values)]
    lines = [[str(cell) for cell in row] for row in [[*"abcd"[: len(rows[0])]]] * header + rows]
    for line in data.draw(st.lists(st.sampled_from(lines[header:]), min_size=1, max_size=2)):
        damage = st.sampled_from(["", "#", "#1", '"', '"a', "NA", "lost", "1 mm", "mm"])
        line[data.draw(st.integers(0, len(rows[0]) - 2))] = data.draw(damage)
    assume(["", *map(str, range(len(rows[0]) - 1))] not in lines)  # the header that pandas writes
    path.write_text("\n".join(map(separator.join, lines)))
    try:
        file = points.read(path)
    except InputError:
        return
    assert len(file.ids) + len(file.skipped) == len(rows)
