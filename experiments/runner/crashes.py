"""Find out which solve kills its process, and go on without it."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing import Pipe

from .trial import Score
from .worker import tether


class WorkerDied(Exception):
    """A worker ended abruptly, and its work is lost."""


def contain[Solve](attempt: Callable[[Solve], Score], solves: Sequence[Solve]) -> list[Score]:
    """Attempt solves in a forked child. If it dies, its solve has failed and another goes on.

    A fork takes milliseconds, where a new worker would take seconds for each failed row.
    """
    scores: list[Score] = []
    while len(scores) < len(solves):
        scores += _until_death(attempt, solves[len(scores) :])
    return scores


def _until_death[Solve](
    attempt: Callable[[Solve], Score], solves: Sequence[Solve]
) -> Iterator[Score]:
    (reader, writer), parent, done = Pipe(duplex=False), os.getpid(), 0
    if (child := os.fork()) == 0:
        try:
            tether(parent)
            for solve in solves:
                writer.send(attempt(solve))
            sys.stdout.flush()
        finally:
            os._exit(0)
    writer.close()
    with reader, suppress(EOFError):
        while done < len(solves):
            yield reader.recv()
            done += 1
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if done < len(solves):
        yield Score(error=f"Crash: the solve ended its process ({_cause(code)})")


def _cause(code: int) -> str:
    if code == -signal.SIGKILL:
        return "killed, perhaps for want of memory"
    return f"exit status {code}" if code >= 0 else str(signal.strsignal(-code)).lower()
