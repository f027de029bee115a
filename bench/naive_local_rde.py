"""Local RDE as the thesis states it: the whole localised kernel and all its eigenvectors, for every
test row. It is the peer of the benchmark and the reference of the tests."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

Floats = NDArray[np.float64]


def rate_for(pairs: Floats, distances: Floats, locality: float, tolerance: float) -> float:
    """The rate at which the localised kernel sums to `locality`, by Newton's method."""
    exponents = distances[:, None] + pairs + distances
    rate = 1 / float(exponents.max())
    while True:
        kernel = np.exp(-rate * exponents)
        total = kernel.sum()
        step = float(np.log(total / locality) * total / np.vdot(kernel, exponents))
        rate += step
        if abs(step) < tolerance * rate:
            return rate


def local_rde(
    train: Floats,
    labels: Floats,
    test: Floats,
    *,
    locality: float = 25,
    width: float | None = None,
    components: int = 2,
    tolerance: float = 1e-3,
) -> tuple[Floats, Floats]:
    """The mean and the variance, each with a column for every column of the labels."""
    y = labels.reshape(len(labels), -1)
    pairs = cdist(train, train, "sqeuclidean")
    means, variances = [], []
    for distances in cdist(test, train, "sqeuclidean"):
        rate = 0.5 / width**2 if width else rate_for(pairs, distances, locality, tolerance)
        weights = np.exp(-rate * distances)
        values, vectors = np.linalg.eigh(weights[:, None] * np.exp(-rate * pairs) * weights)
        values, vectors = values[-components:], vectors[:, -components:]
        centre = weights @ y / weights.sum()
        weighted = (y - centre) * weights[:, None]
        z = vectors.T @ weighted
        means.append(centre + (weights**2 @ vectors / values) @ z)
        variances.append(((weighted**2).sum(0) - (z**2).sum(0)) / (weights**2).sum())
    return np.array(means), np.maximum(variances, 0)
