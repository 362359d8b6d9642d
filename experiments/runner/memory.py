"""How much memory this process and its workers may take."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

_MEMBERSHIP, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def room() -> float:
    """In bytes, with a fifth held back."""
    return 0.8 * min([psutil.virtual_memory().available, *_cgroup_limits()])


def _cgroup_limits() -> Iterator[int]:
    """Containers and SLURM may set one at any level above this process, in cgroup v1 or v2."""
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else []:
        _, controllers, group = line.split(":", 2)
        name = "memory.limit_in_bytes" if controllers else "memory.max"
        own = PurePosixPath(group.lstrip("/"))
        for level in (own, *own.parents):
            with suppress(OSError, ValueError):  # no such limit, or "max"
                yield int((_CGROUPS / controllers / level / name).read_text())
