"""Our claims about the true minimiser of (3.2), tested on the experiment `estimator`."""

from collections.abc import Iterator

import pandas as pd

from ..results import summary
from ..results.table import BOUNDS
from .contrasts import ALIKE, Claims, Contrast, Tables, difference, mean_of


def _rows(tables: Tables) -> pd.DataFrame:
    rows = tables["estimator"]
    return rows.assign(missed=summary.missed(rows, ["n", "sigma"]))


def _under_bounds(tables: Tables) -> Iterator[Contrast]:
    rows = _rows(tables).query("solver == 'exact'")
    for bound in BOUNDS:
        worst = (rows["loss"] / rows[bound]).groupby(rows["replicate"]).max()
        yield Contrast(f"0.5 - the largest loss of exact / {bound}", 0.5 - worst)


def _no_fall_with_n(tables: Tables) -> Iterator[Contrast]:
    large, small = (mean_of(_rows(tables), "exact", w) for w in ("n >= 1000", "30 < n < 1000"))
    yield Contrast(
        "loss of exact, n >= 1000 - n of 100 and 300", large - small, ALIKE * small.mean(), True
    )


def _c4_resembles_it(tables: Tables) -> Iterator[Contrast]:
    rows = _rows(tables)
    margin = ALIKE * mean_of(rows, "exact", "n >= 100").mean()
    gap = difference(rows, "exact", "alta_c4", "n >= 100")
    yield Contrast("n >= 100: loss of exact - alta_c4", gap, margin, alike=True)


def _c3_is_lower(tables: Tables) -> Iterator[Contrast]:
    yield Contrast("loss of exact - alta_c3", difference(_rows(tables), "exact", "alta_c3"))


def _c3_misses(tables: Tables) -> Iterator[Contrast]:
    missed = mean_of(_rows(tables), "alta_c3", "n >= 100", of="missed")
    yield Contrast("n >= 100: share missed by alta_c3", missed, margin=0.9)


def _c4_misses(tables: Tables) -> Iterator[Contrast]:
    rows = _rows(tables)
    yield Contrast(
        "share missed, alta_c3 - alta_c4", difference(rows, "alta_c3", "alta_c4", of="missed")
    )
    for more, less in (("n >= 300", "n < 300"), ("sigma >= 0.2", "sigma < 0.2")):
        high, low = (mean_of(rows, "alta_c4", where, of="missed") for where in (more, less))
        yield Contrast(f"share missed by alta_c4, {more} - {less}", high - low)


CLAIMS: Claims = {
    "The minimiser's loss stays under half of each bound": _under_bounds,
    "Its loss levels off as n grows": _no_fall_with_n,
    "From 100 rows up, C4 from the truth has about its loss": _c4_resembles_it,
    "C3 from the truth has a lower loss than the minimiser": _c3_is_lower,
    "From 100 rows up, C3 nearly always misses the minimum": _c3_misses,
    "C4 misses it less often, but more as n and sigma grow": _c4_misses,
}
