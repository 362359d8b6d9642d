"""The unit of work that a worker receives."""

import time
from functools import cache
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from stls.assignment import MAX_DENSE_ROWS, assign

from ..config.grid import Point
from .design import draw
from .trial import Score, Solver, attempt


class Task(NamedTuple):
    """One trial, and the places in the sweep of its point and of the solvers still to run."""

    place: int
    point: Point
    replicate: int
    solvers: list[int]


class Batch(NamedTuple):
    tasks: list[Task]
    solvers: list[Solver]
    seed: int


class Outcome(NamedTuple):
    """Scores as (point's place, solver's place, replicate, score), and the time a task took."""

    scores: list[tuple[int, int, int, Score]]
    pace: float


def run(batch: Batch) -> Outcome:
    _load_kernels(batch.tasks[0].point.n > MAX_DENSE_ROWS)
    # One BLAS thread: the cores are taken, and sums must not depend on how many there are.
    with _thread_pools().limit(limits=1):
        began, scores = time.perf_counter(), []
        for place, point, replicate, solvers in batch.tasks:
            trial = draw(point, batch.seed, replicate)
            scores += [(place, s, replicate, attempt(batch.solvers[s], trial)) for s in solvers]
        return Outcome(scores, (time.perf_counter() - began) / len(batch.tasks))


@cache
def _load_kernels(sparse: bool) -> None:
    """Keep the loading of compiled code out of the first solver's `seconds`."""
    assign(*np.random.default_rng(0).random((2, MAX_DENSE_ROWS + 1 if sparse else 8, 2)))


_thread_pools = cache(ThreadpoolController)
