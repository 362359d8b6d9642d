"""The refinement that every start goes through: EM on the map and the noise, with soft pairs."""

from collections.abc import Sequence

import numpy as np

from .evidence import weigh
from .guess import Guess, View, regress

_MAX_STEPS = 40
# Steps without a gain of this many nats before EM counts as settled.
_PATIENCE, _GAIN = 2, 0.3


def refine(view: View, guess: Guess, found: Sequence[Guess] = ()) -> Guess:
    """The best guess on the way from a start. It stops short on joining one already `found`."""
    X, Y = view.X, view.Y
    padded, most = np.column_stack([X, np.ones(len(X))]), min(len(X), len(Y))
    pairs, strays = float(most), np.full(len(X), 0.01)
    best, idle, last, change = guess, 0, guess.covariance, 0.0
    for _ in range(_MAX_STEPS):
        P, evidence = weigh(view, guess, pairs, strays)
        for other in found:
            if other.evidence >= evidence and _joins(guess, other):
                return other
        # A start that trails far behind has to gain quickly, unless its noise is still falling.
        behind = found[0].evidence - evidence if found and change > 0.9 else 0
        idle = 0 if evidence > best.evidence + max(_GAIN, behind / 12) else idle + 1
        if evidence > best.evidence:
            best = guess._replace(evidence=evidence)
        sums = P @ padded
        row_mass, column_mass = sums[:, -1], np.ones(len(Y)) @ P
        if idle >= _PATIENCE or row_mass.sum() < view.rank + 1.5:
            break
        xx, xy, yy = X.T * column_mass @ X, sums[:, :-1].T @ Y, Y.T * row_mass @ Y
        fitted = regress(xx, xy, yy, column_mass @ X, row_mass @ Y, row_mass.sum())
        # Plain EM creeps when the noise is large, so its change of scale gets some momentum.
        change = np.exp(np.linalg.slogdet(np.linalg.solve(last, fitted.covariance))[1] / view.rank)
        last = fitted.covariance
        guess = fitted._replace(covariance=last * np.clip(change, 0.7, 1.1))
        pairs = float(np.clip(row_mass.sum(), most / 2, most))
    return best


def _joins(guess: Guess, other: Guess) -> bool:
    """The same map at a much lower noise may yet lead somewhere else."""
    return guess.agrees_with(other) and np.trace(guess.covariance) > np.trace(other.covariance) / 2
