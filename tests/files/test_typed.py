"""Each column gets its natural type, or the cell that prevents it is named."""

import datetime
import decimal
import struct
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from stls.errors import InputError
from stls.files import formats, typed
from stls.files.table import Table

NAN = np.nan
MISSING = ["", "NA", "na", "N/A", "NaN", "NULL", ".", "#N/A"]


def column(cells, **options):
    table = Table([pa.array(cells)], ["v"], range(2, len(cells) + 2))
    return typed.column(Path("a.csv"), table, 0, **options)


def columns(path):
    table = formats.read(path)
    return {name: typed.column(path, table, k) for k, name in enumerate(table.names)}


def levels_and_codes(series):
    return list(series.cat.categories), list(series.cat.codes)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", " -2.5 ", "+1e3", "\u22124", *MISSING], [1, -2.5, 1000, -4, *[NAN] * 8]),
        (["1,5", "1,234"], [1.5, 1.234]),
        (["TRUE", "false", "NA", "True"], [1, 0, NAN, 1]),
        (["", "NA"], [NAN, NAN]),
        ([None, None], [NAN, NAN]),
        ([True, None, False], [1, NAN, 0]),
        ([1, None, 2**60], [1, NAN, 2.0**60]),
        ([decimal.Decimal("1.5"), None], [1.5, NAN]),
        (np.float32([0.5, NAN]), [0.5, NAN]),
    ],
)
def test_numbers(cells, values):
    pd.testing.assert_series_equal(column(cells), pd.Series(values, dtype=float, name="v"))


@pytest.mark.parametrize(
    ("cells", "levels", "codes"),
    [
        (["b ", "None", "NA", " a", "b"], ["None", "a", "b"], [2, 0, -1, 1, 2]),
        (["Inf", "Cav", "Art"], ["Art", "Cav", "Inf"], [2, 1, 0]),
        (["5mg", "10mg", "5mg"], ["10mg", "5mg"], [1, 0, 1]),
        (["25-34", "18-24", "65+"], ["18-24", "25-34", "65+"], [1, 0, 2]),
    ],
)
def test_text_is_a_category(cells, levels, codes):
    assert levels_and_codes(column(cells)) == (levels, codes)


@pytest.mark.parametrize(
    ("cells", "levels", "codes"),
    [
        (["10", "2", "NA", "02"], ["02", "2", "10"], [2, 1, -1, 0]),
        ([10.0, 2.0, NAN], ["2", "10"], [1, 0, -1]),
        (["1", "2", "3+", "inf"], ["1", "2", "3+", "inf"], [0, 1, 2, 3]),
        ([datetime.date(2024, 1, 31), None], ["2024-01-31"], [0, -1]),
        (["", "NA"], [], [-1, -1]),
    ],
)
def test_any_column_can_be_taken_as_text(cells, levels, codes):
    assert levels_and_codes(column(cells, as_text=True)) == (levels, codes)


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("2024-01-31", "2024-01-31"),
        ("2024-01-31T12:30:00+01:00", "2024-01-31 11:30"),
        ("2024-01-31 12:30:00 UTC", "2024-01-31 12:30"),
        ("9:30", "1970-01-01 09:30"),
        (datetime.date(2024, 1, 31), "2024-01-31"),
        (datetime.datetime(2024, 1, 31, tzinfo=datetime.UTC), "2024-01-31"),
        (datetime.time(9, 30), "1970-01-01 09:30"),
        (datetime.timedelta(hours=2), "1970-01-01 02:00"),
    ],
)
def test_dates_and_times(cell, moment):
    series = column([cell, None])
    assert pd.api.types.is_datetime64_dtype(series)
    assert list(series) == [pd.Timestamp(moment), pd.NaT]


@pytest.mark.parametrize("stray", ["12kg", "<5", "5%", "1 234", "Total", "None", "#DIV/0!", "-"])
def test_a_stray_among_numbers_is_named(stray):
    with pytest.raises(InputError, match=f"line 5, column 'v': '{stray}'"):
        column(["1", "NA", "2.5", stray])


@pytest.mark.parametrize(
    "form", ["{}%", "{} kg", "${},000", "{} 000,5", "<{}", "{} kg/m2", "USD {}"]
)
def test_a_column_of_quantities_is_no_category(form):
    with pytest.raises(InputError, match=r"line 2, column 'v'.*is not a number"):
        column([form.format(k) for k in range(1, 30)])


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["NA", "1", "-Inf"], "line 4.*infinite"),
        (["NA", "1", "1e999"], "line 4.*infinite"),
        ([NAN, 1, np.inf], "line 4.*infinite"),
        (["NA", "1,234", "5"], "line 3.*decimals or thousands"),
        (["NA", "1,5", "2.5"], "line 3.*decimals or thousands"),
        (["NA", "01/02/2024", "03/02/2024"], "line 3.*column of dates"),
        (["2024-01-31", "2024-02-30"], "line 3.*column of dates"),
        ([*["ND"] * 50, *map(str, range(20))], "line 2.*not a number"),
        ([[1], [2, 3]], "lists"),
    ],
)
def test_what_has_no_one_reading_is_refused(cells, cause):
    with pytest.raises(InputError, match=cause):
        column(cells)


