"""`stls list`."""

from argparse import Namespace

from stls.experiments.config import files, specs
from stls.experiments.config.grid import GROUPS


def main(args: Namespace) -> int:
    print("experiments")
    for name, path in files.available(args.conf).items():
        print(f"  {name:15} {files.read(path).get('title', '')}".rstrip())
    for kind in specs.KINDS:
        print(f"{kind}s")
        for name, path in files.available(args.conf, kind).items():
            spec = files.read(path)
            print(f"  {name:15} {spec.get('function')} {spec.get('options', '')}".rstrip())
    print("designs")
    for group in GROUPS:
        for name, path in files.available(args.conf, group).items():
            options = " ".join(f"{group}.{key}={value}" for key, value in files.read(path).items())
            print(f"  {f'{group}={name}':18} {options}")
    return 0
