"""Corners found separately in scikit-image's photographs and in warped copies of them."""

import numpy as np
from scipy.spatial import KDTree
from skimage import color, data, feature, transform, util

NAMES = (
    "astronaut",
    "camera",
    "chelsea",
    "coffee",
    "coins",
    "rocket",
    "immunohistochemistry",
    "gravel",
)
KINDS = ("turned", "sheared", "perspective")
# A corner found this near to where another was carried, in pixels, is the same corner.
SAME = 2


def corners(image, valid=True):
    response = feature.corner_shi_tomasi(image, sigma=1.5) * valid
    return (
        feature.corner_peaks(response, min_distance=5, threshold_rel=0.01, num_peaks=300)[:, ::-1]
        * 1.0
    )


def homography(rng, kind, shape):
    """About the picture's centre, acting on columns as scikit-image's do."""
    angle = rng.uniform(0, 2 * np.pi) if kind == "turned" else rng.uniform(-0.4, 0.4)
    H = transform.EuclideanTransform(rotation=angle).params
    if kind == "sheared":
        H = H @ [[1, rng.choice([-1, 1]) * rng.uniform(0.15, 0.3), 0], [0, 0.95, 0], [0, 0, 1]]
    if kind == "perspective":
        H[2, :2] = rng.choice([-1, 1], 2) * rng.uniform(0.15, 0.3, 2) / shape[::-1]
    centre = transform.EuclideanTransform(translation=np.divide(shape[::-1], 2)).params
    return transform.ProjectiveTransform(centre @ H @ np.linalg.inv(centre))


def pair(rng, name, kind):
    """Y1, Y2 and the truth."""
    image = util.img_as_float(getattr(data, name)())
    image = color.rgb2gray(image) if image.ndim == 3 else image
    H, inner = homography(rng, kind, image.shape), np.zeros(image.shape)
    inner[8:-8, 8:-8] = 1
    A = corners(image)
    B = corners(transform.warp(image, H.inverse, order=3), transform.warp(inner, H.inverse) > 0.99)
    distances, nearest = KDTree(H(A)).query(B)
    return A, B, np.where(distances < SAME, nearest, -1)
