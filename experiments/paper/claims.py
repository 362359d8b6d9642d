"""The paper's claims about its simulations, tested on our results."""

from collections.abc import Iterator

from .contrasts import ALIKE, Claims, Contrast, Tables, difference, mean_of

SUCCESS = 0.001  # a loss below this

_ALTERNATING = ("alta_c1", "alta_c2", "alta_c3", "alta_c4", "aloa")


def _c3_lowest(tables: Tables, of: str = "loss") -> Iterator[Contrast]:
    for figure in ("figure1", "figure2"):
        for rival in _ALTERNATING:
            if rival != "alta_c3":
                gap = difference(tables[figure], rival, "alta_c3", of=of)
                yield Contrast(f"{figure}: {of} of {rival} - alta_c3", gap)


def _both_succeed(tables: Tables) -> Iterator[Contrast]:
    table = tables["figure1"]
    for solver in ("alta_c3", "aloa"):
        spare = SUCCESS - mean_of(table, solver, "sigma < 0.05")
        yield Contrast(f"figure1, sigma < 0.05: {SUCCESS} - loss of {solver}", spare)
    high, low = (
        difference(table, "aloa", "alta_c3", w) for w in ("sigma > 0.2", "0.05 <= sigma <= 0.2")
    )
    yield Contrast("figure1: aloa - alta_c3 at sigma > 0.2, less that at 0.05 to 0.2", high - low)


def _c4_against_aloa(tables: Tables, alike: bool) -> Iterator[Contrast]:
    for figure in ("figure1", "figure2"):
        gap = difference(tables[figure], "aloa", "alta_c4")
        margin = ALIKE * mean_of(tables[figure], "alta_c4").mean()
        yield Contrast(f"{figure}: loss of aloa - alta_c4", gap, margin, alike)


def _falls_with_snr(tables: Tables) -> Iterator[Contrast]:
    table = tables["figure3"]
    middle = float(table["snr"].clip(upper=1e300).median())
    # cpd stops at its step limit, so claims about CPD are judged on cpd_converged.
    for solver in table.loc[table["solver"] != "cpd", "solver"].unique():
        fall = mean_of(table, solver, f"snr < {middle}") - mean_of(
            table, solver, f"snr >= {middle}"
        )
        name = f"figure3: loss of {solver}, lower half of snr - upper half"
        # A loss that is zero throughout has nowhere to fall.
        yield Contrast(name, fall, alike=bool((mean_of(table, solver) == 0).all()))


def _c3_loses_lead(tables: Tables) -> Iterator[Contrast]:
    for worse, better, where in (
        ("alta_c4", "alta_c3", "corruption <= 0.1"),
        ("alta_c3", "alta_c4", "corruption >= 0.5"),
    ):
        gap = difference(tables["figure4"], worse, better, where)
        yield Contrast(f"figure4, {where}: loss of {worse} - {better}", gap)


def _c4_beats_cpd(tables: Tables) -> Iterator[Contrast]:
    table, below, above = tables["figure4"], "corruption < 0.75", "corruption >= 0.75"
    lead, rest = (difference(table, "cpd_converged", "alta_c4", where) for where in (below, above))
    yield Contrast(f"figure4, {below}: loss of cpd_converged - alta_c4", lead)
    yield Contrast(f"figure4, {above}: loss of cpd_converged - alta_c4", rest)
    yield Contrast("figure4: the first lead, less the second", lead - rest)


CLAIMS: Claims = {
    "C3 has the lowest loss over sigma and over n": _c3_lowest,
    "C3 and ALOA both succeed for sigma < 0.05; ALOA then falls further behind": _both_succeed,
    "C4 and ALOA resemble each other": lambda tables: _c4_against_aloa(tables, alike=True),
    "Every method's loss falls as snr grows": _falls_with_snr,
    "C3 beats C4 at small corruption, and loses that lead": _c3_loses_lead,
    "C4 beats CPD, above all below a corruption of 0.75": _c4_beats_cpd,
    "C3 best approximates the estimator (3.2)": lambda tables: _c3_lowest(
        tables, "objective_ratio"
    ),
    "ALOA trails because it ignores the noise in Y1": lambda tables: _c4_against_aloa(
        tables, False
    ),
}
