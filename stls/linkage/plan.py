"""Which estimators suit what is known about the links, and whose answer is reported.

The *anchors* are the moment estimates at each end of the range of shares that is left open. They
need no model of the noise, and the intervals span theirs. A model may give a more precise estimate,
but only if it agrees with them.
"""

from dataclasses import replace

import numpy as np

from ..checks import Floats
from . import diagnostics
from .chain import Chained, chain_from_mixture, chain_in_blocks
from .copula import copula_estimate
from .corners import Corners, Share
from .doubt import Doubt
from .estimate import Estimate, Fitted, Links
from .inputs import Linked
from .mixture import MixtureModel
from .moments import LEAST_KEPT, moment_estimate
from .ranks import RankSquare, rank_square
from .scales import as_given
from .shuffled import all_shuffled
from .weighted import weighted_least_squares

# The signal is too weak if the two ends of the range of shares scale the slopes by this factor.
_WIDEST_RANGE = 3
# A share that the caller gives is doubted if the corners reject it at this level.
_NOT_RANDOM_LEVEL = 1e-3
# The estimating equations have no solution at a share of 1, so the range is cut off here.
_MOST_WRONG = 0.95


def fit(data: Linked, level: float, rng: np.random.Generator) -> Fitted:
    """Return the answer for this table."""
    if data.blocks.sizes.max() == 1 or (data.wrong is not None and not np.any(data.wrong)):
        n = len(data.X)
        fitted = Fitted(moment_estimate(data, np.zeros(n)), Links.as_given(np.ones(n)))
    elif data.blocks.count == 1 and data.wrong is not None and np.min(data.wrong) == 1:
        fitted = all_shuffled(data, rng)
    elif data.wrong is not None:
        fitted = _with_known_share(data, level, rng)
    elif data.blocks.count == 1:
        fitted = _with_unknown_share(data, level, rng)
    else:
        fitted = _in_blocks_with_unknown_share(data, level, rng)

    doubts = [diagnostics.table_doubt(data), fitted.doubt]
    doubts += [each.doubt for each in (fitted.best, *fitted.others)]
    doubt = next(filter(None, doubts), None)
    if data.x_noise.any() and not doubt:
        diagnostics.check_x_noise(data, fitted.best)
    return replace(fitted, doubt=doubt)


def _with_known_share(data: Linked, level: float, rng: np.random.Generator) -> Fitted:
    """Fit a table whose share of wrong links, or probability for each link, is given."""
    wrong = data.wrong
    assert wrong is not None
    loose = None
    if isinstance(wrong, float):
        loose = data.blocks.loose_share(wrong)
        wrong = data.blocks.wrong_probabilities(loose)
    anchor = moment_estimate(data, wrong)
    square = rank_square(data, rng)
    fitted = Fitted(anchor, Links.as_given(1 - wrong))
    corners = Corners(data, square)
    if corners.contradict(wrong, _NOT_RANDOM_LEVEL):
        return replace(fitted, doubt=Doubt.NOT_RANDOM)
    if loose is None or not data.family.linear:
        return fitted
    if data.blocks.count == 1:
        return _sharpened(data, square, corners, Share(loose, loose, loose), level, rng)
    return _relinked_in_blocks(data, fitted, [anchor], loose, rng)


def _with_unknown_share(data: Linked, level: float, rng: np.random.Generator) -> Fitted:
    """Fit a table in which any link may be wrong, and nothing says how many are."""
    square = rank_square(data, rng)
    corners = Corners(data, square)
    return _sharpened(data, square, corners, corners.share(level), level, rng)


