"""Local RDE against the naive NumPy form, and its time and memory on a large problem.

Arguments pick parts: naive, large. The naive form takes minutes for all 1000 test rows, and the
same time for each, so it is timed on some of them, within its process; layerwise is timed as a
whole process on all. An error is the largest in the mean or the standard deviation, as a share of
the labels' standard deviation.
"""

from __future__ import annotations

import gzip
import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from naive_local_rde import local_rde
from numpy.typing import NDArray
from timing import FASHION, PROGRAM, fastest, print_ratio, run_once

Floats = NDArray[np.float64]
NAIVE_ROWS = 25


def curve(rows: int, features: int) -> tuple[Floats, Floats]:
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, features))
    return x, np.sin(2 * x[:, 0]) + 0.3 * rng.normal(size=rows)


def clothes(rows: int) -> tuple[Floats, Floats]:
    """Pixels, and whether the image shows one of the first five classes."""

    def read(name: str, header: int, count: int) -> NDArray[np.uint8]:
        with gzip.open(FASHION / name) as file:
            return np.frombuffer(file.read(header + count), np.uint8, offset=header)

    images = read("train-images-idx3-ubyte.gz", 16, rows * 784).reshape(rows, 784)
    return images / 255, np.where(read("train-labels-idx1-ubyte.gz", 8, rows) < 5, 1.0, -1.0)


def command(folder: Path, x: Floats, y: Floats) -> list[object]:
    """The first half of the rows trains, and the second is the test."""
    half = len(x) // 2
    words: list[object] = [PROGRAM, "reliability", "--json"]
    for name, values in ("train", x[:half]), ("labels", y[:half]), ("test", x[half:]):
        np.save(folder / f"{name}.npy", values)
        words += [f"--{name}", folder / f"{name}.npy"]
    return words


def naive(folder: Path) -> None:
    print("1000 training and 1000 test rows, locality 25")
    cases = {"2 features": curve(2000, 2), "10 features": curve(2000, 10)}
    for name, (x, y) in {**cases, "784 pixels": clothes(2000)}.items():
        words = [*command(folder, x, y), "--method", "lrde", "--raw", "--unscaled"]
        ours, chosen = fastest([*words, "--locality", 25]), fastest(words, 1)
        start = time.perf_counter()
        local_rde(x[:1000], y[:1000], x[:0])
        middle = time.perf_counter()
        mean, variance = local_rde(x[:1000], y[:1000], x[1000 : 1000 + NAIVE_ROWS])
        once = middle - start
        theirs = once + (time.perf_counter() - middle - once) * 1000 / NAIVE_ROWS
        found = json.loads(ours.output)
        error = max(
            np.abs(found["mean"][:NAIVE_ROWS] - mean[:, 0]).max(),
            np.abs(np.sqrt(found["variance"][:NAIVE_ROWS]) - np.sqrt(variance[:, 0])).max(),
        )
        note = f"ours {ours.seconds:.2f} s ({chosen.seconds:.2f} s choosing the locality)"
        print_ratio(f"NumPy, {name}", theirs, ours.seconds, f"{note}, error {error / y.std():.0e}")


def large(folder: Path) -> None:
    print("20000 training and 20000 test rows, all defaults")
    # One at a time, since a child's peak memory starts from its parent's.
    for name in "2 features", "784 pixels":
        x, y = curve(40000, 2) if name == "2 features" else clothes(40000)
        run = run_once(command(folder, x, y))
        print(f"  {name:<38} {run.seconds:8.1f} s {run.megabytes:6.0f} MB", flush=True)


if __name__ == "__main__":
    parts = {"naive": naive, "large": large}
    with tempfile.TemporaryDirectory() as temporary:
        for part in sys.argv[1:] or parts:
            parts[part](Path(temporary))
