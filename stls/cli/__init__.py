"""The `stls` command. Each subcommand is a module whose `main` returns the exit status.

Nothing heavy is imported until the subcommand is known.
"""

import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from stls.experiments.runner import worker

from .arguments import parse

BAD_INPUT = 2


class _Terminated(KeyboardInterrupt):
    """SIGTERM, which stops a run as Ctrl-C does."""


def main(argv: Sequence[str] | None = None) -> int:
    args = parse(sys.argv[1:] if argv is None else argv)
    worker.collect_rarely()
    previous = signal.signal(signal.SIGTERM, _terminate)
    try:
        return int(import_module(f".{args.command}", __name__).main(args))
    except (ValueError, OSError, MemoryError) as error:
        print(f"stls: {str(error) or 'out of memory'}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt as stop:
        resumes = "; the same command goes on from here" if "dry_run" in args else ""
        print(f"\nstls: stopped{resumes}", file=sys.stderr)
        return 128 + (signal.SIGTERM if isinstance(stop, _Terminated) else signal.SIGINT)
    finally:
        signal.signal(signal.SIGTERM, previous)


def _terminate(*_: object) -> None:
    raise _Terminated
