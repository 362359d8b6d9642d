"""`stls check`."""

import secrets
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from stls.errors import InputError
from stls.experiments import pipeline
from stls.experiments.config import compose, grid
from stls.experiments.paper import FIGURES
from stls.experiments.results import check, table
from stls.experiments.runner.sweep import Sweep


def main(args: Namespace) -> int:
    names, status = args.names or FIGURES, 0
    configs = [compose.resolve(name, (), args.conf) for name in names]
    references = [Path("results/reference", f"{each['experiment']}.parquet") for each in configs]
    for reference in references:
        if not (args.update or reference.exists()):
            raise InputError(f"no reference at {reference}: `stls check --update` makes it")
    if args.statistical:
        seed = 1 + secrets.randbelow(2**31) if args.seed is None else args.seed
        print(f"fresh seed {seed}; false-alarm rate {check.FALSE_ALARMS:.0%} for the whole check")
        fresh = [[f"seed={seed}", f"replicates={check.FRESH * c['replicates']}"] for c in configs]
        configs = [compose.resolve(*each, args.conf) for each in zip(names, fresh, strict=True)]
    sweeps = [Sweep(config) for config in configs]
    with TemporaryDirectory() as scratch:  # an empty store, so that everything is recomputed
        for sweep, reference in zip(sweeps, references, strict=True):
            path = pipeline.compute(sweep, Path(scratch), args.jobs, args.cluster)
            if args.update:
                _update(reference, path)
                continue
            was, now, swept = table.read(reference), table.read(path), grid.swept(sweep.config)
            if args.statistical:
                moved = check.by_mean(was, now, swept, check.FALSE_ALARMS / len(sweeps))
            else:
                moved = check.by_row(was, now, swept)
            for line in moved or [f"agrees with the reference ({len(now):,} rows)"]:
                print(reference.stem, line)
            status |= bool(moved)
    return status


def _update(reference: Path, fresh: Path) -> None:
    if table.read(fresh, ["error"])["error"].notna().any():
        raise InputError(f"some solves failed, so {reference} is left as it was")
    table.copy_without_timings(fresh, reference)
    print(f"wrote {reference}")
