"""The estimating equations of Lahiri and Larsen (2005) and Chambers (2009).

They need no model of the noise. A link that is wrong with probability w holds the response of
another row of its block, drawn in proportion to that row's own w. So with mu the mean of the
regression, the response as linked has the expectation

    (Q mu)_i = (1 - w_i) mu_i + w_i * (the w-weighted mean of mu over the block's other rows),

and the coefficients solve `H' (y - Q mu) = 0`. Shuffling leaves a block's means as they are, and
multiplies a row's deviation from them by `kept = 1 - w m / (m - 1)` in a block of m rows. The
instrument H undoes just that: it is the block's mean of x, plus the deviation divided by `kept`.
The target is then that of the usual fit on the true links, even if the true relation is curved.

If hardly anything is kept, H is Q x. That regresses block means on block means, and has the same
target only if the relation within blocks is like that between them.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..checks import Floats, Pairing
from .doubt import Doubt
from .estimate import Estimate
from .inputs import Linked
from .sandwich import sandwich

# With less of the deviations kept, in root mean square, they are too noisy to be scaled back up.
LEAST_KEPT = 0.2
# In a larger block, two rows are so seldom swapped with each other that they count as independent.
_SMALL_BLOCK = 30
# Cluster-robust errors undercover with fewer clusters.
_LEAST_CLUSTERS = 10
# A safe link gets at most 1 / (1 - this) times the weight of a doubtful one for its lower noise.
_MOST_EXPLAINED = 0.95
_MAX_NEWTON_STEPS = 50
# A step changes the linear predictor by at most this, in root mean square.
_LONGEST_STEP = 1.0
_TOLERANCE = 1e-9


class _Equations(NamedTuple):
    """The parts of the equations that do not depend on the coefficients.

    Attributes:
        wrong: the probability that each link is wrong.
        instruments: H.
        self_weights: how much of a row's own error in X enters both H and Q mu.
        units: the independent unit of each row, or None if the rows are independent.
    """

    wrong: Floats
    instruments: Floats
    self_weights: Floats
    units: Pairing | None


def moment_estimate(data: Linked, wrong: Floats) -> Estimate:
    """Solve the equations, given the probability that each link is wrong."""
    blocks = data.blocks
    # A link cannot be wrong unless another in its block may be.
    wrong = wrong * (blocks.totals(wrong[:, None])[:, 0] > wrong)
    sizes = blocks.row_sizes
    kept = np.maximum(1 - wrong * sizes / np.maximum(sizes - 1, 1), 0)
    movable = kept[sizes > 1]
    by_means = blocks.count > 1 and bool(movable @ movable < len(movable) * LEAST_KEPT**2)
    gains = kept if by_means else _gains(data, kept)
    deviations = blocks.centred(data.regressors)
    equations = _Equations(
        wrong=wrong,
        instruments=data.regressors + (gains[:, None] - 1) * deviations,
        self_weights=1 / sizes + gains * kept * (1 - 1 / sizes),
        units=_independent_units(data, wrong, by_means),
    )

    solutions = [_solve(data, equations, y) for y in data.design.Y.T]
    coef = np.column_stack([coef for coef, _, _ in solutions])
    covariance = np.array([covariance for _, covariance, _ in solutions])
    n, d = data.regressors.shape
    n_units = n if equations.units is None else int(equations.units.max()) + 1
    doubt = None
    if by_means and not _means_suffice(equations.instruments, n_units):
        doubt = Doubt.FEW_BLOCKS
    elif n_units < _LEAST_CLUSTERS:
        doubt = Doubt.FEW_CLUSTERS
    elif not all(solved for _, _, solved in solutions):
        doubt = Doubt.NO_SOLUTION
    return Estimate(coef, covariance, max(min(n - d, n_units - 1), 1), doubt)


def _gains(data: Linked, kept: Floats) -> Floats:
    """Return the factor on each row's deviation in H. It is `1 / kept` if that is constant.

    Otherwise rows count by `kept / (1 - kept^2 R^2)`, their signal over their variance, and are
    scaled so that the deviations as a whole have their full weight.
    """
    as_linked = data.X.T * kept @ data.Y / (kept @ kept + 1e-300)
    explained = min(np.sum(as_linked**2) / data.Y.shape[1], _MOST_EXPLAINED)
    gains = kept / (1 - kept**2 * explained)
    freedom = 1 - 1 / data.blocks.row_sizes
    return gains * freedom.sum() / (freedom @ (gains * kept) + 1e-300)


def _independent_units(data: Linked, wrong: Floats, by_means: bool) -> Pairing | None:
    """Join the rows that share a cluster, or a small block in which links may be wrong."""
    blocks = data.blocks
    n = len(wrong)
    joined = (wrong > 0) & (by_means | (blocks.row_sizes <= _SMALL_BLOCK))
    if blocks.count == 1 or not joined.any():
        return data.clusters
    clusters = np.arange(n) if data.clusters is None else data.clusters
    edges = (clusters[joined], n + blocks.labels[joined])
    graph = coo_array((np.ones(len(edges[0])), edges), (n + blocks.count, n + blocks.count))
    components = connected_components(graph, directed=False)[1][clusters]
    return np.unique(components, return_inverse=True)[1]


def _means_suffice(instruments: Floats, n_blocks: int) -> bool:
    """Whether the blocks are many enough, and their means vary in every direction."""
    n, d = instruments.shape
    return n_blocks >= 2 * d + 3 and np.linalg.eigvalsh(instruments.T @ instruments)[0] > 1e-6 * n


def _as_linked(data: Linked, wrong: Floats, values: Floats) -> Floats:
    """Return `Q values`: what each row holds on average once the links have gone wrong."""
    if not wrong.any():
        return values
    w = wrong[:, None]
    others = data.blocks.totals(w * values) - w * values
    others_weight = data.blocks.totals(w) - w
    return (1 - w) * values + w * others / np.maximum(others_weight, 1e-300)


def _solve(data: Linked, equations: _Equations, y: Floats) -> tuple[Floats, Floats, bool]:
    """Return one response's coefficients, their covariance, and whether Newton's method converged.

    Errors in the predictors are allowed for by Fuller's (1987) method of moments.
    """
    family = data.family
    D = data.regressors
    H = equations.instruments
    noise = np.pad(data.x_noise, (0, 1))
    coef = np.zeros(D.shape[1])
    coef[-1] = family.link(float(y.mean()))
    jacobian = None
    solved = False
    for _ in range(_MAX_NEWTON_STEPS):
        mean = family.mean(D @ coef)
        slopes = family.slope(mean)[:, None]
        residuals = y[:, None] - _as_linked(data, equations.wrong, mean[:, None])
        if solved:
            break
        jacobian = H.T @ _as_linked(data, equations.wrong, slopes * D)
        jacobian -= equations.self_weights.sum() * noise
        total = H.T @ residuals[:, 0] + equations.self_weights.sum() * noise @ coef
        step, _, rank, _ = np.linalg.lstsq(jacobian, total)
        if family.linear:
            solved = True
        else:
            length = float(np.linalg.norm(step))
            solved = bool(length < _TOLERANCE and rank == len(coef))
            step *= _LONGEST_STEP / max(length, _LONGEST_STEP)
        coef += step
    assert jacobian is not None
    scores = H * residuals + equations.self_weights[:, None] * (noise @ coef)
    covariance = sandwich(jacobian, scores, H * np.sqrt(slopes), np.ones(len(y)), equations.units)
    return coef, covariance, solved
