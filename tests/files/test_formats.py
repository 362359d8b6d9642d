"""Each tool's export of the same three points."""

import datetime
import decimal
import json
import re
import struct
import sys
import uuid

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from stls.errors import InputError
from stls.files import formats, points, typed
from stls.files import write as writing

XYZ = [[1.5, -2.25, 7.0], [3.0, 4.125, 8.0], [-0.5, 0.25, 9.5]]
XY = [row[:2] for row in XYZ]
NUMBERED, COUNTED, NAMED = [0, 1, 2], ["1", "2", "3"], ["p1", "p2", "p3"]


def rows(template):
    return "".join(template.format(x=x, y=y, z=z, n=n) + "\n" for n, (x, y, z) in enumerate(XYZ, 1))


def markups(*lists):
    return json.dumps({"markups": [{"coordinateSystem": s, "controlPoints": p} for s, p in lists]})


def read(path, *options):
    file = points.read(path, *options)
    return file.points.tolist(), file.ids.to_pylist()


POINTS = [{"label": label, "position": row} for label, row in zip(NAMED, XYZ, strict=True)]
FCSV = "# Markups fiducial file version = 5.6\n# CoordinateSystem = LPS\n"
FCSV += "# columns = id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID\n"
PLY = "ply\nformat {} 1.0\ncomment by hand\nelement vertex 3\nproperty short flags\n"
PLY += "property float x\nproperty float y\nproperty double z\nproperty uchar red\n"
PLY += "element face 2\nproperty list uchar int vertex_indices\nend_header\n"
ASCII_PLY = PLY.format("ascii") + rows("9 {x} {y} {z} 255") + "3 2 1 0\n4 0 1 2 0\n"
TPS = "LM=3\n" + rows("{x} {y}") + "IMAGE=wing 1.jpg\nID=0\n"
MOLECULE = "3\n-76.4\n" + rows("C  {x} {y} {z}")
PCD = "# .PCD v0.7\nVERSION 0.7\nFIELDS _ y x z\nSIZE 1 4 4 8\nTYPE U F F F\nCOUNT 2 1 1 1\n"
PCD += "WIDTH 3\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS 3\nDATA {}\n"
PDB = rows("ATOM  {n:5}  CA  GLY A{n:4}    {x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00           C")
VIZIER_ALIGNED = (
    "#RESOURCE=yCat_1\n#Table\tI_1_out:\n#---Details of Columns:\n"
    "    HR            (A4)   Number [ucd=meta.id;meta.main]\n"
    "    Sp            (A3)   Type [ucd=src.spType]\n"
    "    RAJ2000 (deg) (F6.3) Right ascension\n    DEJ2000 (deg) (F6.3) Declination\n"
    "---- --- ------ ------\n         RAJ200 DEJ200\nHR   Sp  0(deg) 0(deg)\n"
    "---- --- ------ ------\n"
    + rows("p{n}       {x:6.3f} {y:6.3f}")
    + "---- --- ------ ------\n#END#\n"
)


def vizier(separator):
    table = "_r;_RAJ2000;_DEJ2000;HR;RAJ2000;DEJ2000;Vmag\narcmin;deg;deg; ;deg;deg;mag\n"
    table += "--;-----;-----;--;-----;-----;----\n" + rows("1.5;0;0;p{n};{x};{y};    ")
    comments = "#\n#   VizieR Astronomical Server\n\n#RESOURCE=yCat_1\n#Table\tI_1_out:\n"
    comments += "#Column\tHR\t(A2)\tNumber\t[ucd=meta.id;meta.main]\n"
    return comments + table.replace(";", separator)


