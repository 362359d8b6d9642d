import subprocess
import sys


def test_list_shows_shipped_and_own(cli, write):
    write("conf/mine.yaml", "title: My sweep")
    status, out, _ = cli("list")
    assert status == 0
    assert all(word in out for word in ("figure4", "My sweep", "cpd_rigid", "noise=elongated"))


def test_help_loads_no_heavy_library():
    code = "import sys, stls.cli; assert not {'numpy', 'hydra'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
