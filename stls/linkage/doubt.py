"""The reasons for which the intervals of `regress` cannot be trusted."""

from enum import Enum


class Doubt(Enum):
    """Each value is the sentence that the user reads. It may name a `{response}`."""

    WEAK_SIGNAL = "the signal is too weak to tell how many links are wrong; give their share"
    DISCRETE = "{response!r} takes few values, which passes for wrong links; give their share"
    UNSETTLED_CHAIN = "the chain over pairings did not settle; give the share of wrong links"
    FEW_BLOCKS = "the blocks are too few or too alike to tell the coefficients from a shuffled file"
    FEW_RESPONSES = "a wholly shuffled file needs as many responses as predictors"
    AMBIGUOUS_MAP = "ambiguous: several maps pair the shuffled rows about equally well"
    UNPROVEN_MAP = (
        "no map pairs the shuffled rows clearly: they are unrelated, too noisy or too few"
    )
