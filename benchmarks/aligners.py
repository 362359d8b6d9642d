"""The peers for embeddings. Each takes two sets of one width, and returns them in one space."""

import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.linalg import orthogonal_procrustes
from scipy.optimize import quadratic_assignment

warnings.filterwarnings("ignore", "One of the clusters is empty")


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def one_width(Y1, Y2):
    """The wider set is cut to its leading principal axes."""
    p = min(Y1.shape[1], Y2.shape[1])
    return [
        Y if Y.shape[1] == p else Y @ np.linalg.eigh(np.cov(Y.T))[1][:, ::-1][:, :p]
        for Y in (Y1, Y2)
    ]


def vecmap(X, Y, folder):
    """The authors' own program, with `--unsupervised`."""
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, name) for name in ("x", "y", "x_mapped", "y_mapped")]
        for path, rows in zip(paths, (X, Y), strict=False):
            named = np.column_stack([np.arange(len(rows)), rows])
            np.savetxt(path, named, "%.6g", header="{} {}".format(*rows.shape), comments="")
        command = [sys.executable, folder / "map_embeddings.py", "--unsupervised", *paths]
        subprocess.run(command, check=True)
        return [np.loadtxt(path, skiprows=1)[:, 1:] for path in paths[2:]]


def mini_vec2vec(X, Y):
    """Our version of Dar (2025), with the settings of its notebook, which needs PyTorch."""
    rng, (X, Y) = np.random.default_rng(0), (unit(Z - Z.mean(axis=0)) for Z in (X, Y))

    def targets(cosines):
        return Y[np.argpartition(-cosines, 50)[:, :50]].mean(axis=1)

    anchors = np.concatenate([_anchors(X, Y, rng) for _ in range(30)], axis=1)
    relative = [unit(Z @ unit(own).T) for Z, own in zip((X, Y), anchors, strict=True)]
    W = orthogonal_procrustes(X, targets(relative[0] @ relative[1].T))[0]
    for _ in range(100):
        sample = rng.permutation(X)[:1000]
        W = (W + orthogonal_procrustes(sample, targets(sample @ W @ Y.T))[0]) / 2
    centres = kmeans2(X, 500, minit="points", rng=rng)[0]
    W = (W + orthogonal_procrustes(centres, kmeans2(Y, centres @ W, minit="matrix")[0])[0]) / 2
    return X @ W, Y


def _anchors(X, Y, rng):
    """The centres of 20 clusters of each set, paired by their inner products."""
    centres = [kmeans2(Z, 20, minit="++", rng=rng)[0] for Z in (X, Y)]
    grams = [(own := each - each.mean(axis=0)) @ own.T for each in centres]
    options = {"maximize": True, "rng": rng}
    tries = (quadratic_assignment(*grams, "2opt", options) for _ in range(30))
    return centres[0], centres[1][max(tries, key=lambda each: each.fun).col_ind]
