"""PCD updates a second, at batch 25 on binary images, against hand-written float32 peers.

Each figure is the best of five runs. The sides take turns, so that a slow spell hits both.
usage: bench_boltzmann.py [rbm|dbm]... [THREADS]... [numpy|torch|sklearn]...
The PyTorch peers run in the Python that TORCH_PYTHON names, or else in this one.
"""

from __future__ import annotations

import gzip
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import DATA, FASHION, PROGRAM, peer, run_once

OUR_STEPS, PEER_STEPS, RUNS = 3000, 300, 5
TORCH = os.environ.get("TORCH_PYTHON", sys.executable)
MODELS = {"rbm": ("500", ["numpy", "torch", "sklearn"]), "dbm": ("400,100", ["torch-dbm"])}


def save_images(path: Path) -> str:
    folder = DATA / "data" / "mnist" if DATA else FASHION
    with gzip.open(folder / "train-images-idx3-ubyte.gz") as file:
        pixels = np.frombuffer(file.read(), np.uint8, offset=16).reshape(-1, 784)
    np.save(path, (pixels > 127).astype(np.uint8))
    return folder.name


def ours(kind: str, images: Path, threads: int) -> float:
    words = ["--hidden", MODELS[kind][0], "--batch", 25, "--rate", 0.01, "--schedule", "constant"]
    words += ["--steps", OUR_STEPS, "--threads", threads, "--out", images.with_suffix(".model")]
    output = run_once([PROGRAM, "train", kind, "--inputs", images, *words, "--json"]).output
    return float(json.loads(output)["steps_per_second"])


def theirs(name: str, images: Path, threads: int) -> float:
    command = peer("boltzmann.py", name, images, threads, PEER_STEPS)
    if name.startswith("torch"):
        command[0] = TORCH
    return float(run_once(command).output)


def compare(kind: str, images: Path, threads: int, has_torch: bool) -> None:
    peers = [name for name in MODELS[kind][1] if name in sys.argv[1:]] or MODELS[kind][1]
    others = [name for name in peers if has_torch or not name.startswith("torch")]
    runs = [
        [ours(kind, images, threads), *(theirs(name, images, threads) for name in others)]
        for _ in range(RUNS)
    ]
    rates = np.max(runs, axis=0)
    for name, rate in zip(["layerwise", *others], rates, strict=True):
        print(f"  {name:<10} {rate:6.0f}/s {rates[0] / rate:5.1f}x", flush=True)


def main(words: list[str]) -> None:
    has_torch = subprocess.run([TORCH, "-c", "import torch"], capture_output=True).returncode == 0
    if not has_torch:
        print("PyTorch is not installed, so its peers are skipped")
    counts = [int(word) for word in words if word.isdigit()] or sorted({1, os.cpu_count() or 1})
    with tempfile.TemporaryDirectory() as folder:
        images = Path(folder) / "images.npy"
        name = save_images(images)
        for kind in [word for word in words if word in MODELS] or MODELS:
            for threads in counts:
                for variable in ("OMP", "OPENBLAS", "MKL"):
                    os.environ[f"{variable}_NUM_THREADS"] = str(threads)
                print(f"{kind} 784,{MODELS[kind][0]} on {name}, {threads} threads")
                compare(kind, images, threads, has_torch)


if __name__ == "__main__":
    main(sys.argv[1:])
