"""`stls plot`."""

from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from stls.errors import InputError
from stls.experiments import pictures
from stls.experiments.results import folder


def main(args: Namespace) -> int:
    paths = [folder.find(args.out, name) for name in args.names] or folder.stored(args.out).values()
    if not paths:
        raise InputError(f"no results in {args.out / 'results'}: `stls figures` makes some")
    draw(paths, args)
    return 0


def draw(results: Iterable[Path], args: Namespace) -> None:
    for path in pictures.draw(results, args.out, args.jobs):
        print(f"wrote {path} and .pdf")
