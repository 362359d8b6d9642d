"""The largest point set that `match` takes. File readers check it too, so as to refuse early."""

from .checks import check_limits

MAX_ROWS = 500_000
MAX_COLUMNS = 4096
MAX_VALUES = 100_000_000


def check_size(rows: int, columns: int, name: str, max_rows: int = MAX_ROWS) -> None:
    """Refuse a set that is past a limit."""
    check_limits(
        name,
        (rows, max_rows, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_VALUES, "values"),
    )
