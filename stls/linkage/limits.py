"""The largest table that `regress` takes."""

from ..checks import check_limits

MAX_ROWS = 2_000_000
MAX_COEFFICIENTS = 1000
MAX_VALUES = 100_000_000


def check_size(n: int, p: int, q: int) -> None:
    """Refuse a table of n rows, p predictors and q responses if it is past a limit."""
    check_limits(
        "the table",
        (n, MAX_ROWS, "rows"),
        (p * q, MAX_COEFFICIENTS, "coefficients"),
        (n * (p + q), MAX_VALUES, "values"),
    )
