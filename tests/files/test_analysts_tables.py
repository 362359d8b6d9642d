"""Compressed text, workbooks and Stata files give what the clean CSV gives."""

import gzip
import subprocess
import sys
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from stls.errors import InputError
from stls.files import formats, known, points, text

CLEAN = "id,x,y\na,1.5,-2.25\nb,3,4.125\nc,-0.5,0.001\n"
ROWS = [["id", "x", "y"], ["a", 1.5, -2.25], ["b", 3, 4.125], ["c", -0.5, 0.001]]
POINTS = [row[1:] for row in ROWS[1:]]


def contents(table):
    return table.names, [column.to_pylist() for column in table.columns]


def save_workbook(path, hidden=(), **sheets):
    openpyxl = pytest.importorskip("openpyxl")
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("name", ["a.csv.gz", "a.tsv.gz", "A.TXT.GZ"])
@pytest.mark.parametrize(
    "content", [CLEAN, "\ufeffTitle\r\n\r\n" + CLEAN.replace(",", "\t"), "2 2\na 1 2\nb 3 4\n"]
)
def test_compressed_text_is_read_as_the_text(folder, write, name, content):
    (folder / name).write_bytes(gzip.compress(content.encode()))
    assert formats.read(folder / name) == formats.read(write("a.txt", content))


