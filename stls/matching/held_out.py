"""Refinement of wide sets, whose map has parameters enough to fit any pairing.

With unit rows x and y, and soft pairs P, two rows score by how alike their cosines to all *other*
pairs are, so that no pair vouches for itself:

    score(j, i) = sum over k != j and l != i of (x_j . x_k) P_kl (y_l . y_i), as a correlation.

Pairs that were searched for together still vouch for each other. So the evidence comes from rows
that were held out of every fit, from the start on.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from ..checks import Floats, Pairing
from ..maps import Map
from . import margins
from .closeness import Closeness
from .hypothesis import Estimate, Hypothesis, Pairs, Start
from .margins import Assignment
from .noise import Noise
from .sets import Sets
from .settings import SETTINGS
from .similarity import Best, Singles, best, unviewed

CANDIDATES = 16
_STEPS, _LEAST_GAIN, _SETTLED = 6, 0.02, 0.02
# A pair a little below its rivals is still worth showing, since its confidence goes with it.
_LENIENCE = -0.15
# Two near copies are told apart as if by this many independent axes; real ones are far from it.
_AXES, _COPIES = 16, 6
# Soft pairs: nats for each unit of margin, and the weight of a row that has no partner.
SHARP, UNSHARED = 1.5, 0.3


@dataclass(frozen=True, eq=False)
class HeldOutHypothesis(Hypothesis):
    """Two such hypotheses are compared by their pairs, since either map fits its own exactly."""

    assignment: Assignment
    soft: csr_array

    @cached_property
    def closeness(self) -> Closeness:
        # A held-out row scores from one pair more than its fitted rivals do, so a margin that
        # this could account for counts for nothing.
        sets, x = self.sets, self.sets.views[0]
        rows, nearest = x[sets.held_out], x[sets.alike[0].columns[sets.held_out, 0]]
        weights = self.soft.sum(axis=1) * ~sets.held_out
        whole = np.einsum("ij,ij->i", rows @ (x.T * weights @ x), rows) + 1e-20
        bias = np.log1p(np.einsum("ij,ij->i", rows, nearest) ** 2 / whole)
        own = self.assignment.margins[0, sets.held_out]
        return margins.closeness(own * (own > 2 * bias), self.assignment.runners_up[0], sets.decoys)

    @property
    def error(self) -> float:
        """Held-out rows find partners only under a map that is good enough."""
        return 0

    @property
    def roughness(self) -> float:
        """The evidence takes scores as normal, so it only ranks maps that are far apart in it."""
        return 2 + abs(self.evidence) / 3

    def gaps(self, other: Hypothesis) -> Floats:
        return np.where(self.pairs.partners == other.pairs.partners, 0.0, 1e3)

    def within(self, other: Hypothesis) -> bool:
        return self.agreement(other) > 0.5

    def differs(self, other: Hypothesis) -> bool:
        return self.genuine and not self.within(other)


def refine(sets: Sets, start: Start, found: Sequence[Hypothesis] = ()) -> HeldOutHypothesis:
    """Refit and pair in turn, until the pairs settle or fall far behind the best `found`."""
    R, fitted = start.R[:, : SETTINGS.scored_axes].astype(np.float32), ~sets.held_out[:, None]
    axes = int(np.flatnonzero(R.any(axis=0)).max(initial=0)) + 1
    moved, y = (sets.viewed(own, sets.second) for own in (sets.X @ R[:, :axes], sets.Y[:, :axes]))
    assignment, _, soft = _soft(best(moved, y, CANDIDATES, csr_array((len(moved), len(y)))))
    leader = found[0].evidence / 3 if found and found[0].genuine else SETTINGS.convincing
    steps: list[HeldOutHypothesis] = []
    while len(steps) < _STEPS:
        steps.append(new := _weighed(sets, _rescored(sets, soft * fitted), len(steps) + 1))
        settled = (
            new.pairs.chances @ (new.assignment.partners != assignment.partners)
            < _SETTLED * new.pairs.count
        )
        idle = len(steps) > 1 and new.evidence < (1 + _LEAST_GAIN) * steps[-2].evidence
        if (settled and new.coverage > 0.5) or idle or new.evidence < leader:
            break
        assignment, soft = new.assignment, new.soft
    return max(steps, key=lambda each: each.evidence)


def pair(
    winner: HeldOutHypothesis, sets: Sets, known: Pairing
) -> tuple[Pairing, Floats, Pairing, csr_array]:
    """The pairing with its chances, the known rows that it contradicts, and the soft pairs.

    The verdict is in, so the held-out rows' pairs now count too.
    """
    found = winner if winner.sets is sets else refine(sets, winner.affine)
    assignment, chances, soft = _soft(_rescored(sets, found.soft))
    partners = assignment.partners
    rows = np.flatnonzero(
        (partners >= 0)
        & ((assignment.margins[0] > _LENIENCE) | (found.coverage > SETTINGS.nearly_all))
    )
    pairing, own, fixed = np.full(len(known), -1), np.zeros(len(known)), np.flatnonzero(known >= 0)
    pairing[partners[rows]], own[partners[rows]] = rows, chances[rows]
    surer = np.maximum(own[fixed], chances[known[fixed]]) > 0.9
    slips = fixed[(pairing[fixed] != known[fixed]) & surer & winner.genuine]
    displaced = np.isin(pairing, known[fixed])
    pairing[displaced], own[displaced] = -1, 0
    pairing[fixed] = known[fixed]
    return pairing, own, slips, soft


def uncontested(sets: Sets, pairing: Pairing, moved: Singles, unexplained: float) -> Floats:
    """The chance that neither row of a pair should give way to a near copy in its own set."""
    y, (near_x, near_y) = sets.views[1], (each.columns[:, :_COPIES].T for each in sets.alike)
    partners, rate = moved[pairing], _AXES / max(unexplained, 1e-4)
    own = np.einsum("ij,ij->i", partners, y)
    others = (
        [np.einsum("ij,ij->i", moved[near[pairing]], y) for near in near_x],
        [np.einsum("ij,ij->i", partners, y[near]) for near in near_y],
    )
    odds = np.exp(np.minimum(rate * (np.array(others) - own), 0)).sum(axis=1)
    return 1 / (1 + odds.max(axis=0))


def _rescored(sets: Sets, soft: csr_array) -> Best:
    """Each row's best candidates under these pairs, in which a repeated row counts once."""
    (x, y), P = sets.views, csr_array(soft / sets.copies[:, None], dtype=np.float32)
    targets, sources = P @ y, P.T @ x
    size_x, size_y = _sizes(x, P.sum(axis=1)), _sizes(y, P.sum(axis=0))
    A = np.hstack([x @ (x.T @ targets) - targets, -x]) / size_x[:, None]
    B = np.hstack([y, sources]) / size_y[:, None]
    # A pair's own term was taken out twice, once for each of its rows.
    return best(A, B, CANDIDATES, csr_array(P / size_x[:, None] / size_y))


