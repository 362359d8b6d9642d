"""The commands and their flags."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Sequence
from pathlib import Path

_OVERRIDES = (
    "n, p, sigma, snr and corruption take one value, a,b,c or range(start,stop,step);"
    " other keys: solvers, replicates, seed, map, noise, cloud"
)


def parse(argv: Sequence[str]) -> Namespace:
    parser = ArgumentParser(
        prog="stls", description="Shuffled total least squares: which row is which?"
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, purpose: str) -> ArgumentParser:
        sub = commands.add_parser(name, help=purpose, description=purpose)
        sub.set_defaults(command=name)
        return sub

    figures = add("figures", "compute and draw Figures 1-4 and their report")
    run = add("run", "compute and draw one experiment")
    plot = add("plot", "draw again from stored results")
    check = add("check", "recompute Figures 1-4 and compare with the reference")
    replay = add("replay", "run one row of results again, in the foreground")
    listing = add("list", "show the experiments, solvers and designs")
    _match_arguments(add("match", "pair the rows of two files"))

    run.add_argument("name", help="an experiment, or the path of its YAML file")
    plot.add_argument("names", nargs="*", help="results, by name or path (default: all)")
    check.add_argument("names", nargs="*", help="experiments (default: Figures 1-4)")
    mode = check.add_mutually_exclusive_group()
    mode.add_argument("--update", action="store_true", help="replace the reference")
    mode.add_argument("--statistical", action="store_true", help="compare means, on fresh seeds")
    check.add_argument("--seed", type=int, help="repeat a statistical check")
    replay.add_argument("name", help="results, by name or path")
    replay.add_argument("which", nargs="+", help="a row number, or solver=cpd replicate=3 ...")
    for sub in (figures, run):
        sub.add_argument("overrides", nargs="*", metavar="key=value", help=_OVERRIDES)
        sub.add_argument("--dry-run", action="store_true", help="show the config and the work left")
    for sub in (figures, run, plot, replay):
        sub.add_argument("--out", type=_path, default=Path(), metavar="DIR", help="output folder")
    for sub in (figures, run, plot, check):
        sub.add_argument("--jobs", type=_jobs, metavar="N", help="workers (default: all cores)")
    for sub in (figures, run, check):
        sub.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler to compute on")
    for sub in (figures, run, check, listing):
        own = "your own YAML files (default: ./conf)"
        sub.add_argument("--conf", type=_folder, default=Path("conf"), metavar="DIR", help=own)

    if argv and argv[0] in commands.choices:  # so that overrides may stand on either side of flags
        return commands.choices[argv[0]].parse_intermixed_args(argv[1:])
    return parser.parse_args(argv)


def _match_arguments(match: ArgumentParser) -> None:
    match.epilog = "Exit status: 0 reliable, 3 not reliable, 2 bad input."
    match.add_argument("first", type=_path, help="a table, landmarks, a mesh or word vectors")
    match.add_argument("second", type=_path, help="the same kinds")
    for flag, purpose in {
        "--out": "the pairs, as CSV or parquet (default: print them)",
        "--known": "pairs known in advance: two columns of ids",
        "--map": "save the map, as JSON",
        "--mapped": "save the first set mapped onto the second, as CSV or parquet",
        "--plot": "save a before-and-after picture, as PNG, PDF or SVG",
    }.items():
        match.add_argument(flag, type=_path, metavar="FILE", help=purpose)
    twice = "; give it twice if the files differ"
    ids = f"the id column, or none to number the rows{twice}"
    match.add_argument("--id", action="append", metavar="COLUMN", help=ids)
    match.add_argument("--columns", action="append", metavar="X,Y", help=f"the coordinates{twice}")
    families = "translation, rigid, similarity, affine, projective or smooth"
    match.add_argument(
        "--family", default="auto", help=f"{families} (default: the simplest that fits)"
    )
    mirror = "demand a map that mirrors, or forbid one (default: allow either)"
    match.add_argument("--mirror", action=BooleanOptionalAction, help=mirror)
    match.add_argument("--seed", type=int, default=0, help="for the random starts (default: 0)")


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _folder(text: str) -> Path:
    if not _path(text).is_dir():
        raise ArgumentTypeError(f"no such folder: {text}")
    return _path(text)


def _jobs(text: str) -> int:
    if not (text.isdigit() and int(text) >= 1):
        raise ArgumentTypeError(f"must be a whole number of at least 1, not {text}")
    return int(text)
