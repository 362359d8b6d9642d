"""What the estimators return: coefficients with their covariance, and the links."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..checks import Floats, Pairing
from .doubt import Doubt


class Estimate(NamedTuple):
    """Coefficients of the white predictors and the intercept, in the units of the responses.

    Attributes:
        coef: (p + 1) x q, with the intercept last.
        covariance: q x (p + 1) x (p + 1), that is, one matrix for each response.
        degrees: the degrees of freedom of that covariance.
        doubt: why it cannot be trusted, if it cannot.
    """

    coef: Floats
    covariance: Floats
    degrees: int
    doubt: Doubt | None = None


class Links(NamedTuple):
    """`Y[i]` goes with `X[pairing[i]]`, with a probability of `confidence[i]`.

    Attributes:
        wrong: the share of the given links that is wrong.
    """

    pairing: Pairing
    confidence: Floats
    wrong: float

    @classmethod
    def as_given(cls, confidence: Floats) -> Links:
        """Return the links as they were given, with these probabilities of being right."""
        return cls(np.arange(len(confidence)), confidence, float(np.mean(1 - confidence)))


@dataclass(frozen=True, eq=False)
class Fitted:
    """The answer.

    Attributes:
        best: the estimate that is reported.
        links: the links that are reported.
        others: estimates that the data do not rule out. The intervals span theirs too.
        doubt: why the intervals cannot be trusted, if they cannot.
    """

    best: Estimate
    links: Links
    others: list[Estimate] = field(default_factory=list)
    doubt: Doubt | None = None


def outer(differences: Floats) -> Floats:
    """Return a difference between two sets of coefficients as a covariance for each response."""
    return differences.T[:, :, None] * differences.T[:, None, :]
