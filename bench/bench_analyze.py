"""`layerwise analyze` against SciPy and scikit-learn, whole process against whole process.

Arguments pick parts: spectrum, leading, rate. Errors are the largest in e(d), against float64.
"""

from __future__ import annotations

import json
import sys

import numpy as np
from timing import BUILD, DATA, FASHION, PROGRAM, Run, fastest, peer, print_ratio, run_once

PLAIN = ["--unscaled", "--json"]  # the peers take the features as they are


def error(run: Run, exact: Run) -> float:
    def curves(output: str) -> list[list[float]]:
        result = json.loads(output)
        return result if isinstance(result, list) else [x["curve"] for x in result["layers"]]

    return float(np.abs(np.subtract(curves(run.output), curves(exact.output))).max())


def describe(run: Run, exact: Run) -> str:
    return f"error {error(run, exact):.0e}, {run.megabytes:.0f} MB"


def spectrum() -> None:
    if DATA is None:
        print("The six LeNet layers: skipped, since LAYERWISE_DATA is not set")
        return
    print("Six LeNet layers, 2000 samples, three widths, the whole spectrum")
    layers, labels = DATA / "reference/lenet-mnist.npz", DATA / "reference/labels.npy"
    ours = fastest([PROGRAM, "analyze", layers, "--labels", labels, "--rank", "all", *PLAIN])
    theirs = {
        t: fastest(peer("kernel_analysis.py", layers, labels, "eigh", t), 2)
        for t in ("float64", "float32")
    }
    print_ratio("layerwise", ours.seconds, ours.seconds, describe(ours, theirs["float64"]))
    for dtype, run in theirs.items():
        print_ratio(
            f"SciPy eigh, {dtype}", run.seconds, ours.seconds, describe(run, theirs["float64"])
        )


def leading() -> None:
    print("10000 Fashion-MNIST images, one width, rank 100")
    images, labels = FASHION / "t10k-images-idx3-ubyte.gz", FASHION / "t10k-labels-idx1-ubyte.gz"
    size = ["--quantiles", "0.5", "--rank", "100"]
    command = [PROGRAM, "analyze", images, "--labels", labels, "--samples", "all", *size, *PLAIN]
    ours, exact = fastest(command, 5), run_once([*command, "--precision", "double"])
    print_ratio("layerwise", ours.seconds, ours.seconds, describe(ours, exact))

    def script(solver: str, *effort: float) -> list[object]:
        return peer(
            "kernel_analysis.py", images, labels, solver, "float32", *size, "--effort", *effort
        )

    run = fastest(script("eigsh", 1e-2), 2)
    print_ratio("SciPy eigsh, tol 0.01", run.seconds, ours.seconds, describe(run, exact))
    # In order of cost, up to the first that is as accurate as we are.
    for passes, extra in (1, 28), (2, 28), (2, 92), (3, 92), (4, 92):
        run = fastest(script("randomized", passes, extra), 2)
        print_ratio(
            f"randomized_svd, n_iter {passes}, {extra} extra",
            run.seconds,
            ours.seconds,
            describe(run, exact),
        )
        if error(run, exact) <= max(error(ours, exact), 1e-4):
            break


def rate() -> None:
    print("The band reduction of 2000 rows, on one core")
    print(run_once([BUILD / "programs/reduction_rate"]).output, end="")


if __name__ == "__main__":
    for part in spectrum, leading, rate:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
