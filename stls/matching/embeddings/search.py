"""The search: anneal and refine until one map is clear, and then look for its symmetric twin."""

from collections.abc import Iterator

import numpy as np

from ...checks import Floats, Mask, Pairing
from ...numerics.linalg import squared_norms
from ...numerics.symmetry import MAX_ROWS, self_pairing
from ..candidate import CONVINCING
from ..holdout import LEAST_ROWS
from ..ranking import Ranking
from ..request import Request
from ..starts import Start
from . import self_learning
from .annealing import anneal, consensus
from .candidate import EmbeddingCandidate
from .initializers import SimilarityProfiles
from .profiles import profile_affinity
from .sets import EmbeddingSets
from .subsamples import PASSES, passes


class EmbeddingRanking(Ranking[EmbeddingSets, EmbeddingCandidate]):
    """Refines starts by self-learning."""

    def refine(self, start: Start) -> EmbeddingCandidate:
        return self_learning.refine(self.sets, start.R)


def search(
    sets: EmbeddingSets, request: Request, rng: np.random.Generator
) -> list[EmbeddingCandidate]:
    """Return the candidates on all rows, the best first.

    A pass is slow, so each takes one subsample. Later passes also begin from all the maps so far.
    """
    whole = EmbeddingRanking(sets)
    maps: list[Floats] = []
    for effort, part in passes(sets):
        request.progress(f"searching, pass {effort + 1} of at most {PASSES}")
        ranking = whole if part is sets else EmbeddingRanking(part)
        ranking.draw(request.starts, rng, effort)
        if not ranking.candidates:
            continue
        maps += [_carried(each.R, part, sets) for each in ranking.candidates]
        if effort and not ranking.can_stop(effort):
            pooled = consensus(part, [_carried(R, sets, part) for R in maps])
            ranking.consider([pooled], "the consensus of all maps so far")

        hopeless = ranking.best.evidence < CONVINCING
        last_resort = effort == PASSES - 1 and not whole.candidates
        if ranking is not whole and (last_resort or not hopeless):
            whole.consider([Start(_carried(ranking.best.R, part, sets))], "the map of a subsample")
        # If two passes over many rows did not even line up the shapes, a third would not.
        gives_up = effort > 0 and hopeless and part is sets and len(sets.X) > sets.config.quick_rows
        if whole.can_stop(effort) or gives_up:
            break
    request.progress("looking for rival maps")
    if whole.candidates:
        # The strongest map may be the twin that mirrors when the caller forbids it.
        strongest = max(whole.candidates, key=lambda each: each.evidence)
        whole.consider(_after_a_symmetry(strongest), "rivals by symmetries")
    whole.challenge([barring_its_pairs], rng)
    return whole.candidates


def barring_its_pairs(winner: EmbeddingCandidate, rng: np.random.Generator) -> Iterator[Start]:
    """Anneal again without the winner's pairs. If the sets have a symmetry, that finds its twin."""
    if not winner.significant:
        return
    rows = _outermost(winner.sets, winner.partners >= 0)
    if len(rows) >= LEAST_ROWS // 2:
        part = winner.sets.part(rows, winner.partners[rows])
        profile_views, first_views = SimilarityProfiles().passes[0]
        affinity = profile_affinity(part, profile_views)
        yield anneal(part, affinity, first_views[0], barred=np.arange(len(rows)))


def _after_a_symmetry(candidate: EmbeddingCandidate) -> Iterator[Start]:
    """Yield a map after a symmetry of X. Annealing may blend several, if they are exact."""
    sets = candidate.sets
    rows = _outermost(sets, np.ones(len(sets.X), bool))
    # White rows are all alike if they are no more than the axes, so cosines are compared.
    images = self_pairing(sets.x[rows])
    if images is not None:
        symmetry = np.linalg.lstsq(sets.X[rows], sets.X[rows[images]])[0]
        yield Start(symmetry @ candidate.R)


def _outermost(sets: EmbeddingSets, among: Mask) -> Pairing:
    """Return the outermost of some rows of X, which hold their own twins under any symmetry."""
    radii = squared_norms(sets.X) * among
    return np.sort(np.argsort(-radii)[: min(MAX_ROWS, np.count_nonzero(among))])


def _carried(R: Floats, source: EmbeddingSets, target: EmbeddingSets) -> Floats:
    """Return a white map of one pair of sets in the frames of another."""
    old = source.frames
    new = target.frames
    if old is new:
        return R
    return new.first.back @ old.first.forward @ R @ (old.second.back @ new.second.forward)
