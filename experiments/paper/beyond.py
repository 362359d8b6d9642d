"""Our claims about the built-in models, tested on the experiment `beyond`."""

from collections.abc import Iterator

import pandas as pd

from .contrasts import ALIKE, Claims, Contrast, Tables, difference, mean_of

_ADDITIVE = ("paper", "heavy_tails", "heteroscedastic", "correlated", "dependent")
_MODELS = (*_ADDITIVE, "graphs")


def _under(tables: Tables, model: str) -> pd.DataFrame:
    return tables["beyond"][tables["beyond"]["model"] == model]


def _bound_holds(tables: Tables) -> Iterator[Contrast]:
    for model in _MODELS:
        rows = _under(tables, model).query("solver == 'exact'")
        ratios = rows.get("bound_ratio", rows["loss"] * float("nan"))  # unless it was left out
        worst = ratios.groupby(rows["replicate"]).max()
        yield Contrast(f"{model}: 0.5 - the largest loss of exact / tight bound", 0.5 - worst)


def _easier(tables: Tables) -> Iterator[Contrast]:
    plain = mean_of(_under(tables, "paper"), "exact")
    for model in ("heteroscedastic", "correlated", "dependent"):
        gap = plain - mean_of(_under(tables, model), "exact")
        yield Contrast(f"loss of exact, paper - {model}", gap)


def _worse_map(tables: Tables) -> Iterator[Contrast]:
    plain = mean_of(_under(tables, "paper"), "exact", of="r_error")
    for model in ("heteroscedastic", "dependent"):
        gap = mean_of(_under(tables, model), "exact", of="r_error") - plain
        yield Contrast(f"error in R of exact, {model} - paper", gap)


def _c4_resembles_it(tables: Tables) -> Iterator[Contrast]:
    for model in _ADDITIVE:
        rows = _under(tables, model)
        gap, margin = difference(rows, "exact", "alta_c4"), ALIKE * mean_of(rows, "exact").mean()
        yield Contrast(f"{model}: loss of exact - alta_c4", gap, margin, alike=True)


def _match_finds_the_map(tables: Tables) -> Iterator[Contrast]:
    for model in _ADDITIVE:
        error = mean_of(_under(tables, model), "match", of="r_error")
        yield Contrast(f"{model}: 0.05 - error in R of match", 0.05 - error)


def _graphs(tables: Tables) -> Iterator[Contrast]:
    rows = _under(tables, "graphs")
    fall = mean_of(rows, "exact", "n <= 100") - mean_of(rows, "exact", "n > 100")
    yield Contrast("graphs: loss of exact, n <= 100 - n > 100", fall)
    yield Contrast("graphs: loss of match - exact", difference(rows, "match", "exact"))


CLAIMS: Claims = {
    "Under every model, the minimiser's loss stays under half of the tight bound": _bound_holds,
    "Uneven, correlated and dependent noise of the same variance all lower its loss": _easier,
    "But uneven and dependent noise raise its error in R": _worse_map,
    "Under each kind of added noise, C4 from the truth has about its loss": _c4_resembles_it,
    "Under each kind of added noise, match finds R with no start": _match_finds_the_map,
    "On graphs the loss falls with n, and match trails the minimiser": _graphs,
}
