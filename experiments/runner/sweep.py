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
from . import fingerprint, loading, trial
from .batch import Batch, Outcome, Task
from .crashes import WorkerDied
from .modules import Module
from .plugin import Plugin
from .store import Store

# Runs batches, in any order. The number is the memory in bytes that one trial may need.
Runner = Callable[[Iterator[Batch], float], Generator[Outcome]]

# Long enough to hide the cost of sending a batch, and short enough to lose little to a kill.
_BATCH_SECONDS = 0.2
_MAX_BATCH = 200


class Sweep:
    """A config's points and solvers, and the key in the store of each pair of them."""

    def __init__(self, config: grid.Config) -> None:
        self.config = config
        self.points = list(grid.points(config))
        fingerprint.forget()
        self.plugins = loading.load(config)
        self.solvers = self.plugins.solvers
        self.code: dict[Plugin, str] = {}
        self.libraries: dict[str, str] = {}
        self._modules: list[Module] = []
        identities = {plugin: self._identify(plugin) for plugin in self.plugins.all()}
        shared = str(config["seed"]) + "".join(identities[each] for each in self.plugins.metrics)
        self.keys = np.empty((len(self.points), len(self.solvers)), np.int64)
        for place, point in enumerate(self.points):
            model = self.plugins.models[point.model]
            for s, solver in enumerate(self.solvers):
                identity = shared + identities[model] + identities[solver]
                self.keys[place, s] = _key(identity, point, model, solver)
        self._pace = np.inf  # seconds for the latest task
        self._reported: set[tuple[int, str]] = set()
        self.rows = self.keys.size * config["replicates"]

    def _identify(self, plugin: Plugin) -> str:
        """All that its results depend on. This also notes what a worker will need to run it."""
        spec = self.config[f"{plugin.kind}s"][plugin.name]
        reach = [trial.__name__, *loading.roots(plugin)], spec.get("modules", ())
        self.code[plugin] = spec.get("digest", "") + fingerprint.source_hash(*reach)
        self.libraries |= (libraries := fingerprint.library_versions(*reach))
        self._modules = list(dict.fromkeys([*self._modules, *fingerprint.loose_modules(*reach)]))
        files = {path: blake2b(rows.tobytes()).hexdigest() for path, rows in plugin.files.items()}
        parts = self.code[plugin], libraries, plugin.function, plugin.options, plugin.takes, files
        return json.dumps(parts, sort_keys=True)

    def missing(self, store: Store) -> NDArray[np.bool_]:
        """What is left to compute, by point, solver and replicate. A shared key counts once."""
        replicates = self.config["replicates"]
        missing = np.zeros((self.keys.size, replicates), bool)
        for key, first in zip(*np.unique(self.keys, return_index=True), strict=True):
            missing[first] = True
            missing[first, store.finished(int(key), replicates)] = False
        return missing.reshape(*self.keys.shape, replicates)

    def compute(self, store: Store, runner: Runner) -> bool:
        """Whether anything was missing.

        If a worker dies, the rest is computed in a slower way that can name the culprit.
        """
        for contained in (False, True) if hasattr(os, "fork") else (False,):
            with suppress(WorkerDied):
                return self._compute(store, runner, contained)
        raise InputError("workers die, from a crash or want of memory; the same command goes on")

    def _compute(self, store: Store, runner: Runner, contained: bool) -> bool:
        missing = self.missing(store)
        if not missing.any():
            return contained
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
                store.add([(int(self.keys[place, s]), r, score) for place, s, r, score in scores])
                progress.update(len(scores))
                for place, s, replicate, score in scores:
                    if score.error:
                        self._report(place, s, replicate, score.error)
        return True

    def _report(self, place: int, s: int, replicate: int, error: str) -> None:
        """Print each solver's first error of each kind."""
        if (kind := (s, error.partition(":")[0])) not in self._reported:
            self._reported.add(kind)
            settings = {name: self.points[place].cells()[name] for name in grid.swept(self.config)}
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
                yield Batch(chosen, self.plugins, self.config["seed"], self._modules, contained)
                size = max(1, min(3 * size, _MAX_BATCH, int(_BATCH_SECONDS / self._pace)))

    def _memory(self, missing: NDArray[np.bool_]) -> float:
        """A generous estimate for the largest trial left, in bytes."""
        specs = [*self.config["solvers"].values(), *self.config["models"].values()]
        matrices = max(spec.get("matrices", 0) for spec in specs)
        left = (self.points[place] for place in np.flatnonzero(missing.any(axis=(1, 2))))
        return max(3e8 + n * (3000 + 400 * p + 8 * matrices * n) for n, p, *_ in left)


def _key(identity: str, point: Point, model: Plugin, solver: Plugin) -> int:
    # snr only restates sigma, and corruption reaches a solver only through its start.
    corruption = point.corruption if "start" in solver.takes else 0.0
    options = tuple(each for each in point.options if each[0] in model.swept | solver.swept)
    point = point._replace(snr=0.0, corruption=corruption, model="", options=options)
    digest = blake2b(f"{identity}{tuple(point)}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
