"""Run one solver on one trial, and score it. Solvers never score themselves."""

import time
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from stls.assignment import assign
from stls.checks import Pairing, as_pairing, as_partial_pairing
from stls.fit import Fit, spare
from stls.least_squares import tls
from stls.metrics import hamming_error, objective_ratio, procrustes_loss, quadratic_loss, r_error
from stls.model import Problem

from .design import Trial

FAILED = "failed"


@dataclass(frozen=True)
class Solver:
    """A function's name, its options, and which of `start`, `seed` and `R` it is given."""

    name: str
    function: str
    options: dict[str, Any]
    takes: tuple[str, ...]


class Score(NamedTuple):
    loss: float | None = None
    quadratic_loss: float | None = None
    hamming: float | None = None
    r_error: float | None = None
    objective_ratio: float | None = None
    iterations: int | None = None
    seconds: float | None = None
    status: str = FAILED
    error: str | None = None


def attempt(solver: Solver, trial: Trial) -> Score:
    """`score`, with a failure as a score of its own."""
    try:
        return score(solver, trial)
    except (Exception, SystemExit) as error:
        return Score(error=f"{type(error).__name__}: {error}"[:1000])


def score(solver: Solver, trial: Trial) -> Score:
    problem = trial.problem
    # Copies, so that a solver that writes to its input spoils nothing for the next.
    offered = {"start": trial.start.copy(), "seed": trial.solver_seed, "R": problem.R.copy()}
    keywords = {name: offered[name] for name in solver.takes} | solver.options
    Y1, Y2 = problem.Y1.copy(), problem.Y2.copy()
    function, began = resolve_name(solver.function), time.perf_counter()
    answer = function(Y1, Y2, **keywords)
    seconds = time.perf_counter() - began

    if isinstance(answer, Fit):
        given, R = as_partial_pairing(answer.pairing, len(Y1), "the solver's pairing"), answer.R
        iterations, status = int(answer.iterations), str(answer.status)
        pairing = _completed(given, answer, problem)
    else:
        given = pairing = as_pairing(np.asarray(answer), len(Y1), "the solver's answer")
        R, iterations, status = tls(problem.Y1[pairing], problem.Y2).R, None, "converged"
    return Score(
        procrustes_loss(problem.X, problem.truth, pairing),
        quadratic_loss(problem.X, problem.truth, pairing),
        hamming_error(problem.truth, given),
        r_error(problem.R, R),
        objective_ratio(problem.Y1, problem.Y2, problem.truth, pairing),
        iterations,
        seconds,
        status,
    )


def _completed(given: Pairing, fit: Fit, problem: Problem) -> Pairing:
    """The losses need a full pairing, so rows left unpaired are assigned among themselves."""
    unpaired = given < 0
    if not unpaired.any():
        return given
    pairing, left = given.copy(), spare(given, len(given))
    pairing[unpaired] = left[assign(problem.Y2[unpaired], fit.transform(problem.Y1[left]))]
    return pairing
