"""Finished scores, in one SQLite file per output folder.

Its transactions are what make a kill, a full disk or a second run harmless.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from stls.errors import InputError, accessing

from .trial import Score

# The verdict and the metrics, which most scores lack, have a table of their own.
_FIELDS = Score._fields[:-2]
_COLUMNS = ", ".join(_FIELDS)


class Store:
    """Scores by key and replicate. A key stands for the code, options, point and seed."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        # A table's name carries its format version.
        for table, columns in (("scores_v1", _COLUMNS), ("extras_v1", "reliable, metrics")):
            connection.execute(
                f"CREATE TABLE IF NOT EXISTS {table} (key INTEGER, replicate INTEGER, {columns},"
                " PRIMARY KEY (key, replicate)) WITHOUT ROWID"
            )

    def finished(self, key: int, replicates: int) -> list[int] | slice:
        """The replicates that need no more work. Failures are not among them."""
        rows = "FROM scores_v1 WHERE key = ? AND replicate < ? AND error IS NULL"
        run, given = self._connection.execute, (key, replicates)
        if run(f"SELECT count(*) {rows}", given).fetchone()[0] == replicates:
            return slice(None)
        return [row[0] for row in run(f"SELECT replicate {rows}", given)]

    def add(self, scores: list[tuple[int, int, Score]]) -> None:
        """Store (key, replicate, score) triples. Only a failure is ever replaced."""
        marks = ", ".join("?" * len(_FIELDS))
        replacement = ", ".join(f"excluded.{name}" for name in _FIELDS)
        with self._connection:
            self._connection.executemany(
                f"INSERT INTO scores_v1 VALUES (?, ?, {marks}) ON CONFLICT (key, replicate)"
                f" DO UPDATE SET ({_COLUMNS}) = ({replacement}) WHERE error IS NOT NULL",
                ((key, replicate, *score[:-2]) for key, replicate, score in scores),
            )
            self._connection.executemany(
                "INSERT OR IGNORE INTO extras_v1 VALUES (?, ?, ?, ?)",
                (
                    (key, replicate, score.reliable, json.dumps(score.metrics))
                    for key, replicate, score in scores
                    if score.metrics or score.reliable is not None
                ),
            )

    def scores(self, key: int, replicates: range, metrics: int) -> list[tuple[Any, ...]]:
        """The fields of each `Score`, with so many metrics spread out at the end."""
        query = (
            f"SELECT {_COLUMNS}, reliable, metrics FROM scores_v1 NATURAL LEFT JOIN extras_v1"
            " WHERE key = ? AND replicate >= ? AND replicate < ? ORDER BY replicate"
        )
        rows = self._connection.execute(query, (key, replicates.start, replicates.stop))
        return [
            (
                *fields,
                None if reliable is None else bool(reliable),
                *(json.loads(own) if own else [None] * metrics),
            )
            for *fields, reliable, own in rows
        ]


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