def _sharpened(
    data: Linked,
    square: RankSquare,
    corners: Corners,
    share: Share,
    level: float,
    rng: np.random.Generator,
) -> Fitted:
    """Weigh the links by a model if the data agree with one, and otherwise by their ranks."""
    anchors = _anchors(data, share)
    if data.clusters is None:
        model = MixtureModel(data, as_given(data, rng), None if data.wrong is None else share.best)
        modelled = np.full(len(data.X), model.best.share)
        if not corners.contradict(modelled, diagnostics.DISAGREEMENT_LEVEL):
            at_its_share = [_anchor(data, model.best.share)]
            chained = chain_from_mixture(data, model, rng)
            if chained and diagnostics.agrees(chained.estimate, at_its_share):
                return _of_chain(chained, anchors, _weak_signal(share))
            if model.finds_wrong_links() and model.fits():
                estimate = weighted_least_squares(data, model.best.right)
                if diagnostics.agrees(estimate, at_its_share):
                    share = model.share(level)
                    links = Links.as_given(model.best.right)
                    return Fitted(estimate, links, _anchors(data, share), _weak_signal(share))
    estimate, links = copula_estimate(data, square, share, anchors, rng)
    return Fitted(estimate, links, anchors, _weak_signal(share))


def _in_blocks_with_unknown_share(data: Linked, level: float, rng: np.random.Generator) -> Fitted:
    """Fit a table in which any share of each block may be shuffled.

    If the corners show that enough links are right, the anchors need no assumption. Otherwise the
    block means have to speak for the rows.
    """
    # Ranks in small blocks are coarse, so the corners give only an upper bound.
    share = Share(0, 0, Corners(data, rank_square(data, rng)).upper_bound(level))
    by_means = _anchor(data, 1)
    best = _anchor(data, 0)
    links_tell = diagnostics.links_tell(data)
    bounded = links_tell and share.high < 1 - LEAST_KEPT
    if bounded and (by_means.doubt or not _weak_signal(share)):
        anchors = _anchors(data, share)
        fitted = Fitted(best, Links.as_given(np.ones(len(data.X))), anchors, _weak_signal(share))
        return _relinked_in_blocks(data, fitted, anchors, None, rng)
    # Links that beat chance may all be right, so then the intervals reach the usual fit too.
    anchors = [best, by_means] if links_tell else [by_means]
    links = Links.as_given(1 / data.blocks.row_sizes)
    if by_means.doubt:
        return Fitted(best, links, doubt=by_means.doubt)
    fitted = Fitted(by_means, links, anchors)
    return _relinked_in_blocks(data, fitted, anchors, None if links_tell else 1, rng)


def _relinked_in_blocks(
    data: Linked,
    fitted: Fitted,
    anchors: list[Estimate],
    loose: float | None,
    rng: np.random.Generator,
) -> Fitted:
    """Return the chain's answer if it agrees with the anchors, and otherwise `fitted`."""
    if data.clusters is not None or not data.family.linear or fitted.best.doubt:
        return fitted
    chained = chain_in_blocks(data, fitted.best, loose, rng)
    if not diagnostics.agrees(chained.estimate, anchors):
        return fitted
    return _of_chain(chained, anchors, fitted.doubt)


def _of_chain(chained: Chained, anchors: list[Estimate], doubt: Doubt | None) -> Fitted:
    """Report the chain's estimate. The intervals span the anchors too, unless it stands alone."""
    if chained.stands_alone:
        return Fitted(chained.estimate, chained.links)
    return Fitted(chained.estimate, chained.links, anchors, doubt)


def _anchors(data: Linked, share: Share) -> list[Estimate]:
    """Return the moment estimates at the two ends of a range of shares."""
    ends = {share.low, max(share.low, min(share.high, _MOST_WRONG))}
    return [_anchor(data, end) for end in sorted(ends)]


def _anchor(data: Linked, random_share: float) -> Estimate:
    """Return the moment estimate if this share of rows hold a random response of their block."""
    wrong: Floats = random_share * (1 - 1 / data.blocks.row_sizes)
    return moment_estimate(data, wrong)


def _weak_signal(share: Share) -> Doubt | None:
    """Return a doubt if the range of shares is too wide for the intervals to be of use."""
    return Doubt.WEAK_SIGNAL if 1 - share.low > _WIDEST_RANGE * (1 - share.high) else None
