"""The names that tools give to their columns of coordinates and of ids."""

import re
from collections import defaultdict
from string import ascii_lowercase

ID = re.compile(r"(?i:(.*[ _.-])?id|name|label)|.*[a-z]I[dD]|NUMBER|ObjectNumber")
INDEX = re.compile(r"|#|index|idx|unnamed: \d+", re.IGNORECASE)
AXIS = re.compile(r"[a-z]\d*", re.IGNORECASE)
# Windows saves µ as a byte that is read as \xb5.
UNIT = re.compile(r"(?i)\(.*\)|\[.*\]|(?<![^ _])(([nuµμmc]|\\xb5)m|px|pix|pixels?|microns?|deg)$")
# These could also be the names of columns, so they count as units only below a header.
BARE_UNIT = re.compile(
    r"(?i)(([kcdmnuµμ]?(g|m|l|s|mol|pa|hz|w|wh|j|v)|°[cf]?|%|[$€£]|usd|eur|gbp|lbs?|oz|in|ft|mi|ha"
    r"|min|h|hrs?|d|y|yrs?|(second|minute|hour|day|week|month|year|point|count|unit)s?"
    r"|mmhg|bpm|ppm|kcal|mph)(\^?[23²³])?(/(?=.)|$))+"
)

# In order of preference, spelt as `_plain` leaves them. The group is the axis.
_IMAGE = (
    r"([xyz])",  # ImageJ, ThunderSTORM and most others
    r"pos(?:ition)? ([xyz])",  # TrackMate, Imaris, ZEN
    r"centroid ([xyz])",  # QuPath
    r"([xyz]) ?centroid",  # Xenium, photutils
    r"(?:.* )?location center ([xyz])",  # CellProfiler
    r"(?:.*areashape )?center ([xyz])",
    r"pxl (col|row) in fullres",  # Visium
    r"([xyz]) image",  # SExtractor
    r"([xyz])win image",
    r"([xyz])(?:psf|model|peak) image",
    r"([xyz]) world",
)
_SKY = (
    *(
        rf"(alpha|delta){method} {frame}"  # SExtractor
        for frame in ("j2000", "sky", "b1950")
        for method in ("", "win", "psf", "model", "peak")
    ),
    *(
        rf"(ra|dec?|decl) ?{frame}"  # VizieR, and most surveys
        for frame in ("", "icrs", "j?2000", "deg", "mean", "b?1950")
    ),
    r"(right ascension|declination)",
)
_OTHERS = (
    r"([xyz])m",  # ImageJ's centre of mass
    r"b([xyz])",  # and its bounding box
    r"(?:axis|centroid) (\d{1,2})",  # napari, scikit-image
)
_COORDINATES = [re.compile(pattern) for pattern in (*_IMAGE, *_SKY, *_OTHERS)]
_ON_SKY = [re.compile(pattern) for pattern in _SKY]
_FIRST_AXES = ("x", "col", "alpha", "ra", "right ascension")
_NOT_DEGREES = re.compile(r"(?i)[(\[] *(rad(ian)?s?|h|hrs?|hours?|arc(sec|min)|mas) *[)\]]")
_LETTER = re.compile(r"(?<![a-z])[xyz](?![a-z])")
# Tables that begin with three coordinates of one letter: coloured clouds, and Slicer's.
_LEADING = re.compile(r"x y z r g b( a)?|(l p s|r a s) (defined|selected) .*")


def coordinates(names: list[str]) -> list[int] | None:
    """Return which of these columns of numbers are coordinates, x first, or None if unclear."""
    plain = [_plain(name) for name in names]
    if _LEADING.fullmatch(" ".join(plain)):
        return [0, 1, 2]
    if all(map(AXIS.fullmatch, names)) or {*ascii_lowercase} <= {*plain}:
        return _by_letter(plain)
    if axes := _axes(names):
        return _in_order(axes) if len({*axes.values()}) == len(axes) else None
    # An unknown pair such as spot_x, spot_y may be the position, or two more measurements.
    axial = sum(bool({*"xyz"} & {*name.split()}) for name in plain)
    return None if 2 <= axial < len(names) else _by_letter(plain)


def names_axes(names: list[str]) -> bool:
    """Return whether a known set of coordinates is among the names."""
    return bool(_axes(names))


def sky_axis(name: str) -> int | None:
    """Return 0 if the name is one for RA in degrees, 1 if it is one for Dec, and otherwise None."""
    plain = _plain(name)
    found = next(filter(None, (pattern.fullmatch(plain) for pattern in _ON_SKY)), None)
    return _rank(found[1]) if found and not _NOT_DEGREES.search(name) else None


def corresponding(wanted: list[str], names: list[str]) -> list[int] | None:
    """Return the place among `names` of each wanted coordinate, or None if they are other ones.

    Columns correspond if they have one name, or name one axis, as X_IMAGE and x do. Those of a
    file with no header correspond in order.
    """
    if len(wanted) != len(names):
        return None
    if wanted == names or unnamed(len(names)) in (wanted, names):
        return list(range(len(names)))
    keys = [_plain(name) for name in wanted]
    places = {_plain(name): k for k, name in enumerate(names)}
    if sorted(keys) == sorted(places):
        return [places[key] for key in keys]
    orders = [_axis_order(each) for each in (wanted, names)]
    if not all(orders) or _is_sky(wanted) != _is_sky(names):
        return None
    partners = dict(zip(*orders, strict=True))
    return [partners[k] for k in range(len(wanted))]


def unnamed(count: int) -> list[str]:
    """Return the names that stand for the coordinates of a file with no header."""
    return [f"x{k}" for k in range(count)]


def _is_sky(names: list[str]) -> bool:
    return sky_axis(names[0]) is not None


def _axis_order(names: list[str]) -> list[int]:
    """Return the columns with x first, or none unless they are exactly one known set."""
    axes = _axes(names)
    return _in_order(axes) if len({*axes.values()}) == len(names) else []


def _in_order(axes: dict[int, int]) -> list[int]:
    return sorted(axes, key=axes.__getitem__)


def _axes(names: list[str]) -> dict[int, int]:
    """Return the rank of each column in the first known set that the names have."""
    plain = [_plain(name) for name in names]
    for pattern in _COORDINATES:
        axes = {k: found[1] for k, name in enumerate(plain) if (found := pattern.fullmatch(name))}
        # VizieR adds its own _RAJ2000 beside a catalogue's RAJ2000.
        own = {k: axis for k, axis in axes.items() if not names[k].startswith("_")}
        for each in (own, axes):
            if len({_rank(axis) for axis in each.values() if axis != "z"}) >= 2:
                return {k: _rank(axis) for k, axis in each.items()}
    return {}


def _rank(axis: str) -> int:
    """Return a key that sorts x before y and z. The numbered axes of an array end with x."""
    if axis.isdecimal():
        return -int(axis)
    return 0 if axis in _FIRST_AXES else 2 if axis == "z" else 1


def _by_letter(plain: list[str]) -> list[int]:
    """Return every column, with those whose names differ only in x, y or z put in that order."""
    groups = defaultdict(list)
    for k, name in enumerate(plain):
        groups[_LETTER.sub("*", name, count=1)].append(k)
    order = list(range(len(plain)))
    for places in groups.values():
        for place, k in zip(places, sorted(places, key=plain.__getitem__), strict=True):
            order[place] = k
    return order


def _plain(name: str) -> str:
    """In lower case, without its unit or punctuation: `Centroid X µm` is `centroid x`."""
    return " ".join(re.findall(r"[^\W_]+", UNIT.sub("", name).casefold()))
