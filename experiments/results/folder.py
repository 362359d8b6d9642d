"""Where results lie in an output folder."""

from pathlib import Path

from stls.errors import require


def path(out: Path, name: str) -> Path:
    return out / "results" / f"{name}.parquet"


def stored(out: Path) -> dict[str, Path]:
    return {file.stem: file for file in sorted((out / "results").glob("[!.]*.parquet"))}


def find(out: Path, name: str) -> Path:
    """A results file, by its path or its name."""
    if name.endswith(".parquet"):
        return Path(name)
    if names := stored(out):
        require(name, names, "results")
    return path(out, name)
