import numpy as np
import pandas as pd
import pytest

from stls.errors import InputError
from stls.files import points

POINTS = [[1.5, -2.25], [3.0, 4.125], [-0.5, 0.001]]
NAMED, NUMBERED = ["a", "b c", "d"], [0, 1, 2]
CLEAN = "id,x,y\na,1.5,-2.25\nb c,3,4.125\nd,-0.5,1e-3\n"
BARE = "1.5,-2.25\n3,4.125\n-0.5,1e-3\n"


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        (CLEAN, NAMED),
        (CLEAN.replace(",", "\t"), NAMED),
        (CLEAN.replace(",", " , "), NAMED),
        (CLEAN.replace(",", ";").replace(".", ","), NAMED),
        ("\ufeff" + CLEAN.replace("\n", "\r\n"), NAMED),
        (CLEAN.replace("\n", ",\n"), NAMED),
        ("# made in 2024\n\n" + CLEAN.replace("\nb", "\n,,\n# a note, in full\nb") + "\n\n", NAMED),
        ("Wing landmarks, 2024 batch,\nleft side,,\n\n" + CLEAN, NAMED),
        (CLEAN.partition("\n")[2], NAMED),
        ("A title\n" + CLEAN.partition("\n")[2], NAMED),
        ('x y\n"a" 1.5 -2.25\n"b c"   3 4.125\n"d" -0.5 0.001', NAMED),
        ("X,Y,Name,Note\n1.5,-2.25,a,fine\n3,4.125,b c,\n-0.5,0.001,d,odd", NAMED),
        (",id,x,y\n0,a,1.5,-2.25\n1,b c,3,4.125\n2,d,-0.5,0.001", NAMED),
        ("x,ID,y\n1.5,30,-2.25\n3,10,4.125\n-0.5,20,0.001", ["30", "10", "20"]),
        (",0,1\n5,1.5,-2.25\n9,3,4.125\n7,-0.5,0.001", ["5", "9", "7"]),
        ("region,x,y\n2,1.5,-2.25\n0,3,4.125\n1,-0.5,0.001", ["2", "0", "1"]),
        ("007,1.5,-2.25\n010,3,4.125\n100,-0.5,0.001", ["007", "010", "100"]),
        ("NA,1.5,-2.25\nEU,3,4.125\nAS,-0.5,0.001", ["NA", "EU", "AS"]),
        ("# id x y\n30 1.5 -2.25\n10 3 4.125\n20 -0.5 0.001", ["30", "10", "20"]),
        (BARE, NUMBERED),
        ("x,y\n" + BARE, NUMBERED),
        ("species,x,y\noak,1.5,-2.25\nash,3,4.125\noak,-0.5,0.001", NUMBERED),
        ("x,y\n" + BARE.replace("\n", ",\n"), NUMBERED),
        (
            "x\ty\tring\n" + BARE.replace(",", "\t").replace("\n", "\t1,22,333,4444,55555,6\n"),
            NUMBERED,
        ),
        ("u,v\nmm,mm\n" + BARE, NUMBERED),
        ("Pixel size,0.5\nu,v\n" + BARE, NUMBERED),
        (CLEAN.replace("id,x,y", "id,0,1"), NAMED),
        (CLEAN.replace("id,x,y", '"id,x,y"'), NAMED),
        (CLEAN.replace("id,x,y", "#,x,y"), NAMED),
        (" 0 1\n5 1.5 -2.25\n9 3 4.125\n7 -0.5 0.001", ["5", "9", "7"]),
        (CLEAN.replace("b c", ' "b, c"'), ["a", "b, c", "d"]),
        (CLEAN.replace("b c", '"b\n\n# c"'), ["a", "b\n\n# c", "d"]),
        (CLEAN.replace("b c", "#"), ["a", "#", "d"]),
        (CLEAN.replace("b c", '5" nail'), ["a", '5" nail', "d"]),
        ("g|1|a,1.5,-2.25\ng|2|a,3,4.125\ng|3|a,-0.5,0.001", ["g|1|a", "g|2|a", "g|3|a"]),
        ("Points of run 12\n" + BARE.replace(",", "   "), NUMBERED),
        (BARE.replace(",", ";").replace(".", ","), NUMBERED),
    ],
)
def test_text_as_people_save_it(write, text, ids):
    file = points.read(write("a.csv", text))
    assert (file.points.tolist(), file.ids.to_pylist()) == (POINTS, ids)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no rows"),
        ("id,x,y", "no table of numbers"),
        (CLEAN.replace("4.125", ""), "line 3, column 'y': a missing"),
        (CLEAN.replace("4.125", "inf"), "line 3, column 'y': a missing or infinite"),
        (CLEAN.replace("1.5,-2.25", ","), "line 2"),
        (BARE.replace("1.5", "NA"), "line 1, column '0': a missing"),
        (",,0\n1,2,3\n4,5,6", "line 1, column '0': a missing"),
        (BARE.replace("1.5", "l.5"), "line 1, column '0': 'l.5' is not a number"),
        (BARE.replace("3,", "#DIV/0!,"), "line 2: '#DIV/0!'"),
        (CLEAN.replace("b c", "#2"), "may begin a comment or a row"),
        (CLEAN.replace("id,x,y", "id,x,y,note"), "line 1: 4 cells, where 3"),
        ("x,y\n" + BARE.replace("\n", ",7\n"), "line 1: 2 cells, where 3"),
        (CLEAN.replace("4.125", "4,125"), "line 3: 4 cells"),
        (CLEAN.replace("b c", "a"), "'a' is used twice"),
        (CLEAN.replace("a,", '",').replace("d,-", '",-'), "line 2: a quotation mark runs on"),
        ('" 1\n" 2\n3 4', "line 1: a quotation mark runs on"),
        (CLEAN.replace("b c", '"b'), "line 3: a quotation mark is never closed"),
        (CLEAN.replace("1.5,-2.25", "lost,lost"), "line 2, column 'x': 'lost'"),
        ("id,x,y\na,1.5,\nb,2.5,", "line 2, column 'y': a missing"),
        (CLEAN + "Total,4,1.876", "summary row"),
        ("x\ty\n1,234\t5\n2,500\t7", "decimals or thousands"),
        ("x;y\n1,5;2.5\n3;4", "decimals or thousands"),
        ("x,y\n1.5 mm,2\n2.5 mm,3", "'1.5 mm' is not a number"),
        ("".join(f"{k},{k * k}.5,1\n" for k in range(9)), "say --id 0"),
        ("1\n" * 600_000, "limit of 500,000 rows"),
    ],
    ids=lambda value: value[:25],
)
def test_damaged_or_ambiguous_text_names_the_cause(write, text, cause):
    with pytest.raises(InputError, match=cause):
        points.read(write("a.csv", text))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a.csv", "not UTF-8"),
        ("a.npy", "not a .npy"),
        ("a.parquet", "not a parquet"),
        ("a.xlsx", "not an .xlsx"),
        ("a.dta", "not a Stata file"),
        ("a.csv.gz", "not a gzip file"),
        ("a.npy.gz", "unpack it"),
        ("a.xls", "save it as"),
    ],
)
def test_a_file_of_another_kind(folder, name, cause):
    (folder / name).write_bytes(CLEAN.encode("utf-16"))
    with pytest.raises(InputError, match=cause):
        points.read(folder / name)


