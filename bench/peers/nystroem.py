"""e(d) by scikit-learn's Nystroem and an SVD. Arguments: images, labels, rank, landmarks."""

from __future__ import annotations

import json
import sys

import numpy as np
from kernel_analysis import load, squared_distances, widths_of
from scipy.linalg import eigh
from sklearn.kernel_approximation import Nystroem

((x,), (labels,)) = (load(path).values() for path in sys.argv[1:3])
rank, landmarks = map(int, sys.argv[3:5])
x = x.reshape(len(x), -1).astype(np.float32)
x -= x.mean(axis=0)
y = (labels[:, None] == np.unique(labels)).astype(np.float32)
y -= y.mean(axis=0)
y /= np.linalg.norm(y)

some = x[np.random.default_rng(0).choice(len(x), 2000, replace=False)]
(width,) = widths_of(squared_distances(some), [0.5])
features = Nystroem(gamma=1 / width, n_components=landmarks, random_state=0).fit_transform(x)
# The SVD of a tall matrix is fastest through its small Gram matrix.
values, vectors = eigh(features.T @ features, subset_by_index=[landmarks - rank, landmarks - 1])
projections = (vectors.T @ (features.T @ y) / np.sqrt(values)[:, None])[::-1]
print(json.dumps([[1, *(1 - np.cumsum((projections**2).sum(axis=1), dtype=float))]]))
