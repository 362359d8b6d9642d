"""`stls list`."""

from argparse import Namespace

from . import config
from .grid import GROUPS


def show(args: Namespace) -> int:
    print("experiments")
    for name, path in config.available(args.conf).items():
        print(f"  {name:12} {config.read(path).get('title', '')}".rstrip())
    print("solvers")
    for name, path in config.available(args.conf, "solver").items():
        solver = config.read(path)
        print(f"  {name:12} {solver.get('function')} {solver.get('options', '')}".rstrip())
    print("designs")
    for group in GROUPS:
        for name, path in config.available(args.conf, group).items():
            options = " ".join(f"{group}.{key}={value}" for key, value in config.read(path).items())
            print(f"  {f'{group}={name}':18} {options}")
    return 0
