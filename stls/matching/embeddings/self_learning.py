"""Refine a start by self-learning: score and pair in turn (Artetxe, Labaka and Agirre 2017).

With unit rows x and y, and pair weights P, two rows score by how alike their cosines to all
*other* pairs are, so that no pair vouches for itself:

    score(j, i) = sum over k != j and l != i of (x_j . x_k) P_kl (y_l . y_i), as a correlation.

Pairs that were searched for together still vouch for each other. So the evidence comes from rows
that were held out of every fit. With z the best score of such a row, as a z-score,

    evidence = the sum over the held-out rows of max(z, 0)^2 / 2 - log(n2).
"""

import numpy as np
from scipy.sparse import csr_array

from ...checks import Floats
from ..candidate import CONVINCING
from .candidate import EmbeddingCandidate
from .correspondence import Correspondence
from .sets import EmbeddingSets
from .top_scores import TopScores, top_scores
from .views import Singles, squared_cosine_sums


def refine(sets: EmbeddingSets, R: Floats) -> EmbeddingCandidate:
    """Return the state with the most evidence on the way from a white map.

    A run ends when a step gains or changes little, or at once if it is no better than chance.
    """
    config = sets.config
    last = Correspondence.of(_scores_under_map(sets, R))
    states: list[EmbeddingCandidate] = []
    for step in range(1, config.max_steps + 1):
        top = scores_from_pairs(sets, last.weights * ~sets.held_out[:, None])
        state = _candidate(sets, top, step)
        changed = state.paired @ (state.correspondence.pairs.partners != last.pairs.partners)
        settled = changed < config.least_change * state.n_pairs and state.coverage > 0.5
        idle = bool(states) and state.evidence < (1 + config.least_gain) * states[-1].evidence
        states.append(state)
        if settled or idle or state.evidence < CONVINCING:
            break
        last = state.correspondence
    return max(states, key=lambda each: each.evidence)


def scores_from_pairs(sets: EmbeddingSets, weights: csr_array) -> TopScores:
    """Return each row's best scores under these pair weights. A repeated row counts once."""
    x = sets.x
    y = sets.y
    P = csr_array(weights / sets.copies[:, None], dtype=np.float32)
    targets = P @ y
    sources = P.T @ x
    norms_x = _cosine_norms(x, P.sum(axis=1))
    norms_y = _cosine_norms(y, P.sum(axis=0))
    A = np.hstack([x @ (x.T @ targets) - targets, -x]) / norms_x[:, None]
    B = np.hstack([y, sources]) / norms_y[:, None]
    # A pair's own term was taken out twice, once for each of its rows, so it is put back once.
    return top_scores(A, B, sets.config.options, csr_array(P / norms_x[:, None] / norms_y))


def _scores_under_map(sets: EmbeddingSets, R: Floats) -> TopScores:
    """Return each row's best cosines under a white map, on the axes that the map reaches."""
    R = R[:, : sets.config.scored_axes].astype(np.float32)
    axes = int(np.flatnonzero(R.any(axis=0)).max(initial=0)) + 1
    moved = sets.scored_view.of(sets.X @ R[:, :axes], sets.frames.second)
    y = sets.scored_view.of(sets.Y[:, :axes], sets.frames.second)
    return top_scores(moved, y, sets.config.options)


def _cosine_norms(rows: Singles, weights: Singles) -> Singles:
    """Return the weighted norm of each row's cosines to the other rows."""
    squares = squared_cosine_sums(rows, rows, weights) - weights
    return np.sqrt(np.maximum(squares, 1e-3 * abs(squares.mean()) + 1e-20))


def _candidate(sets: EmbeddingSets, top: TopScores, steps: int) -> EmbeddingCandidate:
    """Return the candidate that these scores imply."""
    correspondence = Correspondence.of(top)
    partners = correspondence.pairs.partners
    probabilities = correspondence.probabilities
    best_scores = np.clip(top.scores[:, 0], 0, None)
    row_evidence = (best_scores**2 / 2 - np.log(len(sets.Y))) * sets.held_out
    return EmbeddingCandidate(
        sets=sets,
        evidence=float(row_evidence.sum()),
        row_evidence=row_evidence,
        overlap=np.ones(len(sets.X), bool),
        paired=probabilities,
        partners=np.where(probabilities > 0.5, partners, -1),
        unpaired=np.maximum(1 - correspondence.weights.sum(axis=0), 0),
        n_pairs=float(probabilities.sum()),
        known_agreed=int(np.count_nonzero((partners == sets.known_partners) & (partners >= 0))),
        steps=steps,
        correspondence=correspondence,
    )
