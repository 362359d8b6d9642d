import pytest

from stls import InputError
from stls.experiments.runner import local, memory


def test_workers_are_limited_by_memory(monkeypatch):
    monkeypatch.setattr(memory, "room", lambda: 10e9)
    assert (local.workers(64, 3e9), local.workers(2, 3e9)) == (3, 2)
    with pytest.raises(InputError, match="lower n or p"):
        local.workers(1, 11e9)


@pytest.mark.parametrize(
    ("membership", "limit"),
    [
        ("0::/", "memory.max"),
        ("0::/job/step", "job/memory.max"),
        ("5:cpu,cpuacct:/job\n4:memory:/job/step", "memory/job/memory.limit_in_bytes"),
        ("4:memory:/docker/not-mounted-here", "memory/memory.limit_in_bytes"),
    ],
)
def test_limits_of_both_cgroup_versions(monkeypatch, write, folder, membership, limit):
    monkeypatch.setattr(memory, "_MEMBERSHIP", write("membership", membership))
    monkeypatch.setattr(memory, "_CGROUPS", folder)
    write("job/step/memory.max", "max\n")
    write(limit, "1000\n")
    assert memory.room() == 800
