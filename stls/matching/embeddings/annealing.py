"""From a rough affinity between the rows to a map, by Sinkhorn annealing on more and more axes.

Each step makes soft pairs from the scores, and takes their cross-moment as the map:

    P = softmax over each row of (sharpness * cosines under the map + trust * affinity + balance)
    map = x' P y.

`balance` evens out how much each column is wanted (Sinkhorn 1964). The sharpness rises while the
trust in the affinity falls to zero. The longest axes come first, since they have the fewest
parameters and agree best between two models.
"""

from collections.abc import Sequence

import numpy as np

from ...checks import Floats, Pairing
from ...jit import reordering_kernel
from ..starts import Start
from .sets import EmbeddingSets
from .views import Singles, View, unit

# Annealing ends on this many axes. It takes the most steps if it begins on at most half as many,
# and fewer if it begins on more, since pairs then harden sooner.
_LAST_AXES = 128
_MOST_STEPS = 30
_LEAST_STEPS = 5
# These are in nats for each standard deviation: of the affinity by itself, of the affinity as it
# begins to fade, and of the cosines at the first step and at the last.
_FIRST_TRUST = 3.0
_FADING_TRUST = 1.8
_SHARPNESS = (2.5, 5.0)
# The share of a row's own pair that is left out of its prediction. With all of it, pairs oscillate.
_LEFT_OUT = 0.5
# A known pair counts as this many soft ones, since it is right.
_KNOWN_WEIGHT = 5
# This many known pairs say as much as the affinity does, and more say at most twice as much.
_KNOWN_PAIRS_AN_AFFINITY = 10
_CONSENSUS_VIEW = View(16, 0.35)
_SAMPLED_ROWS = 40
_BLOCK_ENTRIES = 2**19

# These are for the exponential in `_softmax`.
_BITS_A_NAT = np.float32(2**23 / np.log(2))
_MAX_NATS = np.float32(88)
_BITS_OF_ONE = np.int32(127 << 23)
_LEAST_BITS = np.int32(-40 << 23)


