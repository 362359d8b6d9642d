import pytest

from stls.experiments.config import compose
from stls.experiments.plots import figure


@pytest.mark.parametrize(
    ("command", "layout"),
    [
        ("figure1 n=50,60", ("sigma", ["n"])),
        ("figure1 snr=4,9", ("snr", [])),
        ("figure1 sigma=0.1 p=2,3", ("p", [])),
        ("figure3", ("snr", [])),
        ("figure3 sigma=0.1", ("n", [])),
        ("figure3 snr=4,9", ("snr", ["n"])),
        ("figure4 map=general map.condition=2,4", ("corruption", ["map_condition"])),
    ],
)
def test_lists_make_a_grid_of_facets(command, layout):
    name, *overrides = command.split()
    assert figure.layout(compose.resolve(name, overrides)) == layout


@pytest.mark.parametrize(
    "overrides",
    [
        "sigma=0.1,0.2 n=10,20 p=2,3 title=$x^$",
        "sigma=0 n=10",
        "sigma=0,0.1 n=10 x=snr plots={a:[recovery],b:[seconds,iterations,rows_right]}",
        "sigma=0.1 n=20 solvers=exact",
    ],
)
def test_plots_are_drawn_from_the_parquet_alone(cli, folder, overrides):
    cli(f"run figure1 replicates=2 --jobs 1 {overrides}")
    drawn = {path: path.read_bytes() for path in folder.glob("figures/*")}
    assert len(drawn) == 4
    for path in [*drawn, folder / "results/store.sqlite"]:
        path.unlink()
    assert cli("plot --jobs 1")[0] == 0
    assert {path: path.read_bytes() for path in drawn} == drawn
