"""Choosing a layer of a pretrained model: layerwise against a logistic probe on every layer.

    python bench/bench_pretrained.py [MODEL...] [--rows N] [--split SEED]

Both choose on one half of the rows. Each choice is then scored by the same probe, fitted on that
half, on the other. The first run installs PyTorch and computes the layers, which takes about ten
minutes of one core; they are kept in the build folder.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from timing import BUILD, PEERS, ROOT

sys.path += [str(ROOT / "python"), str(PEERS)]
lw, peer = import_module("layerwise"), import_module("layer_search")

MODELS = ["resnet18", "dinov2", "distilbert", "distilgpt2"]
FOLDER = BUILD / "pretrained"
QUICK = {"quantiles": 0.5, "rank": 128, "standardize": True}
SETTINGS: dict[str, dict[str, Any]] = {
    "defaults": {},
    "defaults, refine": {"refine": True},
    "quick": QUICK,
    "quick, refine": {**QUICK, "refine": True},
}


def stored_layers(model: str, rows: int) -> Path:
    path, environment = FOLDER / f"{model}-{rows}.npz", FOLDER / "environment"
    if path.exists():
        return path
    if not (environment / "ready").exists():
        setup = ROOT / "tools" / "torch-environment.sh"
        subprocess.run([setup, environment, "timm", "transformers"], check=True)
        (environment / "ready").touch()
    script = ROOT / "bench" / "pretrained_layers.py"
    subprocess.run([environment / "bin" / "python", script, model, str(rows), path], check=True)
    return path


def timed(job: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return job(), time.perf_counter() - start


def measure(model: str, rows: int, split: int) -> None:
    layers = dict(np.load(stored_layers(model, rows)))
    labels = layers.pop("labels")
    seen, held_out = np.array_split(np.random.default_rng(split).permutation(len(labels)), 2)
    given = {name: values[seen] for name, values in layers.items()}, labels[seen]

    probes, theirs = timed(lambda: peer.search(*given))
    choices = {"scikit-learn": (max(probes, key=lambda name: probes[name][0]), theirs)}
    for who, options in SETTINGS.items():
        result, seconds = timed(partial(lw.analyze, *given, **options))
        choices[who] = result.best, seconds

    print(f"{model}: {len(layers)} layers, {len(seen)} rows to choose and {len(held_out)} to score")
    for who, (name, seconds) in choices.items():
        probe = peer.probe(probes[name][1]).fit(layers[name][seen], labels[seen])
        accuracy = probe.score(layers[name][held_out], labels[held_out])
        figures = f"{accuracy:6.2%} {seconds:7.2f} s {theirs / seconds:5.1f}x"
        print(f"  {who:<18} {name:<20} {figures}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("models", nargs="*", default=MODELS)
    parser.add_argument("--rows", type=int, default=4000)
    parser.add_argument("--split", type=int, default=0)
    given = parser.parse_args()
    peer.start_workers()
    for model in given.models:
        measure(model, given.rows, given.split)


if __name__ == "__main__":
    main()
