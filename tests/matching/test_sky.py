"""`match` on RA and Dec. astropy's WCS makes the fields, and is the oracle."""

import numpy as np
import pytest
from astropy.coordinates import angular_separation
from sky import PIXELS, PLACES, camera, field

import stls
from stls.transforms.sky import TangentPlane

STARS = PIXELS * np.random.default_rng(0).random((80, 2))
PIXEL = 2 / PIXELS  # in degrees, for the fields here


def apart(first, second):
    """The largest angle between two lists of positions, in degrees."""
    return np.degrees(angular_separation(*np.radians(first).T, *np.radians(second).T)).max()


def image(centre):
    wcs = camera(centre, 2, angle=0.7)
    return wcs, wcs.wcs_pix2world(np.random.default_rng(1).normal(STARS, 0.1), 0)


@pytest.mark.parametrize("centre", [(0, 0), (359.9, 60), (40, 89.97), (300, -89.97)])
def test_the_projection_is_that_of_fits(centre):
    wcs = camera(centre, 20)
    positions = wcs.wcs_pix2world(STARS, 0)
    plane = TangentPlane(*centre)
    flat = plane.project(positions, "stars")
    np.testing.assert_allclose(flat, wcs.wcs.s2p(positions, 1)["imgcrd"], atol=1e-9)
    np.testing.assert_allclose(plane.deproject(flat), positions, atol=1e-9)


@pytest.mark.parametrize("both", [False, True])
@pytest.mark.parametrize("place", PLACES)
def test_a_field_anywhere(place, both):
    Y1, Y2, truth = field(np.random.default_rng(0), STARS, PLACES[place], 2, both)
    fit = stls.match(Y1, Y2, sky=(both, True))
    assert fit.reliable
    np.testing.assert_array_equal(fit.pairing, truth)
    assert apart(fit.transform(Y1[truth[truth >= 0]]), Y2[truth >= 0]) < PIXEL


@pytest.mark.parametrize("centre", [(0, 0), (0, 90)])
def test_the_map_is_the_wcs_in_both_directions(centre):
    wcs, positions = image(centre)
    pixels = np.float32([[500, 500], [2048, 2048], [3500, 900]])
    expected = wcs.wcs_pix2world(pixels, 0)
    fit = stls.match(STARS, positions, sky=(False, True))
    assert apart(fit.transform(pixels), expected) < 0.2 * PIXEL
    assert fit.transform(pixels).dtype == np.float64
    np.testing.assert_allclose(fit.map.inverse()(expected), pixels, atol=0.2)
    assert fit.noise == pytest.approx(0.1 * PIXEL / np.sqrt(2), rel=0.3)
    assert np.linalg.det(fit.R) == pytest.approx(-(PIXEL**2), rel=0.01)

    back = stls.match(positions, STARS, sky=(True, False))
    np.testing.assert_allclose(back.transform(expected), pixels, atol=0.2)
    assert apart(back.map.inverse()(pixels), expected) < 0.2 * PIXEL


def test_a_negative_ra_stays_negative():
    positions = image((0, 0))[1]
    positions[:, 0] = (positions[:, 0] + 180) % 360 - 180
    fit = stls.match(STARS, positions, sky=(False, True))
    np.testing.assert_allclose(fit.transform(STARS), positions, atol=PIXEL)


def test_rivals_give_ra_and_dec():
    grid = 500.0 * np.mgrid[1:6, 1:7].reshape(2, -1).T
    positions = camera((0, 60), 0.1).wcs_pix2world(np.random.default_rng(0).normal(grid, 2), 0)
    fit = stls.match(grid, positions, sky=(False, True))
    assert fit.rivals
    for rival in fit.rivals:
        assert apart(rival(grid), [[0, 60]]) < 0.1


def test_a_guess_takes_and_gives_ra_and_dec(monkeypatch):
    first, second = image((0, 60))[1], image((10, -30))[1]
    seen = {}
    with_hints = stls.matching.with_hints

    def spy(*arguments):
        seen["request"] = with_hints(*arguments)
        return seen["request"]

    def guess(positions):
        pixels = image((0, 60))[0].wcs_world2pix(positions, 0)
        return image((10, -30))[0].wcs_pix2world(pixels, 0)

    monkeypatch.setattr(stls.matching, "with_hints", spy)
    stls.match(first, second, sky=(True, True), guess=guess)
    np.testing.assert_allclose(seen["request"].guessed, seen["request"].Y2, atol=1e-9)


FIELD = image((0, 0))[1]


@pytest.mark.parametrize(
    ("Y2", "options", "cause"),
    [
        (np.c_[FIELD, FIELD], {}, "Y2 must have 2 columns, RA and Dec in degrees, not 4"),
        (FIELD[:, ::-1], {}, "Y2 has a Dec of 359.* outside -90 to 90"),
        (np.vstack([FIELD, [100, 0]]), {}, "Y2 is too wide to project: row 80"),
        (FIELD[:0], {}, "too few rows"),
        (FIELD, {"sky": True}, "sky must say of each set"),
        (FIELD, {"sky": ("no", "yes")}, "sky must say of each set"),
        (FIELD, {"guess": lambda x: 0 * x + [180, 0]}, "guess lies 90 degrees or more"),
        (FIELD, {"guess": lambda x: x[:, 0]}, "guess must have 2 columns"),
        (FIELD, {"guess": np.eye(3)}, "guess must be a function"),
    ],
)
def test_what_is_no_field_is_refused(Y2, options, cause):
    with pytest.raises(stls.InputError, match=cause):
        stls.match(STARS, Y2, **{"sky": (False, True)} | options)
