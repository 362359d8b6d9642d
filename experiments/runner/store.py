"""Finished scores, in one SQLite file per output folder.

Its transactions are what make a kill, a full disk or a second run harmless.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from stls.errors import InputError, accessing

from .trial import Score

_COLUMNS = ", ".join(Score._fields)


class Store:
    """Scores by key and replicate. A key stands for the code, options, point and seed."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        # The table's name carries the format version.
        connection.execute(
            f"CREATE TABLE IF NOT EXISTS scores_v1 (key INTEGER, replicate INTEGER, {_COLUMNS},"
            " PRIMARY KEY (key, replicate)) WITHOUT ROWID"
        )

    def finished(self, key: int, replicates: int) -> list[int]:
        """The replicates that need no more work. Failures are not among them."""
        query = "SELECT replicate FROM scores_v1 WHERE key = ? AND replicate < ? AND error IS NULL"
        return [row[0] for row in self._connection.execute(query, (key, replicates))]

    def add(self, scores: Iterable[tuple[int, int, Score]]) -> None:
        """Store (key, replicate, score) triples. Only a failure is ever replaced."""
        marks = ", ".join("?" * len(Score._fields))
        replacement = ", ".join(f"excluded.{name}" for name in Score._fields)
        with self._connection:
            self._connection.executemany(
                f"INSERT INTO scores_v1 VALUES (?, ?, {marks}) ON CONFLICT (key, replicate)"
                f" DO UPDATE SET ({_COLUMNS}) = ({replacement}) WHERE error IS NOT NULL",
                ((key, replicate, *score) for key, replicate, score in scores),
            )

    def scores(self, key: int, replicates: range) -> list[tuple[Any, ...]]:
        query = (
            f"SELECT {_COLUMNS} FROM scores_v1 WHERE key = ? AND replicate >= ? AND replicate < ?"
            " ORDER BY replicate"
        )
        return self._connection.execute(query, (key, replicates.start, replicates.stop)).fetchall()


@contextmanager
def opened(out: Path, create: bool = True) -> Iterator[Store]:
    """The store of an output folder. Without `create`, a missing one reads as empty."""
    path = out / "results" / "store.sqlite"
    if create:
        with accessing(path.parent, "make"):
            path.parent.mkdir(parents=True, exist_ok=True)
    place = path if create or path.exists() else ":memory:"
    try:
        with closing(sqlite3.connect(place, timeout=600)) as db:
            yield Store(db)
    except sqlite3.OperationalError as error:
        raise InputError(f"cannot use {path}: {error}; work stored so far is kept") from None
    except sqlite3.DatabaseError as error:
        raise InputError(f"cannot use {path}: {error}; move it away to compute afresh") from None
