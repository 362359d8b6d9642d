"""Unsupervised alignment of embeddings, for sets with many axes.

A map between such sets has parameters enough to fit any pairing, so it is judged on held-out rows.

matcher, config, sets                the matcher, its settings, and what it caches
views, top_scores                    cosines between rows, in linear memory
initializers, profiles, annealing    propose starts, by Sinkhorn annealing from a rough affinity
self_learning, candidate             refine each start into a candidate
margins, decoys, correspondence      pair the rows, and test those pairs against decoys
subsamples, search                   run the passes, on parts of the sets if they are large
pairing                              give the final pairs and their probabilities
"""

from .initializers import INITIALIZERS
from .matcher import EmbeddingMatcher

__all__ = ["INITIALIZERS", "EmbeddingMatcher"]
