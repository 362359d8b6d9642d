"""Timing and reporting, shared by the benchmarks. Each prints Markdown tables."""

import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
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


def measured(function, *arguments):
    """The result of a call in a new process, and the peak MiB of that process."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_with_peak, function, *arguments).result()


def _with_peak(function, *arguments):
    result, status = function(*arguments), Path("/proc/self/status").read_text()
    return result, int(status.split("VmHWM:")[1].split()[0]) / 1024


def folder(flag):
    """The folder after this flag, or None. Workers find it in their environment."""
    name = "STLS_BENCHMARK_" + flag.strip("-").upper()
    if flag in sys.argv:
        place = sys.argv.index(flag)
        os.environ[name] = sys.argv.pop(place + 1)
        del sys.argv[place]
    return Path(os.environ[name]) if name in os.environ else None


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
