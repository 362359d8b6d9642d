"""Maps between two spaces, and one class for each family of maps."""

from .affine import Affine
from .constrained import ConstrainedFamily, Rigid, Similarity, Translation
from .family import Family
from .map import Map, Warp
from .projective import Projective
from .smooth import Smooth

__all__ = ["AFFINE", "FAMILIES", "SMOOTH", "ConstrainedFamily", "Family", "Map", "Warp"]

AFFINE = Affine()
SMOOTH = Smooth()

# The simplest family comes first, and wins a tie.
FAMILIES: dict[str, Family] = {
    family.name: family
    for family in (Translation(), Rigid(), Similarity(), AFFINE, Projective(), SMOOTH)
}
