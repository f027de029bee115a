"""`molecules predict --error-bars` on molecules that the model has not seen."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from program import run, run_json


def frames(path):
    with gzip.open(path, "rt") as file:
        return [count + "".join(next(file) for _ in range(int(count) + 1)) for count in file]


@pytest.mark.parametrize(
    "how", [["--descriptor", "bag-of-bonds", "--model", "laplacian"], ["--descriptor", "many-body"]]
)
def test_the_bars_cover_and_rank_the_errors(shared, rng, how):
    drawn = rng.permutation(frames(shared / "data/qm7.xyz.gz"))[:500]
    # The test molecules must fit the model, so it gets those with the rare element and the largest.
    ordered = sorted(drawn, key=lambda frame: "\nS " not in frame and int(frame[:2]) < 21)
    Path("train.xyz").write_text("".join(ordered[:300]))
    Path("test.xyz").write_text("".join(ordered[300:]))
    truth = [float(frame.split("energy=")[1].split()[0]) for frame in ordered[300:]]
    run("molecules", "train", "train.xyz", "--target", "energy", *how, "--out", "model")
    found = run_json("molecules", "predict", "model", "test.xyz", "--error-bars")
    errors = np.abs(np.ravel(found["predictions"]) - truth)
    bars = np.ravel(found["error_bars"])
    surer, others = np.split(errors[bars.argsort()], 2)
    assert np.mean(errors < 2 * bars) > 0.85
    assert np.median(bars) < 5 * np.median(errors)
    assert surer.mean() < others.mean()
