"""Point-set registration by EM, for sets with few axes whose rows have partners.

matcher, config, sets              the matcher, its settings, and what it caches
initializers/                      propose starts
em, e_step, m_step, candidate      refine each start into a candidate
estimate, pair_sums, noise_fit     the map, the soft pairs and the noise that EM passes around
background, both_ways, closeness   the comparisons with chance
evenness                           whether the map holds all over the overlap
guess, labelled, counting          use what the caller knows
model_selection                    choose each leading candidate's family
search, subsamples, ranking        run the passes, on parts of the sets if they are crowded
last_resort                        choose a map if none beats chance
rivals, twins, contours            try to beat the winner
odds, pairing, stragglers          pair the rows
posterior                          give each pair's probability
"""

from .initializers import INITIALIZERS
from .matcher import PointMatcher

__all__ = ["INITIALIZERS", "PointMatcher"]
