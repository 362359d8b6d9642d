"""Scores of `match` on a problem, which is Y1, Y2, the truth, and perhaps a dict of options."""

from contextlib import ExitStack
from unittest import mock

import numpy as np

import stls
from stls.matching.embeddings import annealing, self_learning
from stls.matching.points import em, last_resort

# Work is counted in E-steps, steps of self-learning and steps of annealing, and is never timed.
STEPS = [(em, "e_step"), (self_learning, "scores_from_pairs"), (annealing._Sinkhorn, "targets")]


def steps(problem):
    """How many steps `match` takes, without its last resort."""
    with ExitStack() as stack:
        stack.enter_context(mock.patch.object(last_resort, "_by_shape", return_value=None))
        spies = [
            stack.enter_context(
                mock.patch.object(module, name, autospec=True, side_effect=getattr(module, name))
            )
            for module, name in STEPS
        ]
        matched(problem)
    return sum(spy.call_count for spy in spies)


def matched(problem):
    options = problem[-1] if isinstance(problem[-1], dict) else {}
    return stls.match(problem[0], problem[1], **options)


def correct(fit, problem):
    truth = problem[2]
    return (fit.pairing == truth) & (truth >= 0)


def rows_right(fit, problem):
    """Of the rows that have a partner. A copy of the partner will do."""
    Y1, _, truth = problem[:3]
    same = (Y1[fit.pairing] == Y1[truth]).all(axis=1) & (fit.pairing >= 0)
    return same[truth >= 0].mean()


def misfit(fit, problem):
    """The residual of the true pairs, as a share of their spread."""
    Y1, Y2, truth = problem[:3]
    A = Y1[truth[truth >= 0]].astype(float)
    B = Y2[truth >= 0].astype(float)
    return np.linalg.norm(fit.transform(A) - B) / np.linalg.norm(B - B.mean(axis=0))


def brier(fit, problem):
    """The mean squared error of the confidences."""
    return np.mean((fit.confidence - correct(fit, problem)) ** 2)


def sure_and_wrong(fit, problem):
    return np.count_nonzero((fit.confidence >= 0.9) & ~correct(fit, problem))


def share_falsely_paired(fit, problem):
    return np.mean((fit.pairing >= 0) & (problem[2] < 0))


def found_anew(fit, problem):
    """The share of new items whose partner is the nearest by cosine."""
    new1, new2 = problem[3]
    cosines = fit.transform(new1) @ new2.T / np.linalg.norm(new2, axis=1)
    return np.mean(cosines.argmax(axis=1) == np.arange(len(new1)))
