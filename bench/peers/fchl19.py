"""Kernel ridge regression on qmllib's FCHL19, one kernel matrix serving all properties.

usage: fchl19.py TRAIN.xyz TEST.xyz KEY,...

Each property takes the sigma, lambda and baseline with the least leave-one-out error. Prints JSON:
the test errors, the choices, and the seconds of the descriptors and kernels. Those leave out the
choice and the solve, which flatters qmllib.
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
LAMBDAS = np.logspace(-10, 2, 13)


def kernels(train: list[Any], test: list[Any], elements: list[int]) -> tuple[Any, Any]:
    """Training by training and test by training molecules, for each sigma."""
    describe = importlib.import_module("qmllib.representations").generate_fchl19
    module = importlib.import_module("qmllib.kernels")
    pad = max(map(len, train + test))
    x, new = (
        np.array([describe(m.numbers, m.positions, elements=elements, pad=pad) for m in part])
        for part in (train, test)
    )
    q, new_q = ([m.numbers for m in part] for part in (train, test))
    return (
        module.get_local_symmetric_kernels(x, q, SIGMAS),
        module.get_local_kernels(x, new, q, new_q, SIGMAS),
    )


def main(train_path: str, test_path: str, keys: str) -> None:
    train, test = (list(ase.io.iread(path)) for path in (train_path, test_path))
    elements = sorted({int(z) for m in train + test for z in m.numbers})
    start, start_cpu = time.perf_counter(), time.process_time()
    grams, crosses = kernels(train, test, elements)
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