EXPORTS = {
    "imagej.csv": (
        " ,Label,Area,X,Y,XM,YM,Slice\n" + rows("{n},a.tif,5,{x},{y},0,0,1"),
        XY,
        COUNTED,
    ),
    "imagej_mass.txt": ("Area\tXM\tYM\n" + rows("5\t{x}\t{y}"), XY, NUMBERED),
    "qupath.tsv": (
        "Image\tObject ID\tName\tCentroid X µm\tCentroid Y µm\tNucleus: Area µm^2\n"
        + rows("1, left.tif\tp{n}\t\t{x}\t{y}\tNaN"),
        XY,
        NAMED,
    ),
    "qupath_old.txt": (
        "Image\tName\tCentroid X px\tCentroid Y px\tArea\n" + rows("a.tif\tTumor\t{x}\t{y}\t4"),
        XY,
        NUMBERED,
    ),
    "trackmate.csv": (
        "LABEL,ID,QUALITY,POSITION_X,POSITION_Y,POSITION_Z,FRAME\n"
        "Label,Spot ID,Quality,X,Y,Z,Frame\n"
        "Label,Spot ID,Quality,X,Y,Z,Frame\n,,(quality),(µm),(µm),(µm),\n"
        + rows("p{n},{n},9,{x},{y},{z},0"),
        XYZ,
        NAMED,
    ),
    "cellprofiler.csv": (
        "Image,Nuclei,Nuclei,Nuclei,Nuclei,Nuclei\nImageNumber,ObjectNumber,AreaShape_Center_X,"
        "AreaShape_Center_Y,Location_Center_X,Location_Center_Y\n" + rows("1,{n},0,0,{x},{y}"),
        XY,
        COUNTED,
    ),
    "napari.csv": ("index,axis-0,axis-1,axis-2,size\n" + rows("{n},{z},{y},{x},4"), XYZ, COUNTED),
    "regionprops.csv": ("area,centroid-0,centroid-1\n" + rows("9,{y},{x}"), XY, NUMBERED),
    "y_first.csv": ("Y,X\n" + rows("{y},{x}"), XY, NUMBERED),
    "z_first.csv": ("z [nm],size,y [nm],x [nm]\n" + rows("{z},4,{y},{x}"), XYZ, NUMBERED),
    "unknown_y_first.csv": ("spot_y,spot_x\n" + rows("{y},{x}"), XY, NUMBERED),
    "visium.csv": (
        "barcode,in_tissue,array_row,array_col,pxl_row_in_fullres,pxl_col_in_fullres\n"
        + rows("p{n},1,0,{n},{y},{x}"),
        XY,
        NAMED,
    ),
    "visium_list.csv": (
        rows("ACGCCTGACACGCGCT-{n},1,0,{n},{y},{x}"),
        XY,
        [f"ACGCCTGACACGCGCT-{n}" for n in "123"],
    ),
    "ruled.csv": ("ra;dec;B\ndeg;deg;mag\n----;----;-\n" + rows("{x};{y};9"), XY, NUMBERED),
    "vizier.tsv": (vizier("\t"), XY, NAMED),
    "vizier_semicolons.tsv": (vizier(";"), XY, NAMED),
    "vizier_bars.txt": (vizier("|") + "\n#Table\tnotes:\nN|Note\n | \n-|----\n1|a|b\n", XY, NAMED),
    "vizier_aligned.txt": (VIZIER_ALIGNED, XY, NAMED),
    "atoms.pdb": ("HEADER    TEST\nMODEL        1\n" + PDB + "ENDMDL\nEND\n", XYZ, COUNTED),
    "cloud.pcd": (PCD.format("ascii") + rows("0 0 {y} {x} {z}"), XYZ, NUMBERED),
    "oldest.pcd": ("COLUMNS x y\nPOINTS 3\nDATA ascii\n" + rows("{x} {y}"), XY, NUMBERED),
    "properties.xyz": (
        '3\npbc="T T T" Properties=id:I:1:forces:R:3:species:S:1:pos:R:3 energy=1\n'
        + rows("{n} 0 0 0 C {x} {y} {z}"),
        XYZ,
        NUMBERED,
    ),
    "scaled.tps": (TPS + "SCALE=0,5\n", (np.array(XY) / 2).tolist(), NUMBERED),
    "thunderstorm.csv": (
        '"id","frame","x [nm]","y [nm]","uncertainty_xy [nm]"\n' + rows("{n},1,{x},{y},9"),
        XY,
        COUNTED,
    ),
    "thunderstorm_quoted.csv": (
        '"id,""frame"",""x [nm]"",""y [nm]"",""sigma [nm]"""\n' + rows("{n},1,{x},{y},9"),
        XY,
        COUNTED,
    ),
    "sextractor.cat": (
        "#   1 NUMBER  Running number\n#   2 FLUX_APER  Flux [count]\n#   4 XWIN_IMAGE  x [pixel]\n"
        "#   5 YWIN_IMAGE  y [pixel]\n#   6 VIGNET\n" + rows("  {n}  5 6  {x}  {y} 0 0"),
        XY,
        COUNTED,
    ),
    "new.fcsv": (FCSV + rows('{n},{x},{y},{z},0,0,0,1,1,1,0,p{n},"a, b",\r,2,0'), XYZ, NAMED),
    "repeats.fcsv": (FCSV + rows("{n},{x},{y},{z},0,0,0,1,1,1,0,F,,"), XYZ, COUNTED),
    "slicer3.fcsv": ("# version = 2\n" + rows("p{n},{x},{y},{z},1,1"), XYZ, NAMED),
    "slicer.csv": (
        "label,l,p,s,defined,selected,description\n" + rows("p{n},{x},{y},{z},1,1,"),
        XYZ,
        NAMED,
    ),
    "one.mrk.json": (markups(("RAS", POINTS)), XYZ, NAMED),
    "unlabelled.mrk.json": (markups(("LPS", [{"position": row} for row in XYZ])), XYZ, NUMBERED),
    "mixed.mrk.json": (
        markups(("LPS", POINTS[:2]), ("RAS", [{"label": "p3", "position": [0.5, -0.25, 9.5]}])),
        XYZ,
        NAMED,
    ),
    "wing.TPS": (TPS, XY, NUMBERED),
    "commas.tps": (TPS.replace(".", ","), XY, NUMBERED),
    "curves.txt": ("lm3=0\nCURVES=1\nPOINTS=3\n" + rows("{x}\t{y}\t{z}") + "ID=a", XYZ, NUMBERED),
    "molecule.xyz": (MOLECULE, XYZ, NUMBERED),
    "atomic_numbers.xyz": ("3\n\n" + rows("6 {x} {y} {z} 0.1"), XYZ, NUMBERED),
    "extended.xyz": (
        '3\nLattice="1 0 0" pbc="F"\n' + rows("H{n} {x} {y} {z} 0 0 0"),
        XYZ,
        NUMBERED,
    ),
    "cloud.xyz": (rows("{x} {y} {z} 255 0 {n}"), XYZ, NUMBERED),
    "survey.xyz": (rows("{n},{x},{y},{z}"), XYZ, COUNTED),
    "counted.xyz": ("3\n" + rows("{x} {y} {z} 9"), XYZ, NUMBERED),
    "cloudcompare.xyz": ("//X,Y,Z,R,G,B\n3\n" + rows("{x},{y},{z},1,2,3"), XYZ, NUMBERED),
    "ibug.pts": ("version: 1\nn_points:  3\n{\n" + rows("{x} {y}") + "}", XY, NUMBERED),
    "leica.pts": ("3\n" + rows("{x} {y} {z} -1024 1 2 3"), XYZ, NUMBERED),
    "landmark.pts": ("Version 1.0\n3\n" + rows("p{n}  {x}  {y}  {z}"), XYZ, NAMED),
    "mesh.ply": (ASCII_PLY, XYZ, NUMBERED),
    "mesh.obj": (
        "o a\n" + rows("v {x} {y} {z} 1 0 0\nvn 0 0 1\nvt 0 0") + "f 3/1 3/1 2/2",
        XYZ,
        NUMBERED,
    ),
    "nodes.emb": ("3 2\n" + rows("{n} {x} {y} "), XY, COUNTED),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", EXPORTS)
def test_exports(write, name, newline):
    text, *expected = EXPORTS[name]
    assert read(write(name, text.replace("\n", newline))) == tuple(expected)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.tps", TPS + TPS, "holds 2 specimens"),
        ("a.tps", TPS.replace("LM=3", "LM=4"), "declares 4 rows but has 3"),
        ("a.xyz", MOLECULE + MOLECULE, "holds 2 frames"),
        ("a.xyz", "5" + MOLECULE[1:], "declares 5 rows but has 3"),
        ("a.pts", "2\n" + rows("{x} {y} {z}"), "declares 2 rows but has 3"),
        ("a.ply", ASCII_PLY.replace("9 3.0 4.125 8.0 255\n", ""), "declares 5 rows but has 4"),
        ("a.tps", TPS + "SCALE=0\n", "line 7: SCALE must be a positive number"),
        ("a.pdb", f"MODEL 1\n{PDB}ENDMDL\nMODEL 2\n{PDB}ENDMDL\n", "holds 2 models"),
        ("a.pdb", f"{PDB}END\n{PDB}END\n", "holds 2 models"),
        ("a.pdb", PDB[:-40], "line 3: x, y and z must fill"),
        ("a.pcd", PCD.format("ascii") + "0 0 1 2 3", "declares 3 rows but has 1"),
        ("a.pcd", PCD.format("binary") + 20 * "a", "declares 3 rows but has 1"),
        ("a.pcd", PCD.format("binary_compressed") + 20 * "a", "compressed points"),
        ("a.tsv", vizier(";") + vizier(";"), "holds 2 tables"),
        ("a.xyz", "1\nProperties=species:S:1:velo:R:3\nC 1 2 3", "has no position"),
        ("a.xyz", "1\nProperties=species:S:1:pos:R:3\nC 1 2 3 4", "line 3: 5 cells"),
        ("a.xyz", MOLECULE + "1\n\nC 1 2 3", "holds 2 frames"),
        ("a.xyz", "9" * 5000 + MOLECULE[1:], "5,000 digits"),
        ("a.pts", "9" * 5000 + "\n" + rows("{x} {y} {z}"), "5,000 digits"),
        ("a.tps", TPS.replace("LM=3", "LM=" + "9" * 5000), "5,000 digits"),
        ("a.vec", "2 " + "9" * 5000 + "\na 1 2\nb 1 2\n", "5,000 digits"),
        ("a.ply", PLY.format("binary_big_endian").replace("float x", "O x"), "cannot find"),
        (
            "a.ply",
            PLY.format(f"binary_big_endian\nelement a {10**20}\nproperty int b\ncomment"),
            "declares 3 rows but has 0",
        ),
        ("a.obj", "v 1 2 3\nv 1 2\n", "line 2: 2 cells"),
        ("a.json", '{"points": []}', "not Slicer markups"),
        ("a.vec", "2 2\na 1 2\nb 1 2 3\n", "line 3: expected a word and 2 numbers"),
        ("a.csv", "spot_x,spot_y,area\n" + rows("{x},{y},{z}"), "name them with --columns"),
        ("a.csv", "x [px],y [px],x [nm],y [nm]\n" + rows("{x},{y},1,2"), "with --columns"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_in_full_is_refused(write, name, text, cause):
    with pytest.raises(InputError, match=cause):
        points.read(write(name, text))


@pytest.mark.parametrize(
    "names",
    ["x,y,z,w", ",".join("abcdefghijklmnopqrstuvwxyz") + ",aa", "a_x,a_y,b_x,b_y", "dim0,dim1"],
)
def test_every_number_of_a_plain_table_is_a_coordinate(write, names):
    row = ",".join("0.5" for _ in names.split(","))
    assert points.read(write("a.csv", f"{names}\n{row}\n{row}")).names == names.split(",")


@pytest.mark.parametrize(
    ("name", "text", "placed", "unplaced"),
    [
        ("a.tps", "LM=3\n5 6\n-1.00000 -1.00000\n7 8", [0, 2], [1]),
        ("a.pcd", PCD.format("ascii") + "0 0 1 2 3\n0 0 nan nan nan\n0 0 4 5 6", [0, 2], [1]),
        ("a.tsv", vizier(";").replace("0;0;p2;3.0;4.125", " ; ;p2; ; "), ["p1", "p3"], ["p2"]),
        ("a.tps", "LM=3\n-5 6\n-1 -1\n7 8", NUMBERED, []),
        ("a.pts", "Version 1.0\n3\na 1 2 3\nb 9999 9999 9999\nc 4 5 6", ["a", "c"], ["b"]),
        (
            "a.fcsv",
            FCSV + "1,1,2,3,0,0,0,1,1,1,0,a,,,2,0\n2,,,,0,0,0,1,1,1,0,b,,,0,0",
            ["a"],
            ["b"],
        ),
        (
            "a.mrk.json",
            markups(("LPS", [POINTS[0] | {"positionStatus": "missing"}, *POINTS[1:]])),
            NAMED[1:],
            NAMED[:1],
        ),
    ],
)
def test_landmarks_that_were_not_placed_are_set_aside(write, name, text, placed, unplaced):
    file = points.read(write(name, text))
    assert (file.ids.to_pylist(), file.unplaced.to_pylist()) == (placed, unplaced)
    assert len(file.points) == len(placed)


@pytest.mark.parametrize("counts", ["", "20 2\n"])
def test_any_word_is_an_id(write, counts):
    words = [*"abcdefghijk", "#", '"', ",", "nan", "1990", "#tag", "\xa0", "a\u2028b", '"q"']
    text = counts + "".join(f"{word} {k}.5 -1 \n" for k, word in enumerate(words))
    assert read(write("a.txt", text)) == ([[k + 0.5, -1] for k in range(20)], words)


def binary_ply(order="<"):
    vertices = b"".join(struct.pack(f"{order}hffdB", 9, *row, 255) for row in XYZ)
    faces = struct.pack(f"{order}B3iB4i", 3, 2, 1, 0, 4, 0, 1, 2, 0)
    kind = "binary_little_endian" if order == "<" else "binary_big_endian"
    return PLY.format(kind).encode() + vertices + faces


@pytest.mark.parametrize("order", "<>")
def test_binary_ply_with_faces_of_two_sizes(folder, order):
    (folder / "a.ply").write_bytes(binary_ply(order))
    assert read(folder / "a.ply") == (XYZ, NUMBERED)


def binary_pcd():
    body = b"".join(struct.pack("<2xffd", y, x, z) for x, y, z in XYZ)
    return PCD.format("binary").encode() + body + bytes(100)


def compressed_pcd():
    x, y, z = zip(*XYZ, strict=True)
    # The six bytes of padding are one literal zero, and a copy of five that overlaps itself.
    packed = bytes([0, 0, 3 << 5, 0])
    for part in (struct.pack("<6f", *y, *x), struct.pack("<3d", *z)):
        packed += bytes([len(part) - 1]) + part
    return PCD.format("binary_compressed").encode() + struct.pack("<II", len(packed), 54) + packed


def word2vec(end=b"\n"):
    vectors = (struct.pack("<3f", *row) for row in XYZ)
    entries = (word.encode() + b" " + each + end for word, each in zip(NAMED, vectors, strict=True))
    return b"3 3\n" + b"".join(entries)


def votable():
    fields = '<FIELD name="id" datatype="char" arraysize="*"/><FIELD name="N" datatype="int"/>'
    fields += '<FIELD name="DE_ICRS" datatype="double"/><FIELD name="RA_ICRS" datatype="double"/>'
    data = rows("<TR><TD>p{n}</TD><TD/><TD>{y}</TD><TD>{x}</TD></TR>")
    table = f"<TABLE>{fields}<DATA><TABLEDATA>{data}</TABLEDATA></DATA></TABLE>"
    return f'<VOTABLE version="1.4"><RESOURCE>{table}</RESOURCE></VOTABLE>'.encode()


BYTES = {
    "binary.pcd": (binary_pcd(), XYZ, NUMBERED),
    "compressed.pcd": (compressed_pcd(), XYZ, NUMBERED),
    "word2vec.bin": (word2vec(), XYZ, NAMED),
    "gensim.bin": (word2vec(end=b""), XYZ, NAMED),
    "vizier.vot": (votable(), XY, NAMED),
    "windows.tps": (TPS.replace("wing", "crâne").encode("cp1252"), XY, NUMBERED),
    "windows.xyz": (MOLECULE.replace("-76.4", "in Å").encode("cp1252"), XYZ, NUMBERED),
    "windows.fcsv": ((FCSV + rows("{n},{x},{y},{z},,,,,,,,p{n},é,")).encode("cp1252"), XYZ, NAMED),
    "windows.csv": (
        ("# é\nid,Centroid X µm,Centroid Y µm,A,Note\n" + rows("p{n},{x},{y},5,é")).encode(
            "cp1252"
        ),
        XY,
        NAMED,
    ),
}


@pytest.mark.parametrize("name", BYTES)
def test_exports_that_are_not_utf8_text(folder, name):
    content, *expected = BYTES[name]
    (folder / name).write_bytes(content)
    assert read(folder / name) == tuple(expected)


def test_a_stray_byte_is_refused_in_ids_labels_and_categories(folder):
    path = folder / "a.csv"
    path.write_bytes("name,x,y\ncafé,1.5,2\ncafè,3,4\n".encode("cp1252"))
    assert read(path, "none")[1] == [0, 1]
    for use in (
        lambda: points.read(path),
        lambda: points.read(path, label="name"),
        lambda: typed.column(path, formats.read(path), 0),
    ):
        with pytest.raises(InputError, match=r"line 2, column 'name': .* is not UTF-8"):
            use()


def test_a_votable_is_not_followed_to_another_file(write):
    stream = '<BINARY><STREAM href="rows.bin"/></BINARY>'
    text = re.sub("(?s)<TABLEDATA>.*</TABLEDATA>", stream, votable().decode())
    with pytest.raises(InputError, match="only links to its rows"):
        points.read(write("a.vot", text))


def test_a_residue_keeps_its_first_conformation(write):
    first, second, third = PDB.splitlines(keepends=True)
    other = second[:16] + "B" + second[17:30] + third[30:]
    lines = [first, second[:16] + "A" + second[17:], other, third[:16] + "B" + third[17:]]
    file = points.read(write("a.pdb", "".join(lines)))
    assert (file.points.tolist(), file.notes) == (XYZ, ["alternate locations left out 1"])


@pytest.mark.parametrize(
    ("record", "name", "residue", "ending", "element"),
    [
        ("ATOM", " CA ", "GLY", "", "C"),
        ("ATOM", "CA  ", "GLY", "", "C"),
        ("ATOM", "CA  ", " CA", "", "Ca"),
        ("ATOM", "1HB ", "ALA", "", "H"),
        ("HETATM", "HG21", "UNL", "", "H"),
        ("HETATM", "CL1 ", "UNL", "", "Cl"),
        ("HETATM", " X1 ", "UNL", "FE2+", "Fe"),
        ("ATOM", " N2 ", "UNL", " NA", "N"),
        ("ATOM", " C2 ", "UNL", " A", "C"),
    ],
)
def test_the_element_of_an_atom(write, record, name, residue, ending, element):
    line = f"{record:6}    1 {name} {residue}{PDB[20:76]}{ending}"
    assert points.read(write("a.pdb", line)).labels.values.to_pylist() == [element]


def save_ldac(path):
    fits = pytest.importorskip("astropy.io.fits")
    x, y, z = np.array(XYZ).T
    head = [fits.Column("Field Header Card", "80A", array=["END"])]
    objects = [
        fits.Column("NUMBER", "J", array=[4, 9, 2]),
        fits.Column("FLUX_APER", "2E", array=np.c_[z, z]),
        fits.Column("X_IMAGE", "E", array=x),
        fits.Column("Y_IMAGE", "E", array=y),
    ]
    parts = [
        fits.BinTableHDU.from_columns(columns, name=name)
        for name, columns in (("LDAC_IMHEAD", head), ("LDAC_OBJECTS", objects))
    ]
    fits.HDUList([fits.PrimaryHDU(), *parts]).writeto(path)


def test_fits_ldac(folder):
    save_ldac(folder / "a.cat")
    assert read(folder / "a.cat") == (XY, [4, 9, 2])


def test_a_missing_extra_is_named(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "astropy.io", None)
    with pytest.raises(InputError, match=r'pip install "\.\[formats\]"'):
        points.read(write("a.fits", "SIMPLE  =    T"))


UUIDS = [uuid.UUID(int=k) for k in range(3)]


@pytest.mark.parametrize(
    ("column", "ids"),
    [
        (pa.array([each.bytes for each in UUIDS], pa.binary(16)), [str(each) for each in UUIDS]),
        (pa.array(NAMED, pa.large_string()).dictionary_encode(), NAMED),
        (pa.array([b"a", b"b", b"c"]), ["a", "b", "c"]),
        (pa.array([b"\xff", b"b", b"c"]), ["ff", "62", "63"]),
        (pa.array([decimal.Decimal(each) for each in COUNTED]), COUNTED),
        (
            pa.array([datetime.date(2020, 1, k) for k in (1, 2, 3)]),
            [f"2020-01-0{k}" for k in "123"],
        ),
        (pa.array([2**63, 1, 2], pa.uint64()), [2**63, 1, 2]),
        (pa.array([["a"], ["b"], ["a", "b"]]), ["['a']", "['b']", "['a', 'b']"]),
    ],
    ids=lambda value: str(getattr(value, "type", "")),
)
def test_parquet_ids_of_any_type_can_be_written(folder, column, ids):
    extras = {
        "image": [b"\xff\xd8"] * 3,
        "tokens": [[1], [2, 3], []],
        "seen": [pd.Timestamp(0)] * 3,
    }
    position = [{"u": x, "v": [y]} for x, y in XY]
    pq.write_table(pa.table({"id": column, "position": position, **extras}), "a.parquet")
    file = points.read(folder / "a.parquet")
    assert file.points.tolist() == XY
    writing.save_table(pa.table({"id": file.ids.take([0, 1, 2])}), folder / "ids.csv")
    assert list(pd.read_csv("ids.csv", dtype=str)["id"]) == [str(each) for each in ids]


def test_a_missing_embedding_is_not_passed_over(folder):
    pq.write_table(pa.table({"year": [7, 8, 9], "vector": [XY[0], [1.0], XY[2]]}), "a.parquet")
    with pytest.raises(InputError, match="not all of one length"):
        points.read(folder / "a.parquet")


@pytest.mark.parametrize("name", [*EXPORTS, *BYTES, "a.ply", "a.npy", "a.parquet", "a.fits"])
def test_a_damaged_file_is_never_taken_for_a_bug(folder, name):
    path = folder / name
    {
        "a.ply": lambda: path.write_bytes(binary_ply()),
        "a.npy": lambda: np.save(path, XYZ),
        "a.parquet": lambda: pd.DataFrame({"v": XYZ}, index=NAMED).to_parquet(path),
        "a.fits": lambda: save_ldac(path),
    }.get(
        name,
        lambda: path.write_bytes(BYTES[name][0] if name in BYTES else EXPORTS[name][0].encode()),
    )()
    whole, random, refused = path.read_bytes(), np.random.default_rng(0), 0
    for k in random.integers(len(whole), size=15):
        for damaged in (
            whole[:k],
            whole[:k] + random.choice([*'\n", #9-x\0']).encode() + whole[k + 1 :],
        ):
            path.write_bytes(damaged)
            try:
                points.read(path)
            except InputError as error:
                assert name in str(error)
                refused += 1
    assert refused
