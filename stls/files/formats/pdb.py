"""The atoms of a PDB file, or of AutoDock's PDBQT, whose cells lie in fixed columns."""

from pathlib import Path

import pyarrow as pa

from ...errors import InputError
from .. import elements, text
from ..table import Table

_FIELDS = {
    "x": slice(30, 38),
    "y": slice(38, 46),
    "z": slice(46, 54),
    "serial": slice(6, 11),
    "name": slice(12, 16),
    "residue": slice(17, 20),
    "chain": slice(21, 22),
    "sequence": slice(22, 27),
}
_ALTERNATE = 16
_RESIDUE_PLACE = slice(21, 27)
# In an amino acid, a name that begins so is an element of one letter and its place in the chain.
_AMINO_NAMES = ("CA", "CD", "CE", "ND", "NE", "NH", "HE", "HG", "HO", "OG", "SG")


def read(path: Path) -> Table:
    lines = text.read_lines(path)
    models = sum(line.startswith("MODEL") for line in lines.values())
    atoms = {k: line for k, line in lines.items() if line.startswith(("ATOM", "HETATM"))}
    if not atoms:
        raise InputError(f"{path} has no ATOM or HETATM lines")
    # Some programs part their frames with END alone.
    ends = [k for k, line in lines.items() if line.split()[0] in ("END", "ENDMDL")]
    last = max(atoms)
    models = max(models, 1 + sum(k < last for k in ends))
    if models > 1:
        raise InputError(f"{path} holds {models} models: save one in a file of its own")
    for k, line in atoms.items():
        if len(line) < _FIELDS["z"].stop:
            raise InputError(f"{path}, line {k}: x, y and z must fill columns 31 to 54")

    kept = _first_locations(atoms)
    columns = [[line[place].strip() for line in kept.values()] for place in _FIELDS.values()]
    columns.append([_element(line) for line in kept.values()])
    dropped = len(atoms) - len(kept)
    return Table(
        [pa.array(column, pa.string()) for column in columns],
        [*_FIELDS, "element"],
        list(kept),
        axes=range(3),
        id_columns=[list(_FIELDS).index("serial")],
        elements=len(_FIELDS),
        notes=[f"alternate locations left out {dropped:,}"] if dropped else [],
    )


def _first_locations(atoms: text.Lines) -> text.Lines:
    """Keep the conformation that each residue lists first, so that no atom occurs twice."""
    first: dict[str, str] = {}
    kept = {}
    for k, line in atoms.items():
        mark = line[_ALTERNATE]
        if mark == " " or mark == first.setdefault(line[_RESIDUE_PLACE], mark):
            kept[k] = line
    return kept


def _element(line: str) -> str:
    """Return the element in columns 77 and 78, or else the one that the atom's name begins with."""
    # AutoDock writes its own types there, and one column further on: NA is a nitrogen.
    declared = line[76:78].strip()
    if declared.isalpha() and not line[78:79].isalpha() and (found := elements.symbol(declared)):
        return found
    name = line[_FIELDS["name"]]
    letters = name.strip().lstrip("0123456789")
    if _has_two_letters(line, name):
        return elements.symbol(letters[:2]) or letters[:1]
    return letters[:1]


def _has_two_letters(line: str, name: str) -> bool:
    """Return whether the name's symbol has two letters. Only then does it begin in column 13."""
    if name.strip() == line[_FIELDS["residue"]].strip():  # an ion
        return True
    # A name of four characters begins there too, as in HG21, and some programs put every name so.
    is_long_hydrogen = name[0] == "H" and " " not in name
    is_amino = line.startswith("ATOM") and name[:2] in _AMINO_NAMES
    return name[:2].isalpha() and not (is_long_hydrogen or is_amino)
