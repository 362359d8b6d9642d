"""Run batches on a Dask cluster. Results come back to the client, so no disk is shared."""

import sys
from collections.abc import Generator, Iterator
from itertools import islice

import cloudpickle

from stls.errors import InputError

from . import batch, fingerprint

_CONNECT_SECONDS = 5
_OUR_CODE = ("stls", batch.__name__)


def run(
    address: str, batches: Iterator[batch.Batch], memory: float
) -> Generator[batch.Outcome, None, None]:
    """A `sweep.Runner` once `address` is given. Memory is left to the cluster's own limits."""
    try:
        from distributed import Client, KilledWorker, as_completed
        from distributed.client import FutureCancelledError
    except ImportError:
        raise InputError('--cluster needs Dask: run pip install ".[cluster]" in a clone') from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    code = fingerprint.source_hash(_OUR_CODE)
    with client:
        if not client.nthreads():
            print(f"waiting for workers to join {address}", file=sys.stderr)
        running = as_completed(loop=client.loop)
        try:
            while True:
                # Asked each time, because workers come and go.
                room = 2 * max(1, sum(client.nthreads().values())) - running.count()
                for work in islice(batches, max(room, 0)):
                    running.add(client.submit(_run, cloudpickle.dumps(work), code, pure=False))
                if running.is_empty():
                    return
                for future in running.next_batch():
                    yield future.result()
        except KilledWorker:
            raise InputError(
                "one batch killed several workers, perhaps for want of memory"
            ) from None
        except (FutureCancelledError, OSError):
            raise InputError(f"lost the scheduler at {address}; the same command goes on") from None


def _run(work: bytes, code: str) -> batch.Outcome:
    if fingerprint.source_hash(_OUR_CODE) != code:
        raise InputError("a worker has another version of stls: install the same one everywhere")
    try:
        unpacked = cloudpickle.loads(work)
    except ImportError as error:
        raise InputError(f"a worker lacks a library that a solver needs: {error}") from None
    return batch.run(unpacked)
