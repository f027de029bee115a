"""The kernel analysis as docs/method.md states it: slow, plain, and in float64."""

from types import SimpleNamespace

import numpy as np
from scipy.spatial.distance import pdist, squareform


def label_matrix(labels):
    labels = np.asarray(labels)
    if labels.dtype.kind == "f":
        y = labels.reshape(len(labels), -1).astype(float)
        y = y / y.std(axis=0)
    else:
        y = (labels[:, None] == np.unique(labels)).astype(float)
    y = y - y.mean(axis=0)
    return y / np.linalg.norm(y)


def gram(x, quantile):
    distances = pdist(x.reshape(len(x), -1).astype(float), "sqeuclidean")
    width = np.quantile(distances, quantile) or np.quantile(distances[distances > 0], quantile)
    return np.exp(-squareform(distances) / width)


def curve_of(kernel, y):
    """e(0) ... e(n), and how many components have an eigenvalue above 1e-5 of the largest."""
    values, vectors = np.linalg.eigh(kernel)
    values, vectors = values[::-1], vectors[:, ::-1]
    strengths = ((vectors.T @ y) ** 2).sum(axis=1)
    values = np.where(values > len(y) * np.finfo(float).eps * values[0], values, 0)
    steps = np.flatnonzero(-np.diff(values) > 1e-11 * values[:-1]) + 1
    shared = [np.full(len(tie), tie.mean()) for tie in np.split(strengths, steps)]
    curve = np.maximum(1 - np.cumsum(np.concatenate([[0], *shared])), 0)
    return curve, int((values > 1e-5 * values[0]).sum())


def analyze(x, labels, quantiles=(0.1, 0.5, 0.9), rank=None):
    n = len(x)
    rank = rank or min(n // 2, 512)
    curves, resolved = zip(*(curve_of(gram(x, q), label_matrix(labels)) for q in quantiles))
    curves = np.array(curves)[:, : rank + 1]
    d = np.arange(1, min(rank, n // 2) + 1)
    e = curves[:, d]
    strong, weak = (1 - e) / d, np.maximum(e, 1e-12) / (n - d)
    with np.errstate(all="ignore"):
        loss = np.where(strong > weak, d / n * np.log(strong) + (1 - d / n) * np.log(weak), np.inf)
    width, at = np.unravel_index(loss.argmin(), loss.shape)
    noise = e[width, at] / (1 - d[at] / n)
    explained = 1 - e.min(axis=0) / (1 - d / n)
    return SimpleNamespace(
        curve=curves.min(axis=0),
        resolved=min(*resolved, rank),
        loss=loss.min(),
        dimension=d[at],
        noise=noise,
        components=d[np.argmax(explained >= 0.9 * (1 - noise))],
        estimated_error=(e / (1 - d / n) ** 2).min(),
    )


def blobs(rng, n=300, features=20, classes=4, spread=2.0):
    """Overlapping Gaussian classes."""
    labels = np.arange(n) % classes
    x = rng.normal(size=(classes, features))[labels] + spread * rng.normal(size=(n, features))
    return x.astype(np.float32), labels


def capped(x):
    x = x.reshape(len(x), -1).astype(float)
    deviations = x.std(axis=0)
    return (x - x.mean(axis=0)) / np.maximum(deviations, np.median(deviations[deviations > 0]))


def held_out(x, y, groups=None):
    """Kernel ridge regression as the score has it, refitted without each group."""
    kernel, predicted = gram(capped(x), 0.5) + 1, np.empty(y.shape)
    groups = np.arange(len(x)) if groups is None else groups
    for group in np.unique(groups):
        out, kept = groups == group, groups != group
        weights = np.linalg.solve(
            kernel[np.ix_(kept, kept)] + 0.1 * np.eye(kept.sum()), (y - y.mean(axis=0))[kept]
        )
        predicted[out] = kernel[np.ix_(out, kept)] @ weights + y.mean(axis=0)
    return predicted
