"""Molecules: the Laplacian kernel, five-fold runs, and the network, all on QM7.

usage: bench_molecules.py [kernel|cv|predict|default|network]...
"""

from __future__ import annotations

import json
import math
import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import BUILD, DATA, PROGRAM, peer, print_ratio, run_once

RATES = BUILD / "programs" / "molecule_rates"
WIDTH, PENALTY, KERNEL_ROWS = 4000, 1e-9, 4000
THESIS_SECONDS, EPOCHS = 0.1, 40


def figures(command: list[object]) -> list[float]:
    return [float(word) for word in run_once(command).output.split()]


def describe(qm7: Path, folder: Path) -> Path:
    """The triangles of the sorted Coulomb matrices, with the energies and the folds."""
    path = folder / "qm7.npz"
    words = ["--descriptor", "sorted-coulomb", "--target", "energy,fold", "--out", path]
    run_once([PROGRAM, "molecules", "featurize", qm7, *words])
    data = dict(np.load(path))
    matrices = data.pop("sorted-coulomb")
    rows, columns = np.tril_indices(matrices.shape[1])
    np.savez(path, rows=np.ascontiguousarray(matrices[:, rows, columns]), **data)
    return path


def kernel(qm7: Path, folder: Path) -> None:
    rows = folder / "rows.npy"
    np.save(rows, np.load(describe(qm7, folder))["rows"][:KERNEL_ROWS])
    ours, entry = figures([RATES, "kernel", rows, WIDTH])
    print(f"Laplacian kernel matrix of {KERNEL_ROWS} molecules, float64: {ours:.3f} s")
    for name in ("cdist", "pdist", "qmllib"):
        theirs, check = figures(peer("laplacian_ridge.py", name, rows, WIDTH))
        assert math.isclose(check, entry, rel_tol=1e-9), f"{name} has another kernel"
        print_ratio(name, theirs, ours)


def cv(qm7: Path, folder: Path) -> None:
    words = ["--target", "energy", "--folds", "fold", "--descriptor", "sorted-coulomb"]
    given = [
        "--model",
        "laplacian",
        "--width",
        WIDTH,
        "--lambda",
        PENALTY,
        "--uncalibrated",
        "--json",
    ]
    ours = run_once([PROGRAM, "molecules", "cv", qm7, *words, *given])
    error = json.loads(ours.output)["mae"]
    print(f"Five folds, from the XYZ file: {ours.seconds:.2f} s, MAE {error:.3f}")
    data = describe(qm7, folder)
    theirs, check = figures(peer("laplacian_ridge.py", "sklearn", data, WIDTH, PENALTY))
    print_ratio("KernelRidge, from the descriptors", theirs, ours.seconds, f"MAE {check:.3f}")


def predict(qm7: Path, folder: Path) -> None:
    model = folder / "network.model"
    words = ["--target", "energy", "--model", "network", "--steps", 10, "--out", model]
    run_once([PROGRAM, "molecules", "train", qm7, *words])
    [alone] = figures([RATES, "predict", model, qm7])
    whole = run_once([PROGRAM, "molecules", "predict", model, qm7, "--json"])
    each = whole.seconds / json.loads(whole.output)["molecules"]
    print("The network's prediction, from 10 random matrices")
    for name, seconds in ("one molecule a call", alone), ("the whole file, a molecule", each):
        print(
            f"  {name:<38} {1000 * seconds:8.3f} ms {seconds / THESIS_SECONDS:.2%} of the thesis's"
        )


def default(qm7: Path, folder: Path) -> None:
    words = ["--target", "energy", "--folds", "fold", "--json"]
    ours = run_once([PROGRAM, "molecules", "cv", qm7, *words])
    result = json.loads(ours.output)
    print(f"Five folds of the default model: {ours.seconds:.0f} s, {ours.megabytes:.0f} MB")
    print(f"  MAE {result['mae']:.3f} ± {result['mae_sd']:.3f}, RMSE {result['rmse']:.3f}")
    print(f"  coverage {result['coverage']:.1%}")


def network(qm7: Path, folder: Path) -> None:
    words = ["--target", "energy", "--folds", "fold", "--only-folds", 0, "--model", "network"]
    ours = run_once([PROGRAM, "molecules", "cv", qm7, *words, "--epochs", EPOCHS, "--json"])
    [fold] = json.loads(ours.output)["folds"]
    seconds = fold["history"][-1]["seconds"]
    print(f"{EPOCHS} of the network's 300 epochs: {seconds:.1f} s, MAE {fold['mae']:.2f}")


def main(names: list[str]) -> None:
    if DATA is None:
        print("bench_molecules.py needs QM7: set LAYERWISE_DATA")
        return
    with tempfile.TemporaryDirectory() as folder:
        for part in (kernel, cv, predict, default, network):
            if part.__name__ in names or not names:
                part(DATA / "data" / "qm7.xyz.gz", Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
