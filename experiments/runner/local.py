"""Run batches on this machine's cores."""

import os
import warnings
from collections.abc import Generator, Iterator
from concurrent.futures import BrokenExecutor
from pathlib import Path

import psutil
from joblib import Parallel, cpu_count, delayed

from stls.errors import InputError

from . import batch
from .worker import tether

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def run(
    jobs: int | None, batches: Iterator[batch.Batch], memory: float
) -> Generator[batch.Outcome, None, None]:
    """A `sweep.Runner` once `jobs` is given; None is every core."""
    outcomes = pool(workers(jobs, memory))(map(delayed(batch.run), batches))
    try:
        for outcome in outcomes:  # noqa: UP028, as `yield from` would close it outside the filter
            yield outcome
    except BrokenExecutor:
        raise InputError(
            "a worker was killed, by a crash or for want of memory; the same command goes on"
        ) from None
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib warns of the tasks it cancels
            outcomes.close()


def pool(jobs: int | None) -> Parallel:
    """joblib keeps its workers between calls as long as these settings stay the same."""
    return Parallel(
        jobs or cpu_count(),
        return_as="generator_unordered",
        batch_size=1,
        max_nbytes=None,
        initializer=tether,
        initargs=(os.getpid(),),
    )


def workers(jobs: int | None, memory: float) -> int:
    """As many workers as were asked for and fit in memory together."""
    room = _room()
    if memory > room:
        raise InputError(
            f"one trial may need {memory / 2**30:.1f} GiB, and this machine can spare"
            f" {room / 2**30:.1f}: lower n or p"
        )
    return min(jobs or cpu_count(), int(room // memory))


def _room() -> float:
    total = psutil.virtual_memory().available
    if _CONTAINER_LIMIT.exists() and (limit := _CONTAINER_LIMIT.read_text().strip()).isdigit():
        total = min(total, int(limit))
    return 0.8 * total
