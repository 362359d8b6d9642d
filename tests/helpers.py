"""Small tools for the harness's tests."""

import re
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parents[1]
FIGURES = {f"figure{k}": ROOT / f"results/reference/figure{k}.parquet" for k in (1, 2, 3, 4)}
SMALL = "run figure1 n=20 sigma=0.1,0.3 replicates=3 plots={} --jobs 1"

SLOW_SOLVER = """
import time
import stls

def slow(Y1, Y2, start):
    time.sleep(0.05)
    return stls.alta(Y1, Y2, start=start)
"""

# None of this can be pickled, and the cost is set by importing the package `lab`.
STATEFUL_SOLVER = """
import ctypes
import threading
from pathlib import Path
import stls

LOCK, LOG, LIBRARY = threading.Lock(), open("log.txt", "a"), ctypes.CDLL(None)

def solve(Y1, Y2, start):
    with LOCK:
        print(LIBRARY.abs(-1), file=LOG)
    return stls.alta(Y1, Y2, stls.set_on_import, start)
"""


def results(output):
    """The table that a run says it wrote, without its timings."""
    return pd.read_parquet(re.search(r"wrote (\S+parquet)", output)[1]).drop(columns="seconds")


def left(output):
    return int(re.search(r"([\d,]+) solves left", output)[1].replace(",", ""))


def stored(out="."):
    path = Path(out, "results/store.sqlite")
    if path.exists():
        with suppress(sqlite3.OperationalError), closing(sqlite3.connect(path)) as db:
            return db.execute("SELECT count(*) FROM scores_v1").fetchone()[0]
    return 0


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
