"""The logs of the numbers of choices and of pairings. Counts may be fractions, or arrays."""

from typing import Any

from scipy.special import gammaln


def log_choices(n: Any, k: Any) -> Any:
    """Return the log of the number of ways to choose k of n things."""
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)


def log_pairings(n1: Any, n2: Any, pairs: Any) -> Any:
    """Return the log of the number of ways to make this many pairs."""
    ordered = gammaln(n1 + 1) - gammaln(n1 - pairs + 1) + gammaln(n2 + 1) - gammaln(n2 - pairs + 1)
    return ordered - gammaln(pairs + 1)
