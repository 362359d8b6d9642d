"""Tie a worker's life to its parent's. A module of its own, so that it loads at once."""

import os
import signal
import threading
import time


def tether(parent: int) -> None:
    """Leave Ctrl-C to the parent, and exit when the parent is gone, even after `kill -9`."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
