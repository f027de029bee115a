"""The kernel analysis as a careful user of NumPy and SciPy writes it. Prints each layer's e(d)."""

from __future__ import annotations

import argparse
import gzip
import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def load(path: str) -> dict[str, Array]:
    if path.endswith(".npz"):
        return dict(np.load(path))
    if path.endswith(".npy"):
        return {"array": np.load(path)}
    with gzip.open(path) as file:
        data = file.read()
    shape = np.frombuffer(data, ">u4", data[3], 4)
    return {"array": np.frombuffer(data, np.uint8, offset=4 + 4 * data[3]).reshape(shape)}


def squared_distances(x: Array) -> Array:
    x -= x.mean(axis=0)
    pairs: Array = x @ x.T  # NumPy sees the transpose, and computes one triangle
    norms = pairs.diagonal().copy()
    pairs *= -2
    pairs += norms
    pairs += norms[:, None]
    return pairs


def widths_of(pairs: Array, quantiles: list[float]) -> Array:
    n = len(pairs)
    if n <= 4096:
        return np.quantile(pairs[np.tri(n, k=-1, dtype=bool)], quantiles)
    i, j = np.random.default_rng(0).integers(n, size=(2, 10**6))
    return np.quantile(pairs[i, j][i != j], quantiles)


def leading_vectors(gram: Array, solver: str, rank: int, effort: list[float]) -> Array:
    vectors: Array
    if solver == "eigh":
        from scipy.linalg import eigh

        vectors = eigh(gram.T, driver="evd", overwrite_a=True, check_finite=False)[1][:, ::-1]
    elif solver == "eigsh":
        from scipy.sparse.linalg import eigsh

        vectors = eigsh(gram, rank, which="LA", tol=effort[0])[1][:, ::-1]
    else:
        from sklearn.utils.extmath import randomized_svd

        passes, extra = map(int, effort)
        vectors = randomized_svd(
            gram,
            rank,
            n_iter=passes,
            n_oversamples=extra,
            power_iteration_normalizer="LU",
            random_state=0,
        )[0]
    return vectors


def main() -> None:
    parser = argparse.ArgumentParser()
    for name in "layers", "labels", "solver", "dtype":
        parser.add_argument(name)
    parser.add_argument("--quantiles", type=float, nargs="+", default=[0.1, 0.5, 0.9])
    parser.add_argument("--rank", type=int)
    parser.add_argument("--effort", type=float, nargs="+")
    given = parser.parse_args()

    (labels,) = load(given.labels).values()
    y = (labels[:, None] == np.unique(labels)).astype(given.dtype)
    y -= y.mean(axis=0)
    y /= np.linalg.norm(y)
    result = []
    for x in load(given.layers).values():
        pairs = squared_distances(x.reshape(len(x), -1).astype(given.dtype))
        gram = np.empty_like(pairs) if len(given.quantiles) > 1 else pairs
        curves = []
        for width in widths_of(pairs, given.quantiles):
            np.exp(np.multiply(pairs, -1 / float(width), out=gram), out=gram)
            vectors = leading_vectors(gram, given.solver, given.rank, given.effort)
            curves.append(1 - np.cumsum(((vectors.T @ y) ** 2).sum(axis=1), dtype=float))
        result.append([1, *np.min(curves, axis=0)])
    print(json.dumps(result))


if __name__ == "__main__":
    main()
