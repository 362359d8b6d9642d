"""Timing and reporting, shared by the benchmarks. Each prints Markdown tables."""

import subprocess
import sys
import time
from pathlib import Path

STLS = str(Path(sys.executable).with_name("stls"))

_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def timed(function, *args, repeats=1, **keywords):
    """The result, and the least of some wall times."""
    best = float("inf")
    for _ in range(repeats):
        began = time.perf_counter()
        result = function(*args, **keywords)
        best = min(best, time.perf_counter() - began)
    return result, best


def process(*command):
    """A command's output lines, its wall time, and the peak MiB of its largest process."""
    wrapped = [sys.executable, "-c", _MEASURE, *map(str, command)]
    output, seconds = timed(subprocess.check_output, wrapped, text=True)
    *lines, peak = output.splitlines()
    return lines, seconds, int(peak) / 1024


def header(*names):
    print()
    row(*names)
    print("|---" * len(names) + "|")


def row(*cells):
    texts = (_number(cell) if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(texts) + " |", flush=True)


def _number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def main(**parts):
    """Run the parts named on the command line, or all of them."""
    for name in sys.argv[1:] or parts:
        parts[name]()
