"""Run one solver on one trial, and score it. Solvers never score themselves."""

import time
from copy import deepcopy
from numbers import Real
from typing import NamedTuple

import numpy as np

from stls.assignment import assign
from stls.checks import Pairing, as_pairing, as_partial_pairing
from stls.fit import Fit, Status, spare
from stls.least_squares import tls
from stls.metrics import hamming_error, objective_ratio, procrustes_loss, quadratic_loss, r_error
from stls.model import Problem

from ..config.grid import Point
from .design import Trial
from .plugin import Misuse, Plugin

FAILED = "failed"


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
    reliable: bool | None = None
    metrics: tuple[float, ...] = ()


def failure(error: BaseException) -> Score:
    """An exception as a score of its own. Its notes name any culprit other than the solver."""
    parts = f"{type(error).__name__}: {error}"[:1000], *getattr(error, "__notes__", ())
    return Score(error="; ".join(parts))


def solve(solver: Plugin, point: Point, trial: Trial) -> tuple[Fit, float]:
    """The solver's answer and its seconds. A bare pairing gets the TLS fit, and -1 iterations."""
    problem = trial.problem
    # Copies, so that a solver that writes to its input spoils nothing for the next.
    offered = {"start": trial.start.copy(), "seed": trial.solver_seed, "R": problem.R.copy()}
    keywords = {name: offered[name] for name in solver.takes} | solver.options_at(point)
    Y1, Y2 = problem.Y1.copy(), problem.Y2.copy()
    function, began = solver.resolve(), time.perf_counter()
    answer = function(Y1, Y2, **keywords)
    seconds = time.perf_counter() - began
    if not isinstance(answer, Fit):
        pairing = as_pairing(np.asarray(answer), len(Y1), "the solver's answer")
        fitted = tls(problem.Y1[pairing], problem.Y2)
        answer = Fit(
            pairing, fitted.R, np.zeros(Y1.shape[1]), fitted.objective, -1, Status.CONVERGED
        )
    return answer, seconds


def score(problem: Problem, fit: Fit, seconds: float, metrics: list[Plugin]) -> Score:
    given = as_partial_pairing(fit.pairing, len(problem.Y1), "the solver's pairing")
    pairing = _completed(given, fit, problem)
    return Score(
        procrustes_loss(problem.X, problem.truth, pairing),
        quadratic_loss(problem.X, problem.truth, pairing),
        hamming_error(problem.truth, given),
        r_error(problem.R, fit.R),
        objective_ratio(problem.Y1, problem.Y2, problem.truth, pairing),
        int(fit.iterations) if fit.iterations >= 0 else None,
        seconds,
        str(fit.status),
        reliable=None if fit.reliable is None else bool(fit.reliable),
        metrics=tuple(_measured(metric, problem, fit) for metric in metrics),
    )


def _measured(metric: Plugin, problem: Problem, fit: Fit) -> float:
    value = metric.call(*deepcopy((problem, fit)), **metric.options)
    value = value.item() if isinstance(value, np.generic | np.ndarray) and not value.ndim else value
    if not isinstance(value, Real):
        raise Misuse(f"{metric} must return one number, not {type(value).__name__}")
    return float(value)


def _completed(given: Pairing, fit: Fit, problem: Problem) -> Pairing:
    """The losses need a full pairing, so rows left unpaired are assigned among themselves."""
    unpaired = given < 0
    if not unpaired.any():
        return given
    pairing, left = given.copy(), spare(given, len(given))
    pairing[unpaired] = left[assign(problem.Y2[unpaired], fit.transform(problem.Y1[left]))]
    return pairing
