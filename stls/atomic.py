"""Files that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from .errors import accessing


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A hidden path to write to, with the same suffix, that becomes `path` on success."""
    draft = path.with_name(f".{uuid4().hex[:12]}{path.suffix}")
    with accessing(path, "write"):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
