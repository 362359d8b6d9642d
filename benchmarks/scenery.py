"""Harris corners of real photographs: the pairs in danini/magsac, and a Middlebury stereo pair."""

from functools import cache

import numpy as np
from scipy.spatial import KDTree
from skimage import color, data, feature, io, transform

# Corners that the published map carries this near to each other, in pixels, are the same.
SAME = 4


def harris(image, count):
    """The strongest corners, as x and y."""
    response = feature.corner_harris(image, sigma=2)
    peaks = feature.corner_peaks(response, min_distance=5, threshold_rel=1e-4, num_peaks=count)
    return peaks[:, ::-1].astype(float)


@cache
def corners(stem):
    """The 500 strongest corners of a photograph, whatever its suffix."""
    return harris(io.imread(next(stem.parent.glob(stem.name + ".*g")), as_gray=True), 500)


def names(folder):
    return sorted(path.stem[:-1] for path in folder.glob("*A.*g"))


def partners(moved, B):
    """The truth: rows that are each other's nearest, and near enough."""
    distances, nearest = KDTree(moved).query(B)
    mutual = KDTree(B).query(moved[nearest])[1] == np.arange(len(B))
    return np.where(mutual & (distances < SAME), nearest, -1)


def homography(folder, name):
    """The map from A to B: the published one, or else one fitted to the published inliers."""
    model = folder / f"{name}_model.txt"
    if model.exists():
        return transform.ProjectiveTransform(np.loadtxt(model)).inverse
    table = np.loadtxt(folder / f"{name}_pts.txt", usecols=(0, 1, 2, 3, 8))
    inliers = table[table[:, 4] == 1]
    return transform.ProjectiveTransform.from_estimate(inliers[:, :2], inliers[:, 2:4])


def pair(folder, name, count):
    """Y1, Y2 and the truth."""
    A, B = (corners(folder / (name + side))[:count] for side in "AB")
    return A, B, partners(homography(folder, name)(A), B)


def stereo(count):
    """A scene with depth, which no one map of the plane carries exactly."""
    left, right, disparity = data.stereo_motorcycle()
    A, B = (harris(color.rgb2gray(image), count) for image in (left, right))
    shifts = np.nan_to_num(disparity[tuple(A.T[::-1].astype(int))], posinf=1e6)
    return A, B, partners(A - shifts[:, None] * [1, 0], B)
