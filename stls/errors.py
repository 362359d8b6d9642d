"""Refuse a misspelt name, and suggest the nearest."""

from collections.abc import Collection
from difflib import get_close_matches


def require(name: str, valid: Collection[str], what: str) -> None:
    if name not in valid:
        nearest = get_close_matches(str(name), valid, n=1, cutoff=0.3)
        hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(valid)}"
        raise ValueError(f"unknown {what} {name!r}: {hint}")
