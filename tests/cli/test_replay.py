import re

import pytest
from helpers import SMALL, results


def test_replay_gives_the_stored_row_again(cli):
    out = cli(SMALL)[1]
    path, rows = re.search(r"wrote (\S+)", out)[1], results(out)
    status, out, _ = cli(f"replay {path} solver=aloa sigma=0.3 replicate=1")
    stored, now = re.search(r"r_error +(\S+) +(\S+)", out).groups()
    expected = rows.query("solver == 'aloa' and sigma == 0.3 and replicate == 1")["r_error"].item()
    assert (status, stored) == (0, now)
    assert float(now) == pytest.approx(expected, rel=1e-4)
    assert "also give replicate, sigma" in cli(f"replay {path} solver=aloa")[2]
