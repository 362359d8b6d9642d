"""Sources of starts. Each is `source(sets, rng, effort)`, and yields starts, the best first.

Effort is 0 on the first pass, and rises while the answer is unclear.
"""

from collections.abc import Callable, Iterable

import numpy as np

from ..hypothesis import Start
from ..sets import Sets
from .curves import curves
from .density import density
from .features import features
from .given import identity, known
from .hashing import codes
from .profiles import profiles
from .quantiles import quantiles
from .rotations import rotations

Source = Callable[[Sets, np.random.Generator, int], Iterable[Start]]

# These take the two sets to cover the same shape. They work under far more noise than codes do.
WHOLE_SHAPE: tuple[Source, ...] = (identity, quantiles, features, profiles, rotations, density)
STARTS: tuple[Source, ...] = (known, curves, codes, *WHOLE_SHAPE)
