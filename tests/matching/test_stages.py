"""For each stage, a problem that is solved with it and not without."""

from functools import partial

import numpy as np
import patterns
import problems
import pytest

import stls
from stls.matching import STARTS, selection
from stls.matching.points import initializers, last_resort, m_step, rivals, search
from stls.matching.points.closeness import closeness


def model(n, p, sigma):
    def draw(rng):
        problem = problems.general(n, p, sigma, int(rng.integers(10**6)))
        return problem.Y1, problem.Y2, problem.truth

    return draw


def nearly_in_place(rng):
    """Too noisy in too many columns for any search, but with the axes left as they were."""
    X = rng.standard_normal((150, 25))
    return patterns.observed(rng, *patterns.noisy(rng, X, 0.55), move=False)


def mostly_noise(rng):
    X = rng.standard_normal((200, 14)) * [*[1, 0.8, 0.6, 0.5], *[0.01] * 10]
    return patterns.observed(rng, *patterns.noisy(rng, X, 0.04))


def surrounded(rng):
    return problems.untidy("around it", 4, int(rng.integers(10**6)), n=100)


def few_on_a_line(rng):
    X = rng.standard_normal((20, 1)) ** 3
    A, B, truth = patterns.observed(rng, *patterns.noisy(rng, X, 1e-3), move=False)
    return A, -B, truth


def solved(pattern, seeds=3, known=0, **options):
    """In how many problems the map carries rows to near their partners."""
    count = 0
    for seed in range(seeds):
        Y1, Y2, truth = pattern(np.random.default_rng(seed))
        rows = np.flatnonzero(truth >= 0)
        fit = stls.match(Y1, Y2, known=np.column_stack([truth[rows], rows])[:known], **options)
        design = np.insert(Y1[truth[rows]], 0, 1, axis=1)
        least = np.sqrt(np.linalg.lstsq(design, Y2[rows])[1].sum())
        count += np.linalg.norm(fit.transform(Y1[truth[rows]]) - Y2[rows]) < 1.3 * least
    return count


@pytest.mark.parametrize(
    ("source", "pattern", "options"),
    [
        (initializers.GeometricHashing, patterns.field, {}),
        (
            initializers.PointToTangentICP,
            partial(patterns.outline, n=300, sigma=0.002, lost=0.2),
            {"seeds": 5},
        ),
        (initializers.KernelCorrelation, model(300, 2, 0.25), {"seeds": 4}),
        (initializers.InvariantFeatures, model(200, 11, 0.1), {}),
        (initializers.MultiStartICP, surrounded, {}),
        (initializers.Quantiles, few_on_a_line, {"seeds": 6}),
        (initializers.Identity, nearly_in_place, {}),
        (initializers.KnownPairs, partial(patterns.tiles, n=300, sigma=0.2), {"known": 8}),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_each_source_of_starts_is_needed(source, pattern, options, monkeypatch):
    # The last resort hashes whatever the sources are.
    monkeypatch.setattr(last_resort, "_by_shape", lambda *_: None)
    others = [each for each in STARTS if each.name != source.name]
    assert solved(pattern, **options) > solved(pattern, **options, starts=others)


def test_narrow_axes_are_left_till_last(monkeypatch):
    with_it = solved(mostly_noise)
    monkeypatch.setattr(search, "has_noisy_axes", lambda sets: False)
    assert with_it > solved(mostly_noise)


def fooled(pattern, seeds=6, **options):
    fits = (
        stls.match(*pattern(np.random.default_rng(seed))[:2], **options) for seed in range(seeds)
    )
    return sum(fit.reliable for fit in fits)


def barely_moved(rng):
    """An oblique lattice left in place, so that the identity is the only start that it needs."""
    X = np.indices((14, 14)).reshape(2, -1).T @ [[1, 0], [0.3, 1.2]]
    return patterns.observed(rng, *patterns.noisy(rng, X, 0.02), move=False)


@pytest.mark.parametrize(
    ("rival", "pattern", "options"),
    [
        (rivals.symmetries, partial(patterns.symmetric, n=120, p=12, order=2, sigma=0.05), {}),
        (rivals.slides, partial(patterns.outline, warp=0.03, sigma=0.001, lost=0), {"seeds": 25}),
        (
            rivals.lattice_shifts,
            barely_moved,
            {"family": "translation", "starts": [initializers.Identity()], "seeds": 2},
        ),
        (rivals.unpaired_rows, partial(patterns.hot_pixels, n=200, defects=0.3), {}),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_each_kind_of_rival_is_needed(monkeypatch, rival, pattern, options):
    with_it = fooled(pattern, **options)
    monkeypatch.setattr(rivals, "RIVALS", [each for each in rivals.RIVALS if each is not rival])
    assert with_it < fooled(pattern, **options)


def test_evidence_alone_would_trust_a_plate(monkeypatch):
    plate = partial(patterns.plate, n=200)
    assert fooled(plate) == 0
    monkeypatch.setattr(selection, "lead", lambda one, other: (one.evidence - other.evidence) / 5)
    assert fooled(plate) > 0


def mean_right(pattern, seeds):
    drawn = [pattern(np.random.default_rng(seed)) for seed in range(seeds)]
    return np.mean([patterns.rows_right(stls.match(A, B).pairing, truth) for A, B, truth in drawn])


def test_a_smooth_map_heeds_only_rows_whose_neighbours_fit(monkeypatch):
    def warped(rng):
        X = rng.random((400, 2)) * 20
        A, B = patterns.noisy(rng, X, 0.02)
        return patterns.observed(
            rng, A, patterns.bent(rng, B, 0.8), *patterns.missing(rng, 400, 0.3)
        )

    with_it = mean_right(warped, 6)
    monkeypatch.setattr(m_step, "locally_trusted", lambda candidate: candidate.sums)
    assert with_it > mean_right(warped, 6) + 0.02


def test_closeness_tells_the_same_points_from_the_same_shape():
    rng = np.random.default_rng(0)
    X, other = rng.exponential(size=(2, 300, 2))
    assert closeness(X, X + 0.02 * rng.standard_normal(X.shape)).significant
    assert closeness(X, np.vstack([X[:90], other[90:]])).significant
    assert not closeness(X, other).significant
    even = [patterns.cells(np.random.default_rng(seed), 300)[0] for seed in (0, 1)]
    assert not closeness(*even).significant
