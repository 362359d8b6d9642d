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
    """Return the attempt that pairs the largest share of the rows beyond doubt."""
    attempts = []
    for matcher in matchers:
        logger.info("trying %s on %d axes", matcher.name, matcher.axes)
        candidates = matcher.search(rng)
        if not candidates:
            continue
        selection = select(candidates)
        attempts.append(Attempt(matcher, selection))
        solved_share = selection.winner.solved_share
        logger.info("%s pairs %.0f%% of the rows beyond doubt", matcher.name, 100 * solved_share)
        if solved_share > matcher.sufficient_share:
            break
    if not attempts:
        raise InputError(
            "the search found no map to try: if you pass starts, include all of STARTS"
        )
    return max(attempts, key=_sort_key)


def _sort_key(attempt: Attempt) -> tuple[float, int, float]:
    """Sort key. Ties go to the attempt on more axes, and then to the more precise matcher."""
    matcher = attempt.matcher
    return attempt.selection.winner.solved_share, matcher.axes, -matcher.sufficient_share
