"""`match` on star fields all over the sky.

    python benchmarks/sky.py [--data FILE] [accuracy]

Fields are simulated, unless FILE gives a catalogue with columns of RA and Dec. Its stars are then
carried to each place. astropy's WCS makes every image, so no projection of stls is involved.
"""

import numpy as np
from astropy.wcs import WCS
from common import folder, header, main, row, timed

import stls
from stls.files import points

DATA = folder("--data")
PLACES = {
    "RA 150, Dec 2": (150, 2),
    "across RA = 0": (0, 0),
    "across RA = 0, Dec 60": (0, 60),
    "near the north pole": (40, 89.97),
    "on the north pole": (0, 90),
    "near the south pole": (300, -89.97),
    "on the south pole": (0, -90),
}
WIDTHS = (0.1, 2, 20)  # of the simulated fields, in degrees
PIXELS = 4096  # across an image
NOISE = 0.1  # in pixels
REPEATS = 5


def camera(centre, width, angle=0.0):
    """The WCS of an image of this width in degrees, with east to the left before it is turned."""
    wcs = WCS(naxis=2)
    wcs.wcs.ctype = ["RA---TAN", "DEC--TAN"]
    wcs.wcs.crval = centre
    wcs.wcs.crpix = [PIXELS / 2, PIXELS / 2]
    cos, sin = np.cos(angle), np.sin(angle)
    wcs.wcs.cd = width / PIXELS * np.array([[-cos, sin], [sin, cos]])
    return wcs


def catalogue(path):
    """A real catalogue's stars as pixels, and the width of its field."""
    positions = points.read(path, "none").points
    wide = camera(positions[0], 1).wcs_world2pix(positions, 0)
    span = np.ptp(wide, axis=0).max()
    middle = (wide.min(axis=0) + wide.max(axis=0)) / 2
    return (wide - middle) * PIXELS / span + PIXELS / 2, span / PIXELS


def field(rng, stars, centre, width, both):
    """Y1, Y2 and the truth. Y1 lacks a strip of the field, and each set a tenth of its stars.

    Y2 is RA and Dec. Y1 is pixels, or with `both` RA and Dec from a pointing that is slightly off.
    """
    angle = rng.uniform(0, 2 * np.pi)
    rows1 = np.flatnonzero((rng.random(len(stars)) < 0.9) & (stars[:, 0] > 0.2 * PIXELS))
    rows2 = rng.permutation(np.flatnonzero(rng.random(len(stars)) < 0.9))
    Y1 = rng.normal(stars[rows1], NOISE)
    Y2 = camera(centre, width, angle).wcs_pix2world(rng.normal(stars[rows2], NOISE), 0)
    if both:
        Y1 = camera(centre, width, angle + 0.02).wcs_pix2world(Y1 + 100, 0)
    places = np.full(len(stars), -1)
    places[rows1] = np.arange(len(rows1))
    return Y1, Y2, places[rows2]


def scores(centre, width, both, stars=None):
    """The worst share of rows right, the reliable fits, and the median seconds."""
    shares, reliable, seconds = [], 0, []
    for seed in range(REPEATS):
        rng = np.random.default_rng([seed, int(centre[0]), int(centre[1] + 90)])
        drawn = PIXELS * rng.random((500, 2)) if stars is None else stars
        Y1, Y2, truth = field(rng, drawn, centre, width, both)
        fit, time = timed(stls.match, Y1, Y2, sky=(both, True))
        shares.append(np.mean(fit.pairing == truth))
        reliable += fit.reliable
        seconds.append(time)
    return f"{min(shares):.3f}", f"{reliable} of {REPEATS}", np.median(seconds)


def accuracy():
    """A row is right if it has its partner, or has none and is left unpaired."""
    fields = [catalogue(DATA)] if DATA else [(None, width) for width in WIDTHS]
    columns = ("worst share right", "reliable", "seconds")
    header("Field", "Degrees wide", *(f"{a}: {b}" for a in ("Pixels", "Sky") for b in columns))
    for stars, width in fields:
        for name, centre in PLACES.items():
            pixels = scores(centre, width, False, stars)
            row(name, float(width), *pixels, *scores(centre, width, True, stars))


if __name__ == "__main__":
    main(accuracy=accuracy)
