"""Match the corners of two pictures by their positions alone, and draw them in corners.png.

    pip install scikit-image
    python examples/corners.py [FIRST.jpg SECOND.jpg]

With no arguments it takes NASA's portrait of Eileen Collins, and a copy seen from another angle.
"""

import sys

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from skimage import color, data, feature, io, transform

import stls


def corners(picture):
    grey = color.rgb2gray(picture[..., :3]) if picture.ndim == 3 else picture
    response = feature.corner_shi_tomasi(grey, sigma=1.5)
    return feature.corner_peaks(response, min_distance=5, num_peaks=300)[:, ::-1]


if len(sys.argv) == 3:
    first, second = map(io.imread, sys.argv[1:])
else:
    first = data.astronaut()
    view = transform.ProjectiveTransform([[0.9, 0.5, -110], [-0.4, 0.95, 130], [3e-4, 2e-4, 0.9]])
    second = transform.warp(first, view.inverse, order=3, cval=1)

Y1, Y2 = corners(first), corners(second)
fit = stls.match(Y1, Y2)
paired = fit.confidence > 0.5
print(f"{paired.sum()} pairs under a {fit.family} map: {fit.reason}")

# Partners share a colour, and corners with no partner are crosses.
figure = Figure(figsize=(8, 4), layout="constrained")
colours = colormaps["hsv"](np.random.default_rng(0).random(paired.sum()))
sides = (first, Y1, fit.pairing[paired]), (second, Y2, np.flatnonzero(paired))
for ax, (picture, points, rows) in zip(figure.subplots(1, 2), sides, strict=True):
    ax.imshow(picture, cmap="gray", alpha=0.6)
    ax.scatter(*np.delete(points, rows, axis=0).T, 9, "black", marker="x", linewidths=0.6)
    ax.scatter(*points[rows].T, 20, colours, edgecolors="black", linewidths=0.4)
    ax.set_axis_off()
figure.savefig("corners.png", dpi=110)