def anneal(
    sets: EmbeddingSets, affinity: Singles, first_view: View, barred: Pairing | None = None
) -> Start:
    """Return the map that annealing leads to.

    Args:
        sets: the sets.
        affinity: how alike each row of X is to each row of Y, on any scale.
        first_view: the axes to begin on, and the power that every step uses.
        barred: for each row of X, a row of Y that it may not go with.
    """
    first = sets.frames.first
    second = sets.frames.second
    sinkhorn = _Sinkhorn(_with_known_pairs(sets, affinity), barred)
    axes = first_view.axes
    steps = int(np.clip(_MOST_STEPS * _LAST_AXES // 2 // axes, _LEAST_STEPS, _MOST_STEPS))
    axis_counts = np.geomspace(axes, max(axes, _LAST_AXES), steps).clip(max=sets.rank).astype(int)

    y = first_view.of(sets.Y, second)
    moved = np.zeros((len(sets.X), axis_counts[0]), np.float32)
    for _ in range(2):
        # The columns are balanced on the affinity alone before any map is fitted.
        sinkhorn.targets(moved, y, y, _FIRST_TRUST)
    for count, time in zip(axis_counts, np.linspace(0, 1, steps), strict=True):
        view = View(count, first_view.power)
        last_y = y
        x = view.of(sets.X, first)
        y = view.of(sets.Y, second)
        trust = _FADING_TRUST * (1 - time) if time else _FIRST_TRUST
        targets = sinkhorn.targets(moved, last_y, y, trust)
        targets[sets.held_out] = 0
        known_x = view.of(sets.known_x, first)
        known_y = view.of(sets.known_y, second)
        moment = x.T @ targets + _KNOWN_WEIGHT * known_x.T @ known_y
        moved = unit(x @ moment - _LEFT_OUT * targets)
        sharpness = float(np.interp(time, (0, 1), _SHARPNESS))
        moved *= sharpness / _spread(_some_rows(moved) @ y.T)
    return Start(first_view.white_map(moment, sets.frames))


def consensus(sets: EmbeddingSets, maps: Sequence[Floats]) -> Start:
    """Anneal from several white maps together. Each may be right in part, and they err apart."""
    moved = [sets.scored_view.of(sets.X @ R.astype(np.float32), sets.frames.second) for R in maps]
    return anneal(sets, sum(moved) @ sets.y.T, _CONSENSUS_VIEW)


class _Sinkhorn:
    """Makes soft pairs, and carries the columns' balance from each step to the next."""

    def __init__(self, affinity: Singles, barred: Pairing | None) -> None:
        self.affinity = affinity
        self.barred = np.full(len(affinity), -1) if barred is None else barred
        self.balance = np.zeros(affinity.shape[1], np.float32)

    def targets(self, moved: Singles, scored: Singles, y: Singles, trust: float) -> Singles:
        """Return each row's mean partner in y, and update the balance.

        Args:
            moved, scored: the cosines under the map, times the sharpness, are `moved @ scored.T`.
            y: the second set, on as many axes as the targets should have.
            trust: the weight of the affinity.
        """
        targets = np.empty((len(moved), y.shape[1]), np.float32)
        wanted = np.zeros_like(self.balance)
        room = np.empty((max(_BLOCK_ENTRIES // len(y), 128), len(y)), np.float32)
        for first in range(0, len(moved), len(room)):
            rows = slice(first, first + len(room))
            block = np.matmul(moved[rows], scored.T, out=room[: len(moved[rows])])
            affinity = self.affinity[rows]
            _softmax(block, affinity, np.float32(trust), self.balance, self.barred[rows], wanted)
            np.matmul(block, y, out=targets[rows])
        self.balance -= np.log(wanted * (len(y) / len(moved)))
        return targets


def _with_known_pairs(sets: EmbeddingSets, affinity: Singles) -> Singles:
    """Standardise the affinity, after adding how alike two rows' cosines to the known pairs are."""
    affinity = affinity / _spread(affinity)
    if not len(sets.known_x):
        return affinity
    known_x = sets.scored_view.of(sets.known_x, sets.frames.first)
    known_y = sets.scored_view.of(sets.known_y, sets.frames.second)
    anchored = sets.x @ (known_x.T @ known_y) @ sets.y.T
    weight = min(len(known_x) / _KNOWN_PAIRS_AN_AFFINITY, 2) ** 0.5
    affinity += weight / _spread(anchored) * anchored
    affinity /= _spread(affinity)
    return affinity


def _some_rows(matrix: Singles) -> Singles:
    """Return a few evenly spaced rows."""
    return matrix[:: len(matrix) // _SAMPLED_ROWS + 1]


def _spread(scores: Singles) -> float:
    """Estimate the standard deviation of the entries."""
    return float(_some_rows(scores).std()) + 1e-20


@reordering_kernel
def _softmax(
    scores: Singles,
    affinity: Singles,
    trust: np.float32,
    balance: Singles,
    barred: Pairing,
    wanted: Singles,
) -> None:
    """Replace each row of scores by its soft pairs, and add those to the columns' totals.

    Weights need only be good to 3%, so a logarithm is written straight into the exponent of a
    float (Schraudolph 1999).
    """
    for i in range(len(scores)):
        row = scores[i]
        bits = row.view(np.int32)
        for j in range(len(row)):
            nats = row[j] + trust * affinity[i, j] + balance[j]
            bits[j] = np.int32(min(max(nats, -_MAX_NATS), _MAX_NATS) * _BITS_A_NAT)
        peak = np.int32(-(2**30))
        if barred[i] >= 0:
            bits[barred[i]] = peak
        for j in range(len(row)):
            peak = max(peak, bits[j])
        # Weights have a floor, since subnormal numbers are slow.
        for j in range(len(row)):
            bits[j] = max(np.int32(bits[j] - peak), _LEAST_BITS) + _BITS_OF_ONE
        total = np.float32(0)
        for j in range(len(row)):
            total += row[j]
        share = np.float32(1) / total
        for j in range(len(row)):
            row[j] *= share
            wanted[j] += row[j]
