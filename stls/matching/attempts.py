"""Run the planned matchers until one of them succeeds."""

import logging
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from .protocol import Matcher
from .selection import Selection, select

logger = logging.getLogger(__name__)


class Attempt(NamedTuple):
    """A matcher, and the winner of its search."""

    matcher: Matcher[Any]
    selection: Selection[Any]


def best_attempt(matchers: Iterable[Matcher[Any]], rng: np.random.Generator) -> Attempt:
    """Return the first attempt whose winner is significant, or else the likeliest to be right."""
    failures = []
    for matcher in matchers:
        logger.info("trying %s on %d axes", matcher.name, matcher.axes)
        candidates = matcher.search(rng)
        if not candidates:
            continue
        attempt = Attempt(matcher, select(candidates))
        if attempt.selection.winner.significant:
            return attempt
        logger.info("%s found no significant map", matcher.name)
        failures.append(attempt)
    if not failures:
        raise InputError("the search found no map to try: if you pass starts, add all of STARTS")
    return max(failures, key=lambda each: (each.matcher.axes, each.matcher.models_noise))
