"""`stls list`."""

from argparse import Namespace

from stls.experiments.config import compose
from stls.experiments.config.grid import GROUPS


def main(args: Namespace) -> int:
    print("experiments")
    for name, path in compose.available(args.conf).items():
        print(f"  {name:12} {compose.read(path).get('title', '')}".rstrip())
    print("solvers")
    for name, path in compose.available(args.conf, "solver").items():
        solver = compose.read(path)
        print(f"  {name:12} {solver.get('function')} {solver.get('options', '')}".rstrip())
    print("designs")
    for group in GROUPS:
        for name, path in compose.available(args.conf, group).items():
            options = " ".join(
                f"{group}.{key}={value}" for key, value in compose.read(path).items()
            )
            print(f"  {f'{group}={name}':18} {options}")
    return 0
