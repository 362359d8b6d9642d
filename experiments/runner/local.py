"""Run work on this machine's cores."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from functools import lru_cache
from itertools import islice
from typing import Any

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor

from stls.errors import InputError

from . import batch, memory
from .crashes import WorkerDied
from .worker import tether

_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}


def run(
    jobs: int | None, trusted: bool, batches: Iterator[batch.Batch], needed: float
) -> Generator[batch.Outcome]:
    """A `sweep.Runner` once `jobs` and `trusted` are given; None is every core.

    Only `trusted` solvers ever run in this process, since a crash here could not be reported.
    """
    count = workers(jobs, needed)
    yield from (
        map(batch.run, batches) if trusted and count == 1 else apply(batch.run, batches, count)
    )


def apply(function: Callable[[Any], Any], items: Iterable[Any], jobs: int | None) -> Iterator[Any]:
    """The results of a function in worker processes, in any order. Items are drawn as needed."""
    count, items = jobs or cpu_count(), iter(items)
    pool, running, finished = _pool(count), set[Future[Any]](), False
    try:
        while running := running | {
            pool.submit(function, item) for item in islice(items, 2 * count - len(running))
        }:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)
        finished = True
    except BrokenExecutor:
        raise WorkerDied from None
    finally:
        if not finished:
            _pool.cache_clear()
            pool.shutdown(kill_workers=True)


@lru_cache(1)
def _pool(count: int) -> ProcessPoolExecutor:
    """Kept between calls. joblib's `Parallel` will not give a single worker a process."""
    quiet = {"PYTHONFAULTHANDLER": os.environ.get("PYTHONFAULTHANDLER", "")}  # crashes become rows
    env = _ONE_THREAD | quiet
    return ProcessPoolExecutor(count, initializer=tether, initargs=(os.getpid(),), env=env)


def workers(jobs: int | None, needed: float) -> int:
    """As many workers as were asked for and fit in memory together."""
    room = memory.room()
    if needed > room:
        raise InputError(
            f"one trial may need {needed / 2**30:.1f} GiB, and this machine can spare"
            f" {room / 2**30:.1f}: lower n or p"
        )
    return min(jobs or cpu_count(), int(room // needed))
