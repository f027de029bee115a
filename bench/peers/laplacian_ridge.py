"""Laplacian kernels and kernel ridge as chemists run them today. Prints seconds, and a check.

usage: laplacian_ridge.py cdist|pdist|qmllib|sklearn FILE WIDTH [LAMBDA]
"""

from __future__ import annotations

import importlib
import sys
import time
from typing import Any

import numpy as np
from scipy.spatial import distance
from sklearn.kernel_ridge import KernelRidge


def kernel_matrix(name: str, rows: Any, width: float) -> Any:
    if name == "qmllib":
        return importlib.import_module("qmllib.kernels").laplacian_kernel_symmetric(rows, width)
    if name == "cdist":
        kernel = distance.cdist(rows, rows, "cityblock")
        return np.exp(np.multiply(kernel, -1 / width, out=kernel), out=kernel)
    kernel = distance.squareform(np.exp(distance.pdist(rows, "cityblock") / -width))
    np.fill_diagonal(kernel, 1)
    return kernel


def cross_validate(data: Any, width: float, penalty: float) -> float:
    rows, energies, folds = data["rows"], data["energy"], data["fold"]
    errors = np.empty(len(rows))
    for fold in np.unique(folds):
        held, mean = folds == fold, energies[folds != fold].mean()
        model = KernelRidge(alpha=penalty, kernel="laplacian", gamma=1 / width)
        model.fit(rows[~held], energies[~held] - mean)
        errors[held] = model.predict(rows[held]) + mean - energies[held]
    return float(np.abs(errors).mean())


def main(name: str, path: str, width: str, penalty: str = "0") -> None:
    data, times = np.load(path), []
    for _ in range(2 if name == "qmllib" else 1):  # its first call also imports it
        start = time.perf_counter()
        if name == "sklearn":
            check = cross_validate(data, float(width), float(penalty))
        else:
            check = kernel_matrix(name, data, float(width))[0, -1]
        times.append(time.perf_counter() - start)
    print(min(times), check)


if __name__ == "__main__":
    main(*sys.argv[1:])
