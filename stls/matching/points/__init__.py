"""Point-set registration by EM, for sets with few axes whose rows have partners.

initializers/                  propose starts
e_step, m_step, em             refine each start into a candidate
model_selection                choose each leading candidate's family
subsamples, ranking, search    run the passes, on parts of the sets if they are crowded
rivals                         try to beat the winner
odds, pairing, posterior       pair the rows, and give each pair's probability
"""

from .initializers import INITIALIZERS
from .matcher import PointMatcher

__all__ = ["INITIALIZERS", "PointMatcher"]
