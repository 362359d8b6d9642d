import os
import resource
import signal

import psutil
import pytest
from helpers import SLOW_SOLVER, left, results, stored, wait_until
from pandas.testing import assert_frame_equal

SWEEP = "run figure1 n=20 sigma=0.1 replicates=60 solvers=[slow] plots={} --jobs 2"


@pytest.fixture
def unbroken(write, cli):
    """The table that the sweep must end with."""
    write("sleepy.py", SLOW_SOLVER)
    write("conf/solver/slow.yaml", "function: sleepy.slow")
    out = cli(
        "run figure1 n=20 sigma=0.1 replicates=60 solvers=alta_c4 plots={} --jobs 1 --out plain"
    )[1]
    return results(out).assign(solver="slow")


def running(processes):
    def alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if alive(process)]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_leaves_no_worker_and_goes_on(unbroken, launch, shell, stop):
    process = launch(SWEEP, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_until(lambda: stored() >= 4)
    workers = psutil.Process(process.pid).children(recursive=True)
    (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)  # as a terminal would
    _, err = process.communicate(timeout=60)
    wait_until(lambda: not running(workers), 20)
    assert len(workers) >= 2
    if stop != signal.SIGKILL:
        assert process.returncode == 128 + stop
        assert "Traceback" not in err
    assert 0 < left(shell(f"{SWEEP} --dry-run")[1]) <= 56
    assert_frame_equal(results(shell(SWEEP)[1]), unbroken, check_exact=True)


def test_two_runs_in_one_folder(unbroken, launch):
    for process in [launch(SWEEP), launch(SWEEP)]:
        out, err = process.communicate(timeout=120)
        assert process.returncode == 0, err
        assert_frame_equal(results(out), unbroken, check_exact=True)


@pytest.mark.parametrize("room", [10_000, 60_000])  # too little for the store; for a figure
def test_a_full_disk_corrupts_nothing(cli, shell, folder, room):
    command = "run figure1 n=20 replicates=4 --jobs 1"
    expected = results(cli(f"{command} --out plain")[1])
    status, _, err = shell(
        command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    )
    assert status == 2
    assert "Traceback" not in err
    assert not list(folder.glob("figures/*"))
    assert_frame_equal(results(cli(command)[1]), expected, check_exact=True)
