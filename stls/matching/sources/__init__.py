"""Sources of starts. Each is `source(view, rng, effort)`, and yields guesses, best first.

Effort is 0 on the first pass, and rises while the answer is unclear. To add a source, write such a
function and append it to `SOURCES`.
"""

from collections.abc import Callable, Iterable

import numpy as np

from ..guess import Guess, View
from .density import density
from .features import features
from .known import known
from .turns import turns

Source = Callable[[View, np.random.Generator, int], Iterable[Guess]]

SOURCES: list[Source] = [known, features, turns, density]
