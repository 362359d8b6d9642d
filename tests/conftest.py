import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from stls.cli import main

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty current folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def write(folder):
    def write(name, text):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
        return folder / name

    return write


@pytest.fixture
def cli(folder, capsys):
    """Run a command in this process. Returns its status, output and errors."""

    def run(command):
        status = main(shlex.split(command))
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def launch(folder):
    """Start the installed command in a process group of its own."""
    started = []

    def launch(command, **options):
        program = Path(sys.executable).with_name("stls")
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(
            subprocess.Popen(
                [program, *shlex.split(command)], start_new_session=True, **pipes, **options
            )
        )
        return started[-1]

    yield launch
    for process in started:
        process.kill()


@pytest.fixture
def shell(launch):
    """Like `cli`, in a new process, which sees the user's modules afresh."""

    def run(command, **options):
        process = launch(command, **options)
        out, err = process.communicate(timeout=200)
        return process.returncode, out, err

    return run
