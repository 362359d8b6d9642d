"""Work out what a sweep still needs, compute it, and store it as it arrives."""

import json
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from hashlib import blake2b
from itertools import groupby, islice

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from ..config import grid
from ..config.grid import Point
from . import fingerprint, solvers, trial
from .batch import Batch, Outcome, Task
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
        identities = []
        for solver in self.solvers:
            spec = config["solvers"][solver.name]
            roots = [trial.__name__, *solvers.roots(solver, spec)]
            self.code[solver.name] = fingerprint.source_hash(roots)
            libraries = fingerprint.library_versions(roots)
            self.libraries |= libraries
            parts = (
                self.code[solver.name],
                libraries,
                spec["function"],
                solver.options,
                solver.takes,
            )
            identities.append(json.dumps([*parts, config["seed"]], sort_keys=True))
        self.keys = np.empty((len(self.points), len(self.solvers)), np.int64)
        for place, point in enumerate(self.points):
            for s, solver in enumerate(self.solvers):
                self.keys[place, s] = _key(identities[s], point, "start" in solver.takes)
        self._pace = np.inf  # seconds for the latest task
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
        missing = self.missing(store)
        if not missing.any():
            return
        reported = set()
        with (
            tqdm(
                desc=self.config["name"],
                total=int(missing.sum()),
                unit=" solves",
                mininterval=0.2 if sys.stderr.isatty() else 10,
            ) as progress,
            closing(runner(self._batches(missing), self._memory(missing))) as outcomes,
        ):
            for scores, self._pace in outcomes:
                store.add((int(self.keys[place, s]), r, score) for place, s, r, score in scores)
                progress.update(len(scores))
                for place, s, replicate, score in scores:
                    if score.error and (s, score.error.partition(":")[0]) not in reported:
                        reported.add((s, score.error.partition(":")[0]))
                        where = self._describe(self.points[place], replicate)
                        message = f"{self.solvers[s].name} failed at {where}: {score.error}"
                        progress.write(message, file=sys.stderr)

    def _tasks(self, missing: NDArray[np.bool_]) -> Iterator[Task]:
        # Largest first: the workers then finish together.
        sizes = np.array([point.n * point.p for point in self.points])
        for place in np.argsort(-sizes, kind="stable").tolist():
            for replicate in np.flatnonzero(missing[place].any(axis=0)):
                needed = np.flatnonzero(missing[place, :, replicate]).tolist()
                yield Task(place, self.points[place], int(replicate), needed)

    def _batches(self, missing: NDArray[np.bool_]) -> Iterator[Batch]:
        """Batches grow to suit the pace, and start small again when the work changes."""
        for _, tasks in groupby(self._tasks(missing), lambda task: (task.point[:2], task.solvers)):
            size = 1
            while chosen := list(islice(tasks, size)):
                yield Batch(chosen, self.solvers, self.config["seed"])
                size = max(1, min(3 * size, _MAX_BATCH, int(_BATCH_SECONDS / self._pace)))

    def _memory(self, missing: NDArray[np.bool_]) -> float:
        """A generous estimate for the largest trial left, in bytes."""
        matrices = max(spec.get("matrices", 0) for spec in self.config["solvers"].values())
        left = (self.points[place] for place in np.flatnonzero(missing.any(axis=(1, 2))))
        return max(3e8 + n * (3000 + 400 * p + 8 * matrices * n) for n, p, *_ in left)

    def _describe(self, point: Point, replicate: int) -> str:
        settings = {name: getattr(point, name) for name in grid.swept(self.config)}
        return grid.describe(settings | {"replicate": replicate})


def _key(identity: str, point: Point, takes_start: bool) -> int:
    # snr only restates sigma, and corruption reaches a solver only through its start.
    point = point._replace(snr=0.0, corruption=point.corruption if takes_start else 0.0)
    digest = blake2b(f"{identity}{tuple(point)}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
