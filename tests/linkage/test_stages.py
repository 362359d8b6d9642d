from itertools import permutations
from math import comb, factorial

import linked
import numpy as np
import pytest

from stls.linkage import chain, inputs, links, moments
from stls.linkage.estimate import Estimate
from stls.linkage.misfit import misfit


@pytest.mark.parametrize("loose", [0.3, 1])
def test_sweeps_draw_from_the_posterior_that_enumeration_gives(loose):
    X, Y = np.random.default_rng(0).standard_normal((2, 4, 1))
    exact = {}
    for pairing in permutations(range(4)):
        k = np.count_nonzero(pairing - np.arange(4))
        ways = (
            comb(4 - k, s - k) * loose**s * (1 - loose) ** (4 - s) / factorial(s)
            for s in range(k, 5)
        )
        exact[pairing] = sum(ways) * np.exp(-np.sum((Y - X[list(pairing)]) ** 2) / 2)
    state = *(np.arange(4) for _ in range(4)), np.array([4]), np.zeros(4, int), np.array([0, 4])
    counts, odds = dict.fromkeys(exact, 0), np.log(loose / (1 - loose)) if loose < 1 else 1e9
    chain._seed(np.int64(0))
    for _ in range(20_000):
        chain._sweep(X, Y, np.eye(1), np.eye(1), np.inf, odds, 1, *state, np.zeros((0, 10), int))
        counts[tuple(state[0])] += 1
    shares = np.array([*exact.values()]) / sum(exact.values())
    assert np.array([*counts.values()]) / 20_000 == pytest.approx(shares, abs=0.012)


def test_block_means_give_lahiri_and_larsens_estimate():
    X, Y, *_, options = linked.simulated(0, wrong=1, blocks=True)
    data = inputs.linked(X, Y, options["blocks"], None, None)
    ours = data.x.forward @ moments.by_means(data, 1, data.x_noise).coef
    assert ours == pytest.approx(linked.lahiri_larsen(X, Y, options["blocks"])[0])


def test_the_share_of_wrong_links_that_loose_rows_give():
    file = linked.simulated(0, n=20_000, wrong=0.4, blocks=True)
    wrong = np.mean(file.truth != np.arange(20_000))
    assert moments.loose_share(np.bincount(file.options["blocks"]), wrong) == pytest.approx(
        0.4, abs=0.01
    )


def test_the_model_gives_way_only_to_a_gap_beyond_chance():
    modelled, covariance = Estimate(np.ones((3, 1)), 1e-6 * np.eye(3)[None]), 1e-5 * np.eye(3)[None]
    near, far = (
        moments.reconciled(modelled, Estimate(modelled.coef + gap, covariance), 0 * covariance)
        for gap in (0.003, 0.1)
    )
    assert near.coef == pytest.approx(1)
    assert far.coef == pytest.approx(1.1, abs=1e-3)


def test_misfit_sees_curvature_and_uneven_noise_but_not_chance():
    x, noise = np.random.default_rng(0).standard_normal((2, 2000, 1))
    plain, *odd = (
        misfit(x, y, np.ones(2000))
        for y in (x + noise, x + x**2 / 2 + noise, x + noise * np.exp(x / 2))
    )
    assert plain < 0.002
    assert min(odd) > 0.05


def test_corrected_links_are_the_commonest_and_rated_by_other_draws():
    drawn = np.array([[1, 0, 2]] * 3 + [[1, 0, 2], [0, 1, 2]] * 3, np.int32)
    pairing, confidence = links.corrected(drawn, np.zeros(3, int))
    assert (pairing.tolist(), confidence.tolist()) == ([1, 0, 2], [0.5, 0.5, 1])
