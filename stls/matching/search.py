"""Draw starts, refine each, and keep the one with the most evidence. Stop when it is clear."""

from collections.abc import Callable

import numpy as np

from .findings import Findings
from .guess import Guess, View
from .sources import SOURCES
from .verdict import verdict

_EFFORTS = 3
_BEAM = 3


def search(
    whole: View,
    unturned: Guess,
    uneven: bool,
    rng: np.random.Generator,
    progress: Callable[[str], object],
) -> Findings:
    """`unturned` leaves the caller's axes as they are, which is often near right.

    `uneven` says that some white axes may be far noisier than others.
    """
    all_findings = [Findings(view) for view in _views(whole, rng)]
    for effort in range(_EFFORTS):
        progress(f"searching, pass {effort + 1} of at most {_EFFORTS}")
        for findings in all_findings:
            if effort == 0:
                findings.consider([unturned])
            _draw(findings, rng, effort)
            if effort and uneven and not findings.clear():
                findings.consider(_by_leading_axes(findings.view, rng, effort - 1))
            if findings.clear():
                # Below four dimensions, the turns have tried every mirror already.
                while findings.view.rank > 3 and findings.mirror():
                    pass
                return findings
    return max(all_findings, key=lambda findings: verdict(findings).belief)


def _draw(findings: Findings, rng: np.random.Generator, effort: int) -> None:
    for source in SOURCES:
        findings.consider(source(findings.view, rng, effort))
    findings.sharpen()


def _by_leading_axes(view: View, rng: np.random.Generator, effort: int) -> list[Guess]:
    """Match the widest axes first, then a few more at a time: narrow axes may be mostly noise."""
    rank, beam = 1, list[Guess]()
    while rank < view.rank:
        level = Findings(view.leading(rank))
        level.consider([guess.padded(rank) for guess in beam])
        if not level.clear():
            _draw(level, rng, effort)
        beam, rank = level.guesses[:_BEAM], rank + max(1, rank // 2)
    return [guess.padded(view.rank) for guess in beam]


def _views(whole: View, rng: np.random.Generator) -> list[View]:
    """Small sets whole. Of large ones, parts that both agree on without knowing the turn."""
    size = int(np.clip(20 * whole.rank, 800, 2500))
    X, Y = whole.X, whole.Y
    if max(len(X), len(Y)) <= 1.5 * size:
        return [whole]
    radii = [np.linalg.norm(points, axis=1) for points in (X, Y)]
    share = size / max(len(X), len(Y))
    low, high = np.quantile(np.concatenate(radii), [share, 1 - share])
    views = []
    # The rim, where points stand apart; the heart, where strays are rare; and the whole shape.
    for least, most in ((high, np.inf), (0, low), (0, np.inf)):
        x, y = (
            rng.permutation(points[(least <= radius) & (radius <= most)])[: 3 * size // 2]
            for points, radius in zip((X, Y), radii, strict=True)
        )
        if min(len(x), len(y)) > whole.rank + 1 or (least, most) == (0, np.inf):
            zoom = 1 / np.clip(np.sqrt(np.mean(y**2)), 1e-3, 1)
            known_x, known_y = zoom * whole.known_x, zoom * whole.known_y
            views.append(View(zoom * x, zoom * y, known_x, known_y, zoom))
    return views
