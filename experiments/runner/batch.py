"""The unit of work that a worker receives."""

import time
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from stls.assignment import MAX_DENSE_ROWS, assign
from stls.errors import InputError

from ..config.grid import Point
from .crashes import contain
from .design import draw
from .modules import Module, install
from .plugin import Misuse, Plugins
from .trial import Score, failure, score, solve


class Task(NamedTuple):
    """One trial, and the places in the sweep of its point and of the solvers still to run."""

    place: int
    point: Point
    replicate: int
    solvers: list[int]


class Batch(NamedTuple):
    """`modules` are the user's own. A `contained` batch survives a solver that crashes."""

    tasks: list[Task]
    plugins: Plugins
    seed: int
    modules: list[Module]
    contained: bool


class Outcome(NamedTuple):
    """Scores as (point's place, solver's place, replicate, score), and the time a task took."""

    scores: list[tuple[int, int, int, Score]]
    pace: float


def run(batch: Batch) -> Outcome:
    _import_plugins(batch)
    _load_kernels(batch.tasks[0].point.n > MAX_DENSE_ROWS)
    solves = [(task, s) for task in batch.tasks for s in task.solvers]
    drawn = lru_cache(1)(draw)

    def one(job: tuple[Task, int]) -> Score:
        (_, point, replicate, _), s = job
        solvers, models, metrics = batch.plugins
        try:
            trial = drawn(point, batch.seed, replicate, models[point.model])
            return score(trial.problem, *solve(solvers[s], point, trial), metrics)
        except Misuse:
            raise
        except (Exception, SystemExit) as error:
            return failure(error)

    # One BLAS thread: the cores are taken, and sums must not depend on how many there are.
    with _thread_pools().limit(limits=1):
        began = time.perf_counter()
        scores = contain(one, solves) if batch.contained else map(one, solves)
        rows = [
            (t.place, s, t.replicate, each) for (t, s), each in zip(solves, scores, strict=True)
        ]
        return Outcome(rows, (time.perf_counter() - began) / len(batch.tasks))


def _import_plugins(batch: Batch) -> None:
    """All of them, so that no score depends on which ones a worker has met."""
    install(batch.modules)
    for plugin in batch.plugins.all():
        try:
            plugin.resolve()
        except Exception as error:  # importing runs the user's code, which may raise anything
            cause = f"{type(error).__name__}: {error}"
            raise InputError(f"a worker cannot import {plugin.function}: {cause}") from None


@cache
def _load_kernels(sparse: bool) -> None:
    """Keep the loading of compiled code out of the first solver's `seconds`."""
    assign(*np.random.default_rng(0).random((2, MAX_DENSE_ROWS + 1 if sparse else 8, 2)))


_thread_pools = cache(ThreadpoolController)
