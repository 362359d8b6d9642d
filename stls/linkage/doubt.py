"""The reasons for which the intervals of `regress` cannot be trusted."""

from enum import Enum


class Doubt(Enum):
    """Each value is the sentence that the user reads, with what to do about it."""

    WEAK_SIGNAL = "the signal is too weak to tell how many links are wrong; give their share"
    NOT_RANDOM = (
        "fewer links look wrong than were said to be, so either fewer are, or they are not random;"
        " give the groups within which links go wrong as blocks, or leave the share out"
    )
    FEW_BLOCKS = (
        "the blocks are too few or too alike to tell the coefficients from a shuffled file; give"
        " the share of wrong links if most are right"
    )
    FEW_CLUSTERS = "the clusters are too few for cluster-robust errors; use smaller ones"
    COPIES = (
        "many rows are copies of each other, as a one-to-many join leaves them; give the id of"
        " each link as clusters, or drop the copies"
    )
    SORTED = (
        "the ranks of a response and a predictor agree perfectly, as if the columns were sorted"
        " apart; link the files again, or give a share of 0 if that order is real"
    )
    NO_SOLUTION = (
        "the fit has no finite solution, because a predictor separates the responses or fewer"
        " links are wrong than were said to be; drop that predictor, or lower the share"
    )
    FEW_RESPONSES = "a wholly shuffled file needs as many responses as predictors"
    AMBIGUOUS_MAP = "ambiguous: several maps pair the shuffled rows about equally well"
    UNPROVEN_MAP = "no map pairs the shuffled rows clearly: they are unrelated, too noisy or few"