def test_the_size_limit_is_on_what_is_unpacked(folder, monkeypatch):
    monkeypatch.setattr(text, "_MAX_BYTES", 2**20)
    (folder / "a.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 2**19))
    save_workbook(folder / "a.xlsx", data=[[f"{k}" * 10_000, k] for k in range(200)])
    for name in ("a.csv.gz", "a.xlsx"):
        assert (folder / name).stat().st_size < 2**20
        with pytest.raises(InputError, match="limit of 1 MiB"):
            formats.read(folder / name)


@pytest.mark.parametrize(
    ("sheets", "lines", "skipped"),
    [
        ({"data": ROWS}, [2, 3, 4], []),
        ({"empty": [], "data": ROWS}, [2, 3, 4], []),
        ({"notes": [["Measured in", 2024], ["by Ann"]], "data": ROWS}, [2, 3, 4], []),
        ({"data": ROWS, "old": ROWS[:3], "hidden": ["old"]}, [2, 3, 4], []),
        ({"data": [["Wings, 2024"], [], *ROWS]}, [4, 5, 6], [1]),
        ({"data": [[], *([None, None, *row] for row in ROWS)]}, [3, 4, 5], []),
        ({"data": [["Wings"], *([None, *row] for row in ROWS)]}, [3, 4, 5], [1]),
        ({"data": [ROWS[0], [None, "mm", "kg"], ROWS[1], [], *ROWS[2:]]}, [3, 5, 6], [2]),
        ({"data": [*ROWS[:2], ["# checked"], *ROWS[2:]]}, [2, 4, 5], [3]),
        ({"data": [[f" {cell}" for cell in row] for row in ROWS]}, [2, 3, 4], []),
    ],
)
def test_a_workbook_as_people_save_it(folder, write, sheets, lines, skipped):
    table = formats.read(save_workbook(folder / "a.xlsx", **sheets))
    assert contents(table) == contents(formats.read(write("a.csv", CLEAN)))
    assert (table.lines, table.skipped) == (lines, skipped)


def test_the_cells_of_a_workbook_are_spelt_as_in_csv(folder):
    rows = [
        ["tag", "n", "flag", "seen"],
        ["#12", 1, True, datetime(2024, 1, 31)],
        ["#N/A", "#DIV/0!", False, datetime(2024, 1, 31, 12, 30)],
        ['5" a,\nb', 0, None, None],
    ]
    assert contents(formats.read(save_workbook(folder / "a.xlsx", data=rows)))[1] == [
        ["#12", "#N/A", '5" a,\nb'],
        ["1", "#DIV/0!", "0"],
        ["True", "False", ""],
        ["2024-01-31", "2024-01-31 12:30:00", ""],
    ]


@pytest.mark.parametrize(
    ("sheets", "cause"),
    [
        ({"left": ROWS, "right": ROWS}, "data in 2 sheets, 'left', 'right'"),
        ({"empty": []}, "no rows"),
        ({"data": [*ROWS, ["d", "#N/A", 1]]}, "line 5, column 'x': a missing"),
    ],
)
def test_a_workbook_that_cannot_be_used_names_the_cause(folder, sheets, cause):
    with pytest.raises(InputError, match=cause):
        points.read(save_workbook(folder / "a.xlsx", **sheets))


def test_known_pairs_from_a_workbook(folder, write):
    file = points.read(write("a.csv", CLEAN))
    path = save_workbook(folder / "known.xlsx", pairs=[["left", "right"], ["a", "c"], ["b", "a"]])
    assert known.read(path, file, file).pairs == [(0, 2), (1, 0)]


def test_a_workbook_names_its_missing_extra(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(InputError, match=r'pip install "\.\[formats\]"'):
        formats.read(write("a.xlsx", ""))


def test_the_readers_load_no_slow_library_until_it_is_needed():
    code = "import sys, stls.cli.match; "
    code += "print({'pandas', 'openpyxl', 'astropy', 'pyarrow.parquet'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("version", [114, 117, 118])
def test_points_from_stata(folder, version):
    pd.DataFrame(ROWS[1:], columns=ROWS[0]).to_stata("a.dta", version=version)
    file = points.read(folder / "a.dta")
    assert (file.points.tolist(), file.ids.to_pylist()) == (POINTS, ["a", "b", "c"])


@pytest.mark.parametrize("name", ["a.csv.gz", "a.xlsx", "a.dta"])
def test_a_damaged_table_is_never_taken_for_a_bug(folder, name):
    path = folder / name
    if name == "a.xlsx":
        save_workbook(path, data=ROWS)
    elif name == "a.dta":
        frame = pd.DataFrame(ROWS[1:], columns=ROWS[0])
        frame.astype({"id": "category"}).to_stata(path, version=118)
    else:
        path.write_bytes(gzip.compress(CLEAN.encode()))
    whole = path.read_bytes()
    refused = 0
    for k in np.random.default_rng(0).integers(len(whole), size=40):
        for damaged in (whole[:k], whole[:k] + b"\xf7" + whole[k + 1 :]):
            path.write_bytes(damaged)
            try:
                points.read(path)
            except InputError as error:
                assert name in str(error)
                refused += 1
    assert refused


@pytest.mark.parametrize("units", [",-,-,-,", ",-,-,-", ",kg,-,years", ",,mg/dl,", ",(kg),[m],"])
def test_a_row_of_units_is_skipped(write, units):
    table = formats.read(write("a.csv", f",a,b,c\n{units}\n0,1.5,2,3\n1,4,5,6\n2,7,8,9\n"))
    assert (table.names, table.lines, table.skipped) == (["", "a", "b", "c"], [3, 4, 5], [2])


@pytest.mark.parametrize("first", ["p,-,-", "p,.,.", "p,NA,NA", "#N/A,1,2", "p,,"])
def test_a_first_row_with_missing_values_is_a_row(write, first):
    table = formats.read(write("a.csv", f"id,m,s\n{first}\nq,1,2\nr,3,4\n"))
    assert (table.names, table.lines) == (["id", "m", "s"], [2, 3, 4])


@pytest.mark.parametrize(
    "rows", [["a,True", "b,FALSE"], ["a,1", "b,2", *["site 3 north,NA"] * 60]], ids=len
)
def test_a_table_need_not_end_in_numbers(write, rows):
    table = formats.read(write("a.csv", "\n".join(["group,y", *rows])))
    assert (table.names, len(table.lines)) == (["group", "y"], len(rows))


def test_a_table_whose_only_numbers_are_row_names(write):
    table = formats.read(write("a.csv", '"","group","y"\n"1","a",TRUE\n"2","b",FALSE\n'))
    assert (table.names, table.lines) == (["", "group", "y"], [2, 3])


def test_a_name_may_hold_a_comma(write):
    path = write("a.csv", 'a,b,"a,b","mass, dry",c,c\n1,2,3,4,5,6\n7,8,9,10,11,12\n')
    table = formats.read(path)
    assert points.find(path, table, "a,b") == [2]
    assert points.find(path, table, "Mass, dry") == [3]
    assert points.find(path, table, "b, a,4") == [1, 0, 4]
    with pytest.raises(InputError, match=r"2 columns named 'c'.*4 or 5"):
        points.find(path, table, "c")