FRAME = pd.DataFrame(POINTS, columns=["x", "y"])


@pytest.mark.parametrize(
    ("frame", "ids"),
    [
        (FRAME, NUMBERED),
        (FRAME.set_axis([4, 9, 2]), [4, 9, 2]),
        (FRAME.set_axis(pd.RangeIndex(10, 13)), [10, 11, 12]),
        (FRAME.set_axis(pd.Index(NAMED, name="word")), NAMED),
        (FRAME.assign(id=[7, 8, 9]), [7, 8, 9]),
        (pd.DataFrame({"word": pd.Categorical(NAMED), "vector": POINTS}), NAMED),
        (pd.concat([pd.Series(["1", "5", "9"], name="code"), FRAME], axis=1), ["1", "5", "9"]),
    ],
)
def test_parquet(folder, frame, ids):
    frame.to_parquet("a.parquet")
    file = points.read(folder / "a.parquet")
    assert (file.points.tolist(), file.ids.to_pylist()) == (POINTS, ids)


@pytest.mark.parametrize("kind", [">f8", "f2", "u1"])
def test_npy(folder, kind):
    np.save("a.npy", np.asfortranarray([[0, 2], [1, 4], [2, 9]], kind))
    assert points.read(folder / "a.npy").points.tolist() == [[0, 2], [1, 4], [2, 9]]


def test_choosing_columns(write):
    path = write("a.csv", "w,Key,Y,x\n9,5,-2.25,1.5\n9,7,4.125,3\n9,6,0.001,-0.5")
    for id_column, columns in (("key", "X,y"), ("1", "3,2")):
        file = points.read(path, id_column, columns)
        assert (file.points.tolist(), file.ids.to_pylist()) == (POINTS, ["5", "7", "6"])
    with pytest.raises(InputError, match="did you mean 'Key'"):
        points.read(path, "Kay")


def test_rows_can_be_numbered_in_spite_of_their_ids(write):
    file = points.read(write("a.csv", CLEAN.replace("b c", "a")), "none")
    assert (file.points.tolist(), file.ids.to_pylist()) == (POINTS, NUMBERED)


@pytest.mark.parametrize(("width", "rows"), [(2, 3), (3, 3), (4, 2)])
def test_only_a_long_count_is_taken_for_the_header_of_pandas(folder, width, rows):
    pd.DataFrame(np.full((2, width), 0.5)).to_csv("a.csv", index=False)
    assert points.read(folder / "a.csv").points.shape == (rows, width)


def test_an_index_is_found_by_its_name(folder):
    FRAME.set_axis(pd.Index([4, 9, 2], name="cell")).assign(id=NAMED).to_parquet("a.parquet")
    assert points.read(folder / "a.parquet", "cell").ids.to_pylist() == [4, 9, 2]


def test_single_precision_is_kept(folder):
    np.save("a.npy", np.float32(POINTS))
    pd.DataFrame({"vector": list(np.float32(POINTS))}).to_parquet("a.parquet")
    for name in ("a.npy", "a.parquet"):
        assert points.read(folder / name).points.dtype == np.float32
