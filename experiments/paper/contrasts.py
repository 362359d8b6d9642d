"""How a claim is tested.

A claim is a few contrasts. Each is averaged over its points within a replicate, where the solvers
share their data, so the differences are paired and the replicates independent.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pandas as pd
from scipy.special import stdtrit

Tables = dict[str, pd.DataFrame]
Claims = dict[str, Callable[[Tables], Iterator["Contrast"]]]

HOLDS, FAILS, INCONCLUSIVE = "holds", "fails", "inconclusive"
# Two losses count as alike within this share.
ALIKE = 0.1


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


def mean_of(table: pd.DataFrame, solver: str, where: str = "n > 0", of: str = "loss") -> pd.Series:
    """By replicate; missing where a solve failed."""
    groups = table[table["solver"] == solver].query(where).groupby("replicate")[of]
    return groups.mean().where(groups.count() == groups.size())


def difference(
    table: pd.DataFrame, worse: str, better: str, where: str = "n > 0", of: str = "loss"
) -> pd.Series:
    return mean_of(table, worse, where, of) - mean_of(table, better, where, of)
