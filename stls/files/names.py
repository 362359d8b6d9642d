"""The names that tools give to their columns of coordinates and of ids."""

import re
from string import ascii_lowercase

ID = re.compile(r"(?i:(.*[ _.-])?id|name|label)|.*[a-z]I[dD]|NUMBER|ObjectNumber")
INDEX = re.compile(r"|#|index|idx|unnamed: \d+", re.IGNORECASE)
AXIS = re.compile(r"[a-z]\d*", re.IGNORECASE)
UNIT = re.compile(r"\(.*\)|\[.*\]|(?<![^ _])([nuµmc]m|px|pix|pixels?|microns?|deg)$", re.IGNORECASE)
# These could also be the names of columns, so they count as units only below a header.
BARE_UNIT = re.compile(
    r"(?i)(([kcdmnuµμ]?(g|m|l|s|mol|pa|hz|w|wh|j|v)|°[cf]?|%|[$€£]|usd|eur|gbp|lbs?|oz|in|ft|mi|ha"
    r"|min|h|hrs?|d|y|yrs?|(second|minute|hour|day|week|month|year|point|count|unit)s?"
    r"|mmhg|bpm|ppm|kcal|mph)(\^?[23²³])?(/(?=.)|$))+"
)

# In order of preference, spelt as `_plain` leaves them. The group is the axis.
_COORDINATES = [
    re.compile(pattern)
    for pattern in (
        r"([xyz])",  # ImageJ, ThunderSTORM and most others
        r"pos(?:ition)? ([xyz])",  # TrackMate, Imaris, ZEN
        r"centroid ([xyz])",  # QuPath
        r"([xyz]) ?centroid",  # Xenium, photutils
        r"(?:.* )?location center ([xyz])",  # CellProfiler
        r"(?:.*areashape )?center ([xyz])",
        r"([xyz]) image",  # SExtractor
        r"([xyz])win image",
        r"([xyz])(?:psf|model|peak) image",
        r"([xyz]) world",
        r"(alpha|delta) j2000",
        r"(alpha|delta)win j2000",
        r"(ra|dec)",
        r"([xyz])m",  # ImageJ's centre of mass
        r"b([xyz])",  # and its bounding box
        r"(?:axis|centroid) (\d+)",  # napari, scikit-image
    )
]
# Tables that begin with three coordinates of one letter: coloured clouds, and Slicer's.
_LEADING = re.compile(r"x y z r g b( a)?|(l p s|r a s) (defined|selected) .*")


def coordinates(names: list[str]) -> list[int] | None:
    """Which of these columns of numbers are coordinates, or None if that is unclear."""
    plain, everything = [_plain(name) for name in names], list(range(len(names)))
    if _LEADING.fullmatch(" ".join(plain)):
        return everything[:3]
    if all(map(AXIS.fullmatch, names)) or {*ascii_lowercase} <= {*plain}:
        return everything
    if axes := _axes(plain):
        return list(axes) if len({*axes.values()}) == len(axes) else None
    # An unknown pair such as spot_x, spot_y may be the position, or two more measurements.
    axial = sum(bool({*"xyz"} & {*name.split()}) for name in plain)
    return None if 2 <= axial < len(names) else everything


def names_axes(names: list[str]) -> bool:
    """Whether a known set of coordinates is among the names."""
    return bool(_axes([_plain(name) for name in names]))


def _axes(plain: list[str]) -> dict[int, str]:
    for pattern in _COORDINATES:
        axes = {k: found[1] for k, name in enumerate(plain) if (found := pattern.fullmatch(name))}
        if len({*axes.values()} - {"z"}) >= 2:
            return axes
    return {}


def _plain(name: str) -> str:
    """In lower case, without its unit or punctuation: `Centroid X µm` is `centroid x`."""
    return " ".join(re.findall(r"[^\W_]+", UNIT.sub("", name).casefold()))
