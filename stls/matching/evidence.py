"""The rule that picks the winner: how much better a guess explains Y than Y's own density does."""

from math import lgamma

import numpy as np

from ..checks import Floats
from .coupling import couple
from .guess import Guess, View

HOPELESS = -1e9


def weigh(view: View, guess: Guess, pairs: float, strays: Floats) -> tuple[Floats, float]:
    """The soft pairing under a guess, and the guess's evidence, summed over all pairings.

    `pairs` and `strays` are the last estimates of how many pairs there are, and of the chance that
    each row of X is unpaired. `strays` is updated in place.
    """
    n1, n2 = len(view.X), len(view.Y)
    variances = np.linalg.eigvalsh(guess.covariance)
    odds = log_odds_of_a_pair(n1, n2, pairs)
    bonus = odds - np.log(2 * np.pi * variances).sum() / 2 - view.log_density
    P, log_total = couple(*guess.standardised(view.X, view.Y), bonus, strays)
    pairs = np.clip(n1 - strays.sum(), 0, min(n1, n2))
    if (
        pairs < min(n1, n2) / 4
    ):  # a map that explains next to nothing must not win by saying nothing
        return P, HOPELESS
    evidence = log_total - pairs * odds - log_pairings(n1, n2, pairs)
    return P, float(evidence - _complexity(variances, pairs) - _missed(view, guess))


def log_odds_of_a_pair(n1: int, n2: int, pairs: float) -> float:
    """The prior for joining two given unpaired rows, when there are this many pairs."""
    return float(np.log(pairs / ((n1 - pairs + 1) * (n2 - pairs + 1))))


def log_pairings(n1: int, n2: int, pairs: float) -> float:
    """Minus the log prior of one pairing: all of a size are alike, and few strays are likelier."""
    ways = sum(lgamma(n + 1) - lgamma(n - pairs + 1) for n in (n1, n2)) - lgamma(pairs + 1)
    return float(ways + 2 * np.log1p(min(n1, n2) - pairs))


def tolerance(values: int) -> float:
    """Three standard deviations of the gap between two equally good maps, on this many numbers."""
    return float(3 * np.sqrt(values / 2))


def _complexity(variances: Floats, pairs: float) -> float:
    """Occam's price for fitting the map, whose entries have prior variance 1/p, and the noise."""
    p = len(variances)
    sharpness = np.log1p(pairs / (p * variances)).sum()
    return float((p + 1) / 2 * sharpness + p * (p + 1) / 4 * np.log1p(pairs / p))


def _missed(view: View, guess: Guess) -> float:
    """A penalty for each known pair that the map misses, capped in case the pair is a slip."""
    if len(view.known_x) == 0:
        return 0.0
    A, B = guess.standardised(view.known_x, view.known_y)
    excess = np.sum((A - B) ** 2, axis=1) / 2 - view.rank
    return float(np.clip(excess, 0, 3 * tolerance(view.Y.size)).sum())
