"""How often the analysis finds signal where there is none, and its score on a real recording."""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np
from timing import DATA, ROOT

sys.path.append(str(ROOT / "python"))
lw = import_module("layerwise")

RUNS = 100

# Draws layers and labels that have nothing to do with each other.
Null = Callable[[np.random.Generator], tuple[Any, Any]]


def count_signal(title: str, draw: Null, groups: Any = None) -> None:
    draws = (draw(np.random.default_rng(seed)) for seed in range(RUNS))
    found = sum(lw.analyze(*d, groups=groups, score_only=True).best is not None for d in draws)
    print(f"  {title:<52} signal in {found} of {RUNS}", flush=True)


def noise_layers(rng: np.random.Generator) -> tuple[Any, Any]:
    return list(rng.normal(size=(60, 200, 30))), rng.integers(4, size=200)


def repeated_stimuli(blur: float) -> Null:
    def draw(rng: np.random.Generator) -> tuple[Any, Any]:
        stimulus = rng.permutation(1000) // 10
        trials = rng.normal(size=(100, 60))[stimulus] + blur * rng.normal(size=(1000, 60))
        return trials, rng.integers(4, size=100)[stimulus]

    return draw


def haxby(recording: Any) -> None:
    bold, runs, labels = recording["bold"].astype(float), recording["run"], recording["label"]
    for run in np.unique(runs):
        volumes = bold[runs == run]
        bold[runs == run] = (volumes - volumes.mean(axis=0)) / volumes.std(axis=0)
    shown = labels != "rest"
    bold, runs, labels = bold[shown], runs[shown], labels[shown]
    blocks = np.cumsum(np.r_[0, (labels[1:] != labels[:-1]) | (runs[1:] != runs[:-1])])
    for title, groups in ("no flag", None), ("runs as groups", runs):
        score = lw.analyze(bold, labels, groups=groups, score_only=True)[0].score
        print(f"  {'Haxby, z-scored by run, ' + title:<52} accuracy {score:.3f}")
        count_signal(
            "the same with random labels for the blocks",
            lambda rng: (bold, rng.integers(8, size=blocks[-1] + 1)[blocks]),
            groups,
        )


def main() -> None:
    count_signal("60 layers of noise", noise_layers)
    count_signal("100 stimuli 10 times each, exactly", repeated_stimuli(0))
    count_signal("the same with noise of 0.3 deviations", repeated_stimuli(0.3))
    if DATA is None:
        print("The Haxby recording is skipped: it needs LAYERWISE_DATA")
    else:
        haxby(np.load(DATA / "data" / "haxby-slice.npz"))


if __name__ == "__main__":
    main()
