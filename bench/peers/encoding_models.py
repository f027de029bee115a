"""himalaya's KernelRidgeCV on layerwise's kernel and penalties, with a penalty for each target.

usage: encoding_models.py LAYERS.npz TARGETS.npy TEST.npz TEST_TARGETS.npy SCORES.npy

Each layer's kernel is computed once, in float32, and searched with himalaya's five folds. Writes
the R² on the test set, as layers by targets. Prints the seconds of the kernels and fits alone.
"""

from __future__ import annotations

import importlib
import sys
import time

import numpy as np
from sklearn.metrics import r2_score
from sklearn.metrics.pairwise import euclidean_distances

PENALTIES = np.logspace(-2, 4, 13)


def main() -> None:
    layers, y, test, test_y = (np.load(name) for name in sys.argv[1:5])
    ridge = importlib.import_module("himalaya.kernel_ridge").KernelRidgeCV
    scores, seconds = [], 0.0
    for name, x in layers.items():
        start = time.perf_counter()
        distances = euclidean_distances(x, squared=True)
        width = np.median(distances[np.triu_indices(len(x), 1)])
        model = ridge(PENALTIES, kernel="precomputed", fit_intercept=True, warn=False)
        model.set_params(solver_params={"n_alphas_batch": 1}).fit(np.exp(-distances / width), y)
        seconds += time.perf_counter() - start
        predicted = model.predict(np.exp(-euclidean_distances(test[name], x, squared=True) / width))
        scores.append(r2_score(test_y, predicted, multioutput="raw_values"))
    np.save(sys.argv[5], scores)
    print(seconds)


if __name__ == "__main__":
    main()
