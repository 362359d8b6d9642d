"""Try to beat the winner. Each source of rivals takes the winner and a random generator."""

from collections.abc import Iterator

import numpy as np

from ...numerics.linalg import matrix_power
from ...numerics.neighbours import nearest
from ...numerics.symmetry import near_symmetries
from ..candidate import CONVINCING
from ..selection import SECOND_MOTION_SHARE
from ..starts import Start
from . import contours
from .candidate import PointCandidate
from .initializers import GeometricHashing
from .ranking import PointRanking
from .twins import exact_twin

# With more of the overlap paired, unpaired rows are taken as missing from one set, not as outliers.
_MOSTLY_PAIRED = 0.7
# A slide along a contour is good to the spacing divided by this.
_SLIDE_DIVISOR = 5
# Lattice steps are tested on this many patches of this many rows.
_LATTICE_PATCHES = 12
_LATTICE_PATCH_ROWS = 9
# A step repeats the pattern if two thirds of a patch land within this squared share of a step.
_LATTICE_MISFIT = 0.15


def challenge(ranking: PointRanking, rng: np.random.Generator) -> None:
    """Try to improve on the winner, and then to find its equals."""
    ranking.consider(_merged(ranking.candidates), "merged maps")
    ranking.settle()
    ranking.challenge(RIVALS, rng)
    twin = exact_twin(ranking.best) if ranking.candidates else None
    if twin:
        # It stays behind the winner, whose family was fitted.
        ranking.candidates.append(twin)


def _merged(candidates: list[PointCandidate]) -> Iterator[Start]:
    """Yield the best map joined with each other that shares pairs, and is better somewhere.

    Each of two bent maps may have gone astray where the other holds.
    """
    for other in candidates[1:]:
        best = candidates[0]
        if best.sets.spatial and other.significant and other.agreement(best) > 0:
            gains = (other.row_evidence - best.row_evidence)[best.sets.patches].sum(axis=1)
            if gains.max() > CONVINCING:
                moved = np.where(gains[:, None] > 0, other.estimate.fitted, best.estimate.fitted)
                yield best.affine._replace(moved=moved)


def symmetries(winner: PointCandidate, rng: np.random.Generator) -> Iterator[Start]:
    """Yield the winner followed by each of the pattern's likeliest rotations or mirrors."""
    sets = winner.sets
    p = sets.rank
    if winner.paired_share > _MOSTLY_PAIRED:
        missing_from_x = winner.overlap_y & (winner.unpaired > 0.5)
        pattern = np.vstack([winner.estimate.fitted[winner.overlap], sets.Y[missing_from_x]])
    else:
        pattern = winner.estimate.fitted[winner.paired > 0.5]
    if len(pattern) < p + 2:
        return
    centre = pattern.mean(axis=0)
    scatter = (pattern - centre).T @ (pattern - centre) / len(pattern) + 1e-12 * np.eye(p)
    root = matrix_power(scatter, 0.5)
    whitener = matrix_power(scatter, -0.5)
    affine = winner.affine
    white = (pattern - centre) @ whitener
    for Q, misfit in near_symmetries(white, with_mirrors=sets.frames.mirror is None):
        M = whitener @ Q @ root
        spread = winner.noise.covariance + misfit / p * scatter
        yield Start(affine.R @ M, (affine.offset - centre) @ M + centre, spread)


def slides(winner: PointCandidate, rng: np.random.Generator) -> Iterator[Start]:
    """Yield the winner moved one row further along a contour, each way."""
    sets = winner.sets
    if not sets.contour:
        return
    distances = np.linalg.norm(sets.X[sets.patches] - sets.X[:, None], axis=2)
    to_neighbours = distances[:, 1:3].mean(axis=1)
    step_lengths = np.median(to_neighbours[sets.patches], axis=1, keepdims=True)
    steps = step_lengths * contours.tangents(sets.X, sets.patches)
    R = winner.affine.R
    spread = winner.noise.covariance + (np.median(step_lengths) / _SLIDE_DIVISOR) ** 2 * R.T @ R
    for sign in (1, -1):
        moved = winner.estimate.map(sets.X + sign * steps)
        yield winner.affine._replace(spread=spread, moved=moved)


def lattice_shifts(winner: PointCandidate, rng: np.random.Generator) -> Iterator[Start]:
    """Yield the winner moved one row further along a lattice, where X repeats best."""
    X = winner.sets.X
    p = winner.sets.rank
    paired = np.flatnonzero(winner.partners >= 0)
    if p > 3 or len(paired) < _LATTICE_PATCH_ROWS:
        return
    # Each patch is moved by the step from its centre to each of the centre's 2p nearest rows.
    patches = nearest(X[rng.choice(paired, _LATTICE_PATCHES)], X, _LATTICE_PATCH_ROWS)[0]
    steps = X[patches[:, 1 : 2 * p + 1]] - X[patches[:, :1]]
    moved = X[patches][:, None] + steps[:, :, None]
    misses = nearest(moved.reshape(-1, p), X, 1)[1].reshape(moved.shape[:3])
    shortest = np.sum(steps[:, :1] ** 2, axis=2) + 1e-100
    misfits = np.sort(misses, axis=2)[:, :, 2 * _LATTICE_PATCH_ROWS // 3] / shortest

    # A lattice repeats both ways along a step, so a patch is judged by its second best.
    best = np.sort(misfits, axis=1)[:, 1].argmin()
    rows = patches[best]
    centre = X[rows[0]]
    length = np.sqrt(shortest[best, 0])
    for step, misfit in zip(steps[best], misfits[best], strict=True):
        if misfit < _LATTICE_MISFIT:
            # The map is made affine near the patch, by finite differences.
            corners = centre + step + np.vstack([np.zeros(p), length * np.eye(p)])
            images = winner.estimate.map(corners)
            R = (images[1:] - images[0]) / length
            error = misfit * length**2 * R.T @ R / p
            yield Start(R, images[0] - centre @ R, winner.noise.covariance + error, rows)


def unpaired_rows(winner: PointCandidate, rng: np.random.Generator) -> Iterator[Start]:
    """Search the overlap's unpaired rows, which may follow a second motion."""
    sets = winner.sets
    rows_x = np.flatnonzero(winner.overlap & (winner.paired < 0.5))
    rows_y = np.flatnonzero(winner.overlap_y & (winner.unpaired > 0.5))
    needed = max(SECOND_MOTION_SHARE * winner.n_pairs, 2 * sets.rank + 2)
    if min(len(rows_x), len(rows_y)) >= needed:
        for start in GeometricHashing().propose(sets.part(rows_x, rows_y), rng, 0):
            yield start._replace(rows=rows_x[start.rows])


RIVALS = (symmetries, slides, lattice_shifts, unpaired_rows)
