"""LogME (You, Liu, Wang and Long 2021): the log evidence of a Bayesian linear model of the labels.

Tuned for speed: one eigendecomposition of F'F, and all label columns iterated together in its axes.
float32 nearly halves the time, but moves the third decimal on layers with massive units.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.linalg import eigh


def logme(values: Any, labels: Any, precision: Any = np.float32) -> float:
    """Evidence for a row, averaged over the classes' indicators. Floats are a numeric target."""
    columns = labels[:, None] if labels.dtype.kind == "f" else labels[:, None] == np.unique(labels)
    features, targets = values.astype(precision, copy=False), columns.astype(precision, copy=False)
    rows = len(features)
    spectrum, axes = eigh(features.T @ features, driver="evd", check_finite=False)
    spectrum = np.maximum(spectrum, 0)[:, None]
    products = (axes.T @ (features.T @ targets)).astype(np.float64) ** 2
    total = np.sum(targets**2, axis=0)

    ratio = np.ones(len(total))  # alpha / beta: the precision of the weights over that of the noise
    for _ in range(100):
        shrink = 1 / (spectrum + ratio)
        gamma = np.sum(spectrum * shrink, axis=0)
        size = np.sum(products * shrink**2, axis=0)
        misfit = np.maximum(total - np.sum(products * shrink, axis=0) - ratio * size, 1e-12)
        alpha, beta = gamma / (size + 1e-30), (rows - gamma) / misfit
        previous, ratio = ratio, alpha / beta
        if np.allclose(ratio, previous, rtol=1e-3, atol=0):
            break
    volume = np.sum(np.log1p(spectrum / ratio), axis=0)
    evidence = rows * np.log(beta / (2 * np.pi)) - beta * misfit - alpha * size - volume
    return float(evidence.mean() / (2 * rows))
