"""Work out what a sweep still needs, compute it, and store it as it arrives."""

import json
import os
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from hashlib import blake2b
from itertools import groupby, islice

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from stls.errors import InputError

from ..config import grid
from ..config.grid import Point
from . import fingerprint, solvers, trial
from .batch import Batch, Outcome, Task
from .crashes import WorkerDied
from .store import Store

# Runs batches, in any order. The number is the memory in bytes that one trial may need.
Runner = Callable[[Iterator[Batch], float], Generator[Outcome, None, None]]

# Long enough to hide the cost of sending a batch, and short enough to lose little to a kill.
_BATCH_SECONDS = 0.2
_MAX_BATCH = 200


class Sweep:
    """A config's points and solvers, and the key in the store of each pair of them."""

    def __init__(self, config: grid.Config) -> None:
        self.config = config
        self.points = list(grid.points(config))
        self.solvers = [solvers.load(name, spec) for name, spec in config["solvers"].items()]
        self.code: dict[str, str] = {}
        self.libraries: dict[str, str] = {}
        self._modules = fingerprint.loose_modules(
            [root for solver in self.solvers for root in solvers.roots(solver)]
        )
        identities = []
        for solver in self.solvers:
            roots = [trial.__name__, *solvers.roots(solver)]
            self.code[solver.name] = fingerprint.source_hash(roots)
            libraries = fingerprint.library_versions(roots)
            self.libraries |= libraries
            parts = self.code[solver.name], libraries, solver.function, solver.options, solver.takes
            identities.append(json.dumps([*parts, config["seed"]], sort_keys=True))
        self.keys = np.empty((len(self.points), len(self.solvers)), np.int64)
        for place, point in enumerate(self.points):
            for s, solver in enumerate(self.solvers):
                self.keys[place, s] = _key(identities[s], point, "start" in solver.takes)
        self._pace = np.inf  # seconds for the latest task
        self._reported: set[tuple[int, str]] = set()
        self.rows = self.keys.size * config["replicates"]

    def missing(self, store: Store) -> NDArray[np.bool_]:
        """What is left to compute, by point, solver and replicate. A shared key counts once."""
        replicates = self.config["replicates"]
        missing = np.zeros((self.keys.size, replicates), bool)
        for key, first in zip(*np.unique(self.keys, return_index=True), strict=True):
            missing[first] = True
            missing[first, store.finished(int(key), replicates)] = False
        return missing.reshape(*self.keys.shape, replicates)

    def compute(self, store: Store, runner: Runner) -> None:
        """If a worker dies, the rest is computed in a slower way that can name the culprit."""
        for contained in (False, True) if hasattr(os, "fork") else (False,):
            with suppress(WorkerDied):
                return self._compute(store, runner, contained)
        raise InputError("workers die, from a crash or want of memory; the same command goes on")

    def _compute(self, store: Store, runner: Runner, contained: bool) -> None:
        missing = self.missing(store)
        if not missing.any():
            return
        with (
            tqdm(
                desc=self.config["name"],
                total=int(missing.sum()),
                unit=" solves",
                mininterval=0.2 if sys.stderr.isatty() else 10,
            ) as progress,
            closing(runner(self._batches(missing, contained), self._memory(missing))) as outcomes,
        ):
            for scores, self._pace in outcomes:
                store.add((int(self.keys[place, s]), r, score) for place, s, r, score in scores)
                progress.update(len(scores))
                for place, s, replicate, score in scores:
                    if score.error:
                        self._report(place, s, replicate, score.error)

    def _report(self, place: int, s: int, replicate: int, error: str) -> None:
        """Print each solver's first error of each kind."""
        if (kind := (s, error.partition(":")[0])) not in self._reported:
            self._reported.add(kind)
            settings = {name: getattr(self.points[place], name) for name in grid.swept(self.config)}
            where = grid.describe(settings | {"replicate": replicate})
            tqdm.write(f"{self.solvers[s].name} failed at {where}: {error}", file=sys.stderr)

    def _tasks(self, missing: NDArray[np.bool_]) -> Iterator[Task]:
        # Largest first: the workers then finish together.
        sizes = np.array([point.n * point.p for point in self.points])
        for place in np.argsort(-sizes, kind="stable").tolist():
            for replicate in np.flatnonzero(missing[place].any(axis=0)):
                needed = np.flatnonzero(missing[place, :, replicate]).tolist()
                yield Task(place, self.points[place], int(replicate), needed)

    def _batches(self, missing: NDArray[np.bool_], contained: bool) -> Iterator[Batch]:
        """Batches grow to suit the pace, and start small again when the work changes."""
        for _, tasks in groupby(self._tasks(missing), lambda task: (task.point[:2], task.solvers)):
            size = 1
            while chosen := list(islice(tasks, size)):
                yield Batch(chosen, self.solvers, self.config["seed"], self._modules, contained)
                size = max(1, min(3 * size, _MAX_BATCH, int(_BATCH_SECONDS / self._pace)))

    def _memory(self, missing: NDArray[np.bool_]) -> float:
        """A generous estimate for the largest trial left, in bytes."""
        matrices = max(spec.get("matrices", 0) for spec in self.config["solvers"].values())
        left = (self.points[place] for place in np.flatnonzero(missing.any(axis=(1, 2))))
        return max(3e8 + n * (3000 + 400 * p + 8 * matrices * n) for n, p, *_ in left)


def _key(identity: str, point: Point, takes_start: bool) -> int:
    # snr only restates sigma, and corruption reaches a solver only through its start.
    point = point._replace(snr=0.0, corruption=point.corruption if takes_start else 0.0)
    digest = blake2b(f"{identity}{tuple(point)}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