def _sizes(rows: Singles, weights: Singles) -> Singles:
    """The weighted norm of each row's cosines to the others."""
    squares = np.einsum("ij,ij->i", rows @ (rows.T * weights @ rows), rows) - weights
    return np.sqrt(np.maximum(squares, 1e-3 * abs(squares.mean()) + 1e-20))


def _soft(candidates: Best) -> tuple[Assignment, Floats, csr_array]:
    """The pairs, their chances, and weights that also use rows with no partner, for their shape."""
    assignment = margins.assign(candidates)
    chances = margins.chances(assignment)
    weights = softmax(SHARP * assignment.leads, axis=1) * UNSHARED * (1 - chances[:, None])
    weights += (candidates.columns == assignment.partners[:, None]) * chances[:, None]
    starts = np.arange(0, weights.size + 1, weights.shape[1])
    entries = weights.ravel().astype(np.float32), candidates.columns.flatten(), starts
    return assignment, chances, csr_array(entries, (len(weights), len(candidates.by_column)))


def _weighed(sets: Sets, candidates: Best, steps: int) -> HeldOutHypothesis:
    assignment, chances, soft = _soft(candidates)
    (n1, p), n2 = sets.X.shape, len(sets.Y)
    # Were scores normal, the best of a row's would have about these log odds against chance.
    scores = (np.clip(candidates.scores[:, 0], 0, None) ** 2 / 2 - np.log(n2)) * sets.held_out
    weights, (x, y) = soft.sum(axis=1), sets.views
    R = unviewed(
        (x.T * ~sets.held_out) @ (soft @ y), sets.first, sets.second, SETTINGS.scored_power
    )
    # The sums that only EM's least squares reads are left empty.
    count, empty = float(chances.sum()), np.zeros((0, p))
    partners = np.where(chances > 0.5, assignment.partners, -1)
    known_x, known_y = sets.known_rows
    return HeldOutHypothesis(
        sets,
        Estimate(Map.affine(R, 0), empty, empty, np.ones(n1)),
        Noise(np.eye(p) / 100, np.inf, 10 * np.eye(p), 0.01),
        Pairs(chances, partners, empty, weights, weights, empty, 1, count, count, 0),
        np.maximum(1 - soft.sum(axis=0), 0),
        np.ones(n1, bool),
        np.ones(n2, bool),
        float(scores.sum()),
        scores,
        steps,
        int(np.count_nonzero(assignment.partners[known_x] == known_y)),
        assignment,
        soft,
    )
