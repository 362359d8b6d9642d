"""The paper's claims about its simulations, tested on our results.

A claim is a few contrasts. Each is averaged over its points within a replicate, where the solvers
share their data, so the differences are paired and the replicates independent.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pandas as pd
from scipy.special import stdtrit

Tables = dict[str, pd.DataFrame]

HOLDS, FAILS, INCONCLUSIVE = "holds", "fails", "inconclusive"
# Two losses count as alike within this share, and a loss as a success below this value.
ALIKE, SUCCESS = 0.1, 0.001

_ALTERNATING = ("alta_c1", "alta_c2", "alta_c3", "alta_c4", "aloa")


@dataclass(frozen=True)
class Contrast:
    """A difference per replicate, claimed to exceed `margin` or, if `alike`, to lie within it."""

    name: str
    differences: pd.Series
    margin: float = 0
    alike: bool = False

    @property
    def mean(self) -> float:
        return float(self.differences.mean())

    @property
    def standard_error(self) -> float:
        return float(self.differences.sem())

    @property
    def verdict(self) -> str:
        """By the 95% t interval. Too little data makes it NaN, which decides nothing."""
        half = stdtrit(self.differences.count() - 1, 0.975) * self.standard_error
        if self.alike:
            holds, fails = abs(self.mean) + half <= self.margin, abs(self.mean) - half > self.margin
        else:
            holds, fails = self.mean - half > self.margin, self.mean + half < 0
        return HOLDS if holds else FAILS if fails else INCONCLUSIVE


def verdict(contrasts: list[Contrast]) -> str:
    verdicts = {contrast.verdict for contrast in contrasts}
    return FAILS if FAILS in verdicts else HOLDS if verdicts == {HOLDS} else INCONCLUSIVE


def _mean(table: pd.DataFrame, solver: str, where: str = "n > 0", of: str = "loss") -> pd.Series:
    """By replicate; missing where a solve failed."""
    groups = table[table["solver"] == solver].query(where).groupby("replicate")[of]
    return groups.mean().where(groups.count() == groups.size())


def _gap(
    table: pd.DataFrame, worse: str, better: str, where: str = "n > 0", of: str = "loss"
) -> pd.Series:
    return _mean(table, worse, where, of) - _mean(table, better, where, of)


def _c3_lowest(tables: Tables, of: str = "loss") -> Iterator[Contrast]:
    for figure in ("figure1", "figure2"):
        for rival in _ALTERNATING:
            if rival != "alta_c3":
                gap = _gap(tables[figure], rival, "alta_c3", of=of)
                yield Contrast(f"{figure}: {of} of {rival} - alta_c3", gap)


def _both_succeed(tables: Tables) -> Iterator[Contrast]:
    table = tables["figure1"]
    for solver in ("alta_c3", "aloa"):
        spare = SUCCESS - _mean(table, solver, "sigma < 0.05")
        yield Contrast(f"figure1, sigma < 0.05: {SUCCESS} - loss of {solver}", spare)
    high, low = (_gap(table, "aloa", "alta_c3", w) for w in ("sigma > 0.2", "0.05 <= sigma <= 0.2"))
    yield Contrast("figure1: aloa - alta_c3 at sigma > 0.2, less that at 0.05 to 0.2", high - low)


def _c4_against_aloa(tables: Tables, alike: bool) -> Iterator[Contrast]:
    for figure in ("figure1", "figure2"):
        gap = _gap(tables[figure], "aloa", "alta_c4")
        margin = ALIKE * _mean(tables[figure], "alta_c4").mean()
        yield Contrast(f"{figure}: loss of aloa - alta_c4", gap, margin, alike)


def _falls_with_snr(tables: Tables) -> Iterator[Contrast]:
    table = tables["figure3"]
    middle = float(table["snr"].clip(upper=1e300).median())
    # cpd stops at its step limit, so claims about CPD are judged on cpd_converged.
    for solver in table.loc[table["solver"] != "cpd", "solver"].unique():
        fall = _mean(table, solver, f"snr < {middle}") - _mean(table, solver, f"snr >= {middle}")
        name = f"figure3: loss of {solver}, lower half of snr - upper half"
        # A loss that is zero throughout has nowhere to fall.
        yield Contrast(name, fall, alike=bool((_mean(table, solver) == 0).all()))


def _c3_loses_lead(tables: Tables) -> Iterator[Contrast]:
    for worse, better, where in (
        ("alta_c4", "alta_c3", "corruption <= 0.1"),
        ("alta_c3", "alta_c4", "corruption >= 0.5"),
    ):
        gap = _gap(tables["figure4"], worse, better, where)
        yield Contrast(f"figure4, {where}: loss of {worse} - {better}", gap)


def _c4_beats_cpd(tables: Tables) -> Iterator[Contrast]:
    table, below, above = tables["figure4"], "corruption < 0.75", "corruption >= 0.75"
    lead, rest = (_gap(table, "cpd_converged", "alta_c4", where) for where in (below, above))
    yield Contrast(f"figure4, {below}: loss of cpd_converged - alta_c4", lead)
    yield Contrast(f"figure4, {above}: loss of cpd_converged - alta_c4", rest)
    yield Contrast("figure4: the first lead, less the second", lead - rest)


CLAIMS: dict[str, Callable[[Tables], Iterator[Contrast]]] = {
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
