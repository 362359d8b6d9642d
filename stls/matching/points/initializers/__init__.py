"""The point matcher's sources of starts."""

from .correlation import KernelCorrelation
from .exhaustive import Exhaustive
from .features import InvariantFeatures
from .given import Identity, KnownPairs
from .hashing import GeometricHashing
from .icp import MultiStartICP
from .quantiles import Quantiles
from .tangent_icp import PointToTangentICP

__all__ = ["INITIALIZERS", "GeometricHashing"]

# Sources that allow partial overlap come first, since a clear winner among them saves the rest.
INITIALIZERS = (
    KnownPairs(),
    Exhaustive(),
    PointToTangentICP(),
    GeometricHashing(),
    Identity(),
    Quantiles(),
    InvariantFeatures(),
    MultiStartICP(),
    KernelCorrelation(),
)
