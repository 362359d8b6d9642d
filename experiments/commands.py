"""What the harness's commands do. Each returns its exit status."""

import secrets
import sys
from argparse import Namespace
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import yaml
from joblib import delayed

from . import check as compare
from . import cluster, config, design, grid, local, solvers, store, summary, table, trial, worker
from .names import require
from .sweep import Sweep

FIGURES = ("figure1", "figure2", "figure3", "figure4")


def run(args: Namespace) -> int:
    return _produce([_sweep(args.name, args.overrides, args)], args)


def figures(args: Namespace) -> int:
    sweeps = [_sweep(name, args.overrides, args) for name in FIGURES]
    status = _produce(sweeps, args)
    if not args.dry_run:
        from . import report

        names = [sweep.config["name"] for sweep in sweeps]
        tag = "" if tuple(names) == FIGURES else f"-{config.tag(names)}"
        path = args.out / "figures" / f"README{tag}.md"
        report.write(path, {f: _results(args.out, n) for f, n in zip(FIGURES, names, strict=True)})
        print(f"wrote {path}")
    return status


def plot(args: Namespace) -> int:
    paths = [_find(name, args.out) for name in args.names] or _stored(args.out).values()
    if not paths:
        raise ValueError(f"no results in {args.out / 'results'}: `stls figures` makes some")
    _draw(paths, args)
    return 0


def check(args: Namespace) -> int:
    names, status = args.names or FIGURES, 0
    sweeps = [_sweep(name, (), args) for name in names]
    references = [
        Path("results/reference", f"{sweep.config['experiment']}.parquet") for sweep in sweeps
    ]
    for reference in references:
        if not (args.update or reference.exists()):
            raise ValueError(f"no reference at {reference}: `stls check --update` makes it")
    if args.statistical:
        seed = 1 + secrets.randbelow(2**31) if args.seed is None else args.seed
        print(f"fresh seed {seed}; false-alarm rate {compare.FALSE_ALARMS:.0%} for the whole check")
        sweeps = [
            _sweep(
                name,
                [f"seed={seed}", f"replicates={compare.FRESH * sweep.config['replicates']}"],
                args,
            )
            for name, sweep in zip(names, sweeps, strict=True)
        ]
    with TemporaryDirectory() as scratch:  # an empty store, so that everything is recomputed
        for sweep, reference in zip(sweeps, references, strict=True):
            path = _compute(sweep, Path(scratch), args)
            fresh, swept = table.read(path), grid.swept(sweep.config)
            if args.update:
                if fresh["error"].notna().any():
                    raise ValueError(f"some solves failed, so {reference} is left as it was")
                table.copy_without_timings(path, reference)
                print(f"wrote {reference}")
                continue
            if args.statistical:
                level = compare.FALSE_ALARMS / len(sweeps)
                moved = compare.by_mean(table.read(reference), fresh, swept, level)
            else:
                moved = compare.by_row(table.read(reference), fresh, swept)
            for line in moved or [f"agrees with the reference ({len(fresh):,} rows)"]:
                print(reference.stem, line)
            status |= bool(moved)
    return status


def replay(args: Namespace) -> int:
    path = _find(args.name, args.out)
    settings, rows = table.provenance(path)["config"], table.read(path)
    chosen = _select(rows, args.which)
    if len(chosen) != 1:
        open_keys = [
            key
            for key in ["solver", "replicate", *grid.swept(settings)]
            if chosen[key].nunique() > 1
        ]
        hint = f": also give {', '.join(open_keys)}" if open_keys else ""
        raise ValueError(f"{len(chosen)} rows of {path} match{hint}")
    (row,) = chosen.astype(object).where(chosen.notna(), None).to_dict("records")
    shown = ["solver", "replicate", *table.POINT]
    print(
        f"row {chosen.index[0]}:", grid.describe({k: row[k] for k in shown if row[k] is not None})
    )
    solver = solvers.load(row["solver"], settings["solvers"][row["solver"]])
    point = design.Point(**{name: row[name] for name in table.POINT})
    try:
        score = trial.score(solver, design.draw(point, settings["seed"], row["replicate"]))
    except Exception:  # the traceback is what the user came for
        sys.excepthook(*sys.exc_info())
        return 1
    both = {"stored": {name: row.get(name) for name in score._fields}, "now": score._asdict()}
    print(pd.DataFrame(both).dropna(how="all").fillna("-").to_string())
    return 0


def _sweep(name: str, overrides: Iterable[str], args: Namespace) -> Sweep:
    return Sweep(config.resolve(name, list(overrides), args.conf))


def _produce(sweeps: list[Sweep], args: Namespace) -> int:
    if args.dry_run:
        for sweep in sweeps:
            with store.opened(args.out, create=False) as scores:
                left = sweep.missing(scores).sum()
            print(yaml.safe_dump(sweep.config, sort_keys=False, default_flow_style=None), end="")
            print(f"# {sweep.rows:,} rows; {left:,} solves left to compute")
            print(f"# results go to {_results(args.out, sweep.config['name'])}\n")
        return 0
    paths, status = [], 0
    for sweep in sweeps:
        paths.append(_compute(sweep, args.out, args))
        rows = table.read(paths[-1], summary.COLUMNS)
        print(f"{sweep.config['name']}: {summary.by_solver(rows, sweep.config)}")
        if len(failed := np.flatnonzero(rows["status"] == trial.FAILED)):
            print(f"{len(failed):,} of {len(rows):,} rows failed; see the first with:", end=" ")
            print(f"stls replay {paths[-1]} {failed[0]}")
            status = 1
        print(f"wrote {paths[-1]}\n")
    _draw(paths, args)
    return status


def _compute(sweep: Sweep, out: Path, args: Namespace) -> Path:
    runner = partial(cluster.run, args.cluster) if args.cluster else partial(local.run, args.jobs)
    path = _results(out, sweep.config["name"])
    with store.opened(out) as scores:
        sweep.compute(scores, runner)
        table.write(path, sweep, scores)
    return path


def _draw(paths: Iterable[Path], args: Namespace) -> None:
    jobs = [
        delayed(worker.call)("plots:draw", path.resolve(), name, (args.out / "figures").resolve())
        for path in paths
        for name in table.provenance(path)["config"]["plots"]
    ]
    # Starting workers costs more than a couple of plots.
    for path in sorted(local.pool(args.jobs if len(jobs) > 3 else 1)(jobs)):
        print(f"wrote {args.out / 'figures' / path.name} and .pdf")


def _results(out: Path, name: str) -> Path:
    return out / "results" / f"{name}.parquet"


def _stored(out: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted((out / "results").glob("[!.]*.parquet"))}


def _find(name: str, out: Path) -> Path:
    """A results file, by its path or its name."""
    if name.endswith(".parquet"):
        return Path(name)
    if stored := _stored(out):
        require(name, stored, "results")
    return _results(out, name)


def _select(rows: pd.DataFrame, which: list[str]) -> pd.DataFrame:
    for condition in which:
        key, _, value = condition.rpartition("=")
        key = grid.column(key or "row")
        require(key, ["row", "solver", "replicate", *table.POINT], "key")
        if key == "solver":
            require(value, rows["solver"].unique().tolist(), "solver")
            rows = rows[rows["solver"] == value]
            continue
        try:
            wanted = float(value)
        except ValueError:
            raise ValueError(f"{key} must be a number, not {value!r}") from None
        rows = rows[np.isclose(rows.index if key == "row" else rows[key], wanted, 1e-9, 0)]
    return rows
