"""Chemical elements, however a file spells them."""

import re

import pyarrow as pa

_PERIODS = """
    H He
    Li Be B C N O F Ne
    Na Mg Al Si P S Cl Ar
    K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr
    Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe
    Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn
    Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts Og
"""
_SYMBOLS = (
    {each: each for each in _PERIODS.split()}
    | {str(number): each for number, each in enumerate(_PERIODS.split(), 1)}
    | {"D": "H"}
)
# An atomic number, or a symbol that may be followed by a count or a charge, as in C12 and Fe3+.
_SPELLING = re.compile(r"(\d+)(?:\.0*)?|([A-Za-z]+)[-+_\d]*")


def symbol(spelling: str) -> str | None:
    """Return Cl for `CL`, `cl`, `Cl2` or `17`, and None for what is no element."""
    found = _SPELLING.fullmatch(spelling.strip())
    return _SYMBOLS.get((found[1] or found[2]).capitalize()) if found else None


def normalised(cells: pa.Array) -> pa.Array:
    """Return the cells with each element as its symbol. Other cells stay as they are."""
    coded = cells.dictionary_encode()
    symbols = [symbol(each) or each for each in coded.dictionary.to_pylist()]
    return pa.array(symbols, pa.string()).take(coded.indices)


def are_elements(cells: pa.Array) -> bool:
    """Return whether every cell spells an element."""
    return all(map(symbol, cells.unique().to_pylist()))
