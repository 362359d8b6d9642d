"""From a rough affinity between the rows of wide sets to a map, on more and more axes.

Each step balances the scores into soft pairs (Sinkhorn 1964), and takes their cross-moment as the
map. Widest axes come first: they have the fewest parameters, and agree best between two models.
"""

from collections.abc import Sequence

import numpy as np

from ..checks import Floats, Pairing
from ..jit import reordering_kernel
from .hypothesis import Start
from .sets import Sets
from .similarity import Singles, unit, unviewed, view

_STEPS, _AXES, _BLOCK = 30, 128, 2**19
# Nats for each standard deviation: of the affinity alone, of it as it fades, and of the scores.
_FIRST_TRUST, _TRUST, _SHARPNESS = 3.0, 1.8, (2.5, 5.0)
# The share of a row's own pair that is left out of its prediction. With all, pairs oscillate.
_LEFT_OUT = 0.5
# A known pair counts as this many soft ones, since it is right.
_KNOWN = 5
_BITS_A_NAT, _MAX_NATS = np.float32(2**23 / np.log(2)), np.float32(88)
_ONE, _FLOOR = np.int32(127 << 23), np.int32(-40 << 23)


def anneal(
    sets: Sets, affinity: Singles, axes: int, power: float, barred: Pairing | None = None
) -> Start:
    """Begin on this many axes of this view. Row j of X may not go with `barred[j]`."""
    barred = np.full(len(sets.X), -1) if barred is None else barred
    first, second = sets.first, sets.second
    affinity = _with_known(sets, affinity)
    balance = np.zeros(len(sets.Y), np.float32)
    steps = int(np.clip(_STEPS * 64 // axes, 5, _STEPS))  # on many axes, pairs harden sooner
    counts = np.geomspace(axes, max(axes, _AXES), steps).clip(max=sets.rank).astype(int)
    moved, y = np.zeros((len(sets.X), counts[0]), np.float32), view(sets.Y, second, axes, power)
    for _ in range(2):
        _targets(moved, y, y, affinity, _FIRST_TRUST, balance, barred)
    for k, time in zip(counts, np.linspace(0, 1, steps), strict=True):
        x, y, last = view(sets.X, first, k, power), view(sets.Y, second, k, power), y
        trust = _TRUST * (1 - time) if time else _FIRST_TRUST
        targets = _targets(moved, last, y, affinity, trust, balance, barred)
        targets[sets.held_out] = 0
        known_x, known_y = view(sets.known_x, first, k, power), view(sets.known_y, second, k, power)
        moment = x.T @ targets + _KNOWN * known_x.T @ known_y
        moved = unit(x @ moment - _LEFT_OUT * targets)
        moved *= float(np.interp(time, (0, 1), _SHARPNESS)) / _spread(
            moved[:: len(x) // 40 + 1] @ y.T
        )
    return Start(unviewed(moment, first, second, power))


def consensus(sets: Sets, maps: Sequence[Floats]) -> Start:
    """Anneal from several maps together. Each may be right in part, and they err differently."""
    moved = [sets.viewed(sets.X @ R.astype(np.float32), sets.second) for R in maps]
    return anneal(sets, sum(moved) @ sets.views[1].T, 16, 0.35)


def _with_known(sets: Sets, affinity: Singles) -> Singles:
    """Standardised, after adding how alike two rows' cosines to the known pairs are."""
    affinity = affinity / _spread(affinity)
    if count := len(sets.known_x):
        x, y = sets.views
        known_x, known_y = (
            sets.viewed(sets.known_x, sets.first),
            sets.viewed(sets.known_y, sets.second),
        )
        anchored = x @ (known_x.T @ known_y) @ y.T
        affinity += min(count / 10, 2) ** 0.5 / _spread(anchored) * anchored
        affinity /= _spread(affinity)
    return affinity


def _spread(scores: Singles) -> float:
    return float(scores[:: len(scores) // 40 + 1].std()) + 1e-20


def _targets(
    moved: Singles,
    last: Singles,
    y: Singles,
    affinity: Singles,
    trust: float,
    balance: Singles,
    barred: Pairing,
) -> Singles:
    """Each row's mean partner in y, by its scores with `last` and its affinity.

    `balance`, which is added to each column, is then moved to even out how much each is wanted.
    """
    targets, wanted = np.empty((len(moved), y.shape[1]), np.float32), np.zeros_like(balance)
    room = np.empty((max(_BLOCK // len(y), 128), len(y)), np.float32)
    for first in range(0, len(moved), len(room)):
        rows = slice(first, first + len(room))
        block = np.matmul(moved[rows], last.T, out=room[: len(moved[rows])])
        _softmax(block, affinity[rows], np.float32(trust), balance, barred[rows], wanted)
        np.matmul(block, y, out=targets[rows])
    balance -= np.log(wanted * (len(y) / len(moved)))
    return targets


@reordering_kernel
def _softmax(
    scores: Singles,
    affinity: Singles,
    trust: np.float32,
    balance: Singles,
    barred: Pairing,
    wanted: Singles,
) -> None:
    """In place, adding to the columns' totals. Weights good to 3% do, so a logarithm is written
    straight into a float's exponent (Schraudolph 1999).
    """
    for i in range(len(scores)):
        row, bits, peak = scores[i], scores[i].view(np.int32), np.int32(-(2**30))
        for j in range(len(row)):
            nats = row[j] + trust * affinity[i, j] + balance[j]
            bits[j] = np.int32(min(max(nats, -_MAX_NATS), _MAX_NATS) * _BITS_A_NAT)
        if barred[i] >= 0:
            bits[barred[i]] = peak
        for j in range(len(row)):
            peak = max(peak, bits[j])
        for j in range(len(row)):  # with a floor, since subnormal numbers are slow
            bits[j] = max(np.int32(bits[j] - peak), _FLOOR) + _ONE
        total = np.float32(0)
        for j in range(len(row)):
            total += row[j]
        share = np.float32(1) / total
        for j in range(len(row)):
            row[j] *= share
            wanted[j] += row[j]
