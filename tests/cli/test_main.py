import subprocess
import sys

import numpy as np
import pytest
from helpers import ROOT


def test_list_shows_shipped_and_own(cli, write):
    write("conf/mine.yaml", "title: My sweep")
    status, out, _ = cli("list")
    assert status == 0
    assert all(word in out for word in ("figure4", "My sweep", "cpd_rigid", "noise=elongated"))


def test_help_loads_no_heavy_library():
    code = "import sys, stls.cli; assert not {'numpy', 'hydra'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_bug_shows_its_traceback(cli, monkeypatch):
    def broken(*arguments, **options):
        raise ValueError("not the user's doing")

    for name in ("svd", "eigh", "qr"):
        monkeypatch.setattr(np.linalg, name, broken)
    status, _, err = cli(f"match {ROOT}/examples/a.csv {ROOT}/examples/b.csv")
    assert status == 70
    assert "Traceback" in err


@pytest.mark.parametrize("command", ["list", "--help"])
def test_a_closed_pipe_ends_quietly(launch, command):
    process = launch(command)
    process.stdout.close()
    assert process.stderr.read() == ""
    assert process.wait() in (0, 141)


def test_an_output_folder_that_cannot_be_made(cli, write):
    write("taken", "")
    status, _, err = cli("run figure1 --out taken")
    assert (status, err) == (2, "stls: cannot make taken/results: Not a directory\n")
