"""Training steps a second, against PyTorch: bench_networks.py [small|molecule|cnn|sgd|adam]...

The two sides take turns, on one thread and on all, and the best of each is compared. Our figure is
that of the whole training loop, which also reads and scales the batches. The data is dense.
PyTorch runs in the Python that TORCH_PYTHON names, or else in this one.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import PEERS, PROGRAM, run_once

TORCH = os.environ.get("TORCH_PYTHON", sys.executable)
CORES = len(os.sched_getaffinity(0))
ROWS, ROUNDS = 5000, 2
METHODS = ["sgd", "adam"]

# The shape, the batch, and the steps that PyTorch is timed for.
NETWORKS = {
    "small": ("784-100-50-25-10", 25, 1000),
    "molecule": ("1800-400-100-1", 25, 300),
    "cnn": ("cnn", 25, 150),
}


def write_data(shape: str, folder: Path) -> tuple[Path, Path]:
    rng = np.random.default_rng(0)
    width = 784 if shape == "cnn" else int(shape.split("-")[0])
    targets = rng.standard_normal((ROWS, 1), np.float32)
    np.save(folder / "x.npy", rng.random((ROWS, width), np.float32))
    np.save(folder / "y.npy", targets if shape.endswith("-1") else rng.integers(10, size=ROWS))
    return folder / "x.npy", folder / "y.npy"


def ours(x: Path, y: Path, shape: str, method: str, batch: int, steps: int, threads: int) -> float:
    hidden = ",".join(shape.split("-")[1:-1])
    network = ["cnn", "--dropout", 0] if shape == "cnn" else ["mlp", "--hidden", hidden]
    command = [PROGRAM, "train", *network, "--inputs", x, "--labels", y, "--out", x.with_name("m")]
    command += ["--optimizer", method, "--rate", 1e-3, "--batch", batch, "--threads", threads]
    command += ["--steps", 3 * steps, "--log-every", 3 * steps, "--json"]
    return max(float(json.loads(run_once(command).output)["steps_per_second"]) for _ in range(2))


def theirs(*words: object) -> float:
    return float(run_once([TORCH, PEERS / "networks.py", *words]).output)


def main() -> None:
    has_torch = subprocess.run([TORCH, "-c", "import torch"], capture_output=True).returncode == 0
    if not has_torch:
        print("PyTorch is not installed, so only our own figures follow; set TORCH_PYTHON")
    methods = [word for word in sys.argv[1:] if word in METHODS] or METHODS
    for name in [word for word in sys.argv[1:] if word not in METHODS] or NETWORKS:
        shape, batch, steps = NETWORKS[name]
        print(f"{shape}, batch {batch}: steps a second", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            x, y = write_data(shape, Path(folder))
            for method in methods:
                own = peer = 0.0
                for threads in ROUNDS * sorted({1, CORES}):
                    task = x, y, shape, method, batch, steps, threads
                    own = max(own, ours(*task))
                    peer = max(peer, theirs(*task)) if has_torch else 0
                ratio = f"  PyTorch {peer:5.0f}  {own / peer:.1f}x" if peer else ""
                print(f"  {method:<5} layerwise {own:5.0f}{ratio}", flush=True)


if __name__ == "__main__":
    main()
