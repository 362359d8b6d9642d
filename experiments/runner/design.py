"""The data of one trial. Its seeds come from names, never from a place in the sweep."""

from typing import NamedTuple

import numpy as np

from stls.checks import Floats, Pairing
from stls.model import Problem, corrupt, random_map, rotation, simulate

from ..config.grid import Point

_STREAMS = ("data", "map", "start", "solver")


class Trial(NamedTuple):
    """What every solver at a point shares in one replicate."""

    problem: Problem
    start: Pairing
    solver_seed: int


def draw(point: Point, seed: int, replicate: int) -> Trial:
    """A replicate keeps its X, truth and unit noise wherever n and p are the same."""
    streams = {
        name: np.random.SeedSequence(seed, spawn_key=(point.n, point.p, replicate, index))
        for index, name in enumerate(_STREAMS)
    }
    problem = simulate(
        point.n,
        point.p,
        R=true_map(point, streams["map"]),
        covariance=covariance(point),
        spread=np.sqrt(_shares(point.p, point.cloud_condition**2)),
        seed=streams["data"],
    )
    start = corrupt(problem.truth, point.corruption, streams["start"])
    return Trial(problem, start, int(streams["solver"].generate_state(1)[0]))


def true_map(point: Point, seed: int | np.random.SeedSequence = 0) -> Floats:
    if point.map_degrees is None:
        return random_map(point.p, point.map_condition, seed)
    return rotation(point.p, point.map_degrees)


def covariance(point: Point) -> Floats:
    return np.diag(point.sigma**2 * _shares(point.p, point.noise_condition))


def _shares(p: int, ratio: float) -> Floats:
    """p values that fall evenly by `ratio` on a log scale and average 1, so snr stays 1/sigma^2."""
    shares = ratio ** (-np.arange(p) / max(p - 1, 1))
    return shares / shares.mean()
