"""`stls figures`."""

from argparse import Namespace

from stls.experiments.config import compose
from stls.experiments.paper import FIGURES, report
from stls.experiments.results import folder
from stls.experiments.runner.sweep import Sweep

from .run import produce


def main(args: Namespace) -> int:
    sweeps = [Sweep(compose.resolve(name, args.overrides, args.conf)) for name in FIGURES]
    status = produce(sweeps, args)
    if not args.dry_run:
        names = [sweep.config["name"] for sweep in sweeps]
        tag = "" if tuple(names) == FIGURES else f"-{compose.tag(names)}"
        path = args.out / "figures" / f"README{tag}.md"
        results = [folder.path(args.out, name) for name in names]
        report.write(path, dict(zip(FIGURES, results, strict=True)))
        print(f"wrote {path}")
    return status
