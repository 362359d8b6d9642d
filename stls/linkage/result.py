"""What `regress` returns."""

from dataclasses import dataclass

import numpy as np

from ..checks import Floats, Pairing


@dataclass(frozen=True, eq=False)
class Regression:
    """`Y ~ X[pairing] @ coef + intercept`, in the caller's units.

    Attributes:
        coef, stderr, low, high: p x q; the estimates, and their intervals at `level`.
        intercept, intercept_stderr, intercept_low, intercept_high: the same for the q intercepts.
        pairing: Y[i] goes with X[pairing[i]]. It is a permutation, within any blocks.
        confidence: the probability that each of those links is right.
        wrong: the share of the given links that is wrong, as estimated or as given.
        reliable, reason: whether the intervals can be trusted, and why.
        predictors, responses: the columns' names.
    """

    coef: Floats
    stderr: Floats
    low: Floats
    high: Floats
    intercept: Floats
    intercept_stderr: Floats
    intercept_low: Floats
    intercept_high: Floats
    level: float
    pairing: Pairing
    confidence: Floats
    wrong: float
    reliable: bool
    reason: str
    predictors: list[str]
    responses: list[str]

    def summary(self) -> str:
        """A table for each response, the state of the links, and the verdict."""
        names, lines = ["(intercept)", *self.predictors], []
        width = max(map(len, names + self.responses))
        tail = 50 * (1 - self.level)
        heads = "estimate", "std. error", f"{tail:g}%", f"{100 - tail:g}%"
        first = self.intercept, self.intercept_stderr, self.intercept_low, self.intercept_high
        rest = self.coef, self.stderr, self.low, self.high
        table = np.array([np.vstack(each) for each in zip(first, rest, strict=True)])
        for response, rows in zip(self.responses, table.T, strict=True):
            lines.append(response.ljust(width) + "".join(f"{head:>12}" for head in heads))
            for name, row in zip(names, rows, strict=True):
                lines.append(name.ljust(width) + "".join(f"{value:>12.4g}" for value in row))
            lines.append("")
        n, sure = len(self.pairing), self.confidence >= 0.9
        changed = self.pairing != np.arange(n)
        return "\n".join(
            [
                *lines,
                f"{n:,} links, of which about {self.wrong:.0%} are wrong",
                f"corrected: {changed.sum():,} changed; about {self.confidence.sum():,.0f} should"
                f" now be right; {sure.sum():,} are 90% sure",
                f"{'reliable' if self.reliable else 'NOT RELIABLE'}: {self.reason}",
            ]
        )
