import json
import socket
import subprocess
import sys

import pytest
from helpers import SLOW_SOLVER, results, stored, wait_until
from pandas.testing import assert_frame_equal

SWEEP = "run figure1 n=20 sigma=0.1,0.2 replicates=30 solvers=[slow,cpd] plots={}"


@pytest.fixture
def cluster(tmp_path_factory):
    """A scheduler's address and two workers, which run in a folder of their own."""
    home, processes = tmp_path_factory.mktemp("cluster"), []

    def start(*arguments):
        local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        command = [sys.executable, "-m", "dask", *arguments, *local]
        processes.append(subprocess.Popen(command, cwd=home, stderr=subprocess.DEVNULL))

    contact = home / "scheduler.json"
    try:
        start("scheduler", "--port", "0", "--scheduler-file", contact)
        wait_until(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        for _ in range(2):
            start("worker", address, "--nthreads", "1", "--no-nanny")
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_same_table_as_a_local_run_even_if_a_worker_dies(cluster, write, shell, launch):
    address, workers = cluster
    write("sleepy.py", SLOW_SOLVER)
    write("conf/solver/slow.yaml", "function: sleepy.slow")
    expected = results(shell(f"{SWEEP} --out local")[1])
    status, out, err = shell(f"{SWEEP} --cluster {address} --out whole")
    assert status == 0, err
    assert_frame_equal(results(out), expected, check_exact=True)

    process = launch(f"{SWEEP} --cluster {address}")
    wait_until(lambda: stored() >= 8)
    workers[0].kill()
    assert stored() < len(expected)
    out, err = process.communicate(timeout=120)
    assert process.returncode == 0, err
    assert_frame_equal(results(out), expected, check_exact=True)


def test_an_unreachable_scheduler(shell):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        status, _, err = shell(f"run figure1 --cluster 127.0.0.1:{closed.getsockname()[1]}")
    assert status == 2
    assert "cannot reach a Dask scheduler at 127.0.0.1" in err
    assert "Traceback" not in err