@pytest.mark.parametrize(
    "text", ["a;b\n1,234;1\n5;2", "a\tb\n1,234\t0,5\n5\t2", "a;b\n1.234;0.5\n5;2"]
)
def test_the_table_settles_a_decimal_mark(write, text):
    assert list(columns(write("a.csv", text))["a"]) == [1.234, 5]


@pytest.mark.parametrize("text", ["a;b\n1.234;0,5\n5;2", "a;b\n1,234;0.5\n5;2"])
def test_a_mark_that_may_group_thousands_is_refused(write, text):
    with pytest.raises(InputError, match=r"line 2, column 'a'.*decimals or thousands"):
        columns(write("a.csv", text))


def test_a_closing_total_is_refused_in_every_column(write):
    path = write("a.csv", "y,group\n1,a\n2,b\n3,Total\n")
    with pytest.raises(InputError, match="line 4, column 'group': 'Total' looks like a summary"):
        typed.column(path, formats.read(path), 0)


def test_a_table_as_r_writes_it(write):
    text = '"","Stage","Mass (g)","Sex","Clutch","Date Egg"\n'
    text += '"1","Adult, 1 Egg",NA,NA,TRUE,2007-11-11\n'
    text += '"2","Adult, 1 Egg",3800,"MALE",FALSE,2007-11-16\n'
    text += '"3","Chick",3250,"FEMALE",NA,NA\n'
    read = columns(write("a.csv", text))
    np.testing.assert_array_equal(read["Mass (g)"], [NAN, 3800, 3250])
    np.testing.assert_array_equal(read["Clutch"], [1, 0, NAN])
    assert levels_and_codes(read["Sex"]) == (["FEMALE", "MALE"], [-1, 1, 0])
    assert levels_and_codes(read["Stage"]) == (["Adult, 1 Egg", "Chick"], [0, 0, 1])
    assert read["Date Egg"][1] == pd.Timestamp("2007-11-16")


@pytest.mark.parametrize("name", ["a.parquet", "a.dta"])
def test_a_typed_category_keeps_its_order(folder, name):
    dose = pd.Categorical(["high", None, "NA", "low"], ["low", "unused", "high", "NA"])
    frame = pd.DataFrame({"dose": dose, "code": pd.Categorical([10, 2, 2, None])})
    if name == "a.dta":
        frame.assign(code=frame["code"].cat.rename_categories(str)).to_stata(name)
    else:
        frame.to_parquet(name, row_group_size=2)
    read = columns(folder / name)
    assert levels_and_codes(read["dose"]) == (["low", "high", "NA"], [1, -1, 2, 0])
    assert levels_and_codes(read["code"]) == (["2", "10"], [1, 0, 0, -1])


def test_the_labels_and_missing_codes_of_stata(folder):
    frame = pd.DataFrame(
        {
            "scale": [1, 2, 3, 1],
            "shared": [1, 2, 3, 3],
            "income": np.int32([5, 123456, 7, 8]),
            "seen": pd.to_datetime(["2024-01-31", None, "2024-01-31", "2024-01-31"]),
        }
    )
    labels = {
        "scale": {1: "never", 3: "always"},
        "shared": {1: "yes", 2: "no", 3: "no"},
        "income": {123456: "refused"},
    }
    path = folder / "a.dta"
    frame.to_stata(path, value_labels=labels, convert_dates={"seen": "td"}, byteorder="<")
    code_a = struct.pack("<i", 2147483622)  # Stata's .a, which pandas cannot write
    path.write_bytes(path.read_bytes().replace(struct.pack("<i", 123456), code_a))
    read = columns(path)
    assert levels_and_codes(read["scale"]) == (["never", "2", "always"], [0, 1, 2, 0])
    assert levels_and_codes(read["shared"]) == (["yes", "no"], [0, 1, 1, 1])
    np.testing.assert_array_equal(read["income"], [5, NAN, 7, 8])
    assert list(read["seen"][:2]) == [pd.Timestamp("2024-01-31"), pd.NaT]


def test_a_measurement_with_one_label_is_no_category(folder):
    pd.DataFrame({"age": range(70, 100)}).to_stata("a.dta", value_labels={"age": {99: "refused"}})
    with pytest.raises(InputError, match="row 29, column 'age': 'refused' is not a number"):
        columns(folder / "a.dta")
