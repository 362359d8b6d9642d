"""What a local worker runs first. This module is light, so that it takes effect at once."""

import atexit
import gc
import os
import signal
import threading
import time


def tether(parent: int) -> None:
    """Leave Ctrl-C to the parent, and exit when the parent is gone, even after `kill -9`."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_rarely()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def collect_rarely() -> None:
    """Searching the libraries' objects for cycles, on import and at exit, takes a second in all."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
