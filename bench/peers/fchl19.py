"""Kernel ridge regression on qmllib's FCHL19, one kernel matrix serving all properties.

usage: fchl19.py qmllib|numpy TRAIN.xyz TEST.xyz KEY,...

The descriptor is always qmllib's. The kernel is its own too, or the same sums as matrix products in
NumPy, which is much faster. Each property takes the sigma, lambda and baseline with the least
leave-one-out error. Prints JSON: the test errors, the choices, and the seconds of the descriptors
and kernels. Those leave out the choice and the solve, which flatters the peer.
"""

from __future__ import annotations

import importlib
import json
import sys
import time
from typing import Any

import ase.io
import numpy as np

SIGMAS = [2.0, 4.0, 8.0, 16.0]
LAMBDAS = np.logspace(-10, 2, 25)
BLOCK = 32  # molecules


def local_kernels(x: Any, q: list[Any], new: Any, new_q: list[Any]) -> Any:
    """As qmllib's get_local_kernels. If `new` is `x`, only the lower triangle is computed."""
    sums = np.zeros((len(SIGMAS), len(new), len(x)))
    for element in np.unique(np.concatenate(q)):
        owners, atoms = np.nonzero([np.pad(z, (0, x.shape[1] - len(z))) == element for z in q])
        known, (columns, starts) = x[owners, atoms], np.unique(owners, return_index=True)
        norms = np.einsum("ij,ij->i", known, known)
        for top in range(0, len(new), BLOCK):
            chosen = [
                (i, a)
                for i in range(top, min(top + BLOCK, len(new)))
                for a in np.flatnonzero(new_q[i] == element)
            ]
            if not chosen:
                continue
            molecules, places = np.array(chosen).T
            asked, rows = new[molecules, places], np.unique(molecules)
            end = np.searchsorted(owners, top + BLOCK) if new is x else len(owners)
            values = asked @ known[:end].T
            values -= norms[:end] / 2
            values -= np.einsum("ij,ij->i", asked, asked)[:, None] / 2
            np.exp(values / SIGMAS[-1] ** 2, out=values)
            members, within = (molecules == rows[:, None]).astype(float), starts < end
            for kernel in sums[::-1]:
                kernel[np.ix_(rows, columns[within])] += np.add.reduceat(
                    members @ values, starts[within], axis=1
                )
                values *= values  # twice, for half the sigma
                values *= values
    return np.tril(sums) + np.tril(sums, -1).transpose(0, 2, 1) if new is x else sums


def kernels(how: str, train: list[Any], test: list[Any], elements: list[int]) -> tuple[Any, Any]:
    """Training by training and test by training molecules, for each sigma."""
    describe = importlib.import_module("qmllib.representations").generate_fchl19
    module = importlib.import_module("qmllib.kernels")
    pad = max(map(len, train + test))
    x, new = (
        np.array([describe(m.numbers, m.positions, elements=elements, pad=pad) for m in part])
        for part in (train, test)
    )
    q, new_q = ([m.numbers for m in part] for part in (train, test))
    if how == "numpy":
        few = x[:10], new[:10], q[:10], new_q[:10]
        crosses = local_kernels(x, q, new, new_q)
        np.testing.assert_allclose(crosses[:, :10, :10], module.get_local_kernels(*few, SIGMAS))
        return local_kernels(x, q, x, q), crosses
    return (
        module.get_local_symmetric_kernels(x, q, SIGMAS),
        module.get_local_kernels(x, new, q, new_q, SIGMAS),
    )


def main(how: str, train_path: str, test_path: str, keys: str) -> None:
    train, test = (list(ase.io.iread(path)) for path in (train_path, test_path))
    elements = sorted({int(z) for m in train + test for z in m.numbers})
    start, start_cpu = time.perf_counter(), time.process_time()
    grams, crosses = kernels(how, train, test, elements)
    seconds, cpu = time.perf_counter() - start, time.process_time() - start_cpu

    both, n = train + test, len(train)
    counts = np.array([[1] + [np.sum(m.numbers == z) for z in elements] for m in both], float)
    best: dict[str, dict[str, float]] = {}
    for sigma, gram, cross in zip(SIGMAS, grams, crosses, strict=True):
        values, vectors = np.linalg.eigh(gram)
        inverses = 1 / (values.clip(0)[:, None] + LAMBDAS)
        diagonals = vectors**2 @ inverses
        for key in keys.split(","):
            # ASE files some keys, such as the dipole, as a calculator's results.
            y = np.array([m.info[key] if key in m.info else m.calc.results[key] for m in both])
            for columns in counts[:, :1], counts:
                left = y - columns @ np.linalg.lstsq(columns[:n], y[:n], rcond=None)[0]
                weights = vectors @ (inverses * (vectors.T @ left[:n])[:, None])
                held_out = np.abs(weights / diagonals).mean(axis=0)
                at = held_out.argmin()
                if key not in best or held_out[at] < best[key]["held_out"]:
                    best[key] = {
                        "held_out": held_out[at],
                        "mae": np.abs(left[n:] - cross @ weights[:, at]).mean(),
                        "sigma": sigma,
                        "lambda": LAMBDAS[at],
                    }
    print(json.dumps({"seconds": seconds, "cpu_seconds": cpu, "targets": best}))


if __name__ == "__main__":
    main(*sys.argv[1:])
