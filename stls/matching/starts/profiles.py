"""Starts for embeddings, from each row's profile: its highest cosines within its own set.

Two models agree on which items have close neighbours, whatever their axes (Artetxe, Labaka and
Agirre 2018). The mean profile of a row's neighbours tells more rows apart.
"""

from collections.abc import Iterator

import numpy as np

from ...model import matrix_power
from ..annealing import anneal
from ..hypothesis import Start
from ..sets import Sets
from ..similarity import Singles, unit

# For each pass, as (axes, power): the views to take profiles in, and those to begin annealing in.
_PLANS = (
    (((32, 0), (128, 0), (384, 0), (384, 0.5)), [(8, 0.35)]),
    (((64, 0), (256, 0), (256, 0.5)), [(16, 0.15), (8, 0.5)]),
    (((64, 0.25), (384, 0.5), (384, 1)), [(5, 0.5), (12, 0.25)]),
)


def profiles(sets: Sets, rng: np.random.Generator, effort: int) -> Iterator[Start]:
    if sets.large or not sets.wide:
        return
    views, beginnings = _PLANS[effort]
    alike = affinity(sets, views)
    for beginning in beginnings:
        yield anneal(sets, alike, *beginning)


def affinity(sets: Sets, views: tuple[tuple[int, float], ...] = _PLANS[0][0]) -> Singles:
    """How alike the profile of each row of X is to that of each row of Y."""
    A, B = map(np.hstack, zip(*(sets.profiles(*each) for each in views), strict=True))
    scatter = (A.T @ A + B.T @ B).astype(np.float64) / (len(A) + len(B))
    # Half-way to white: the profiles' narrow axes tell rows apart, but hold most of the noise.
    W = matrix_power(scatter + 0.01 * np.eye(len(scatter)), -0.25)
    return unit(A @ W) @ unit(B @ W).T
