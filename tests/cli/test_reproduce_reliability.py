"""The figures of appendix C."""

import json
from pathlib import Path

import numpy as np
from program import run


def numbers(name, *words):
    run("reproduce", name, "--out", "out", *words)
    return json.loads(Path("out", name, "numbers.json").read_text())["numbers"]


def test_the_error_bars_on_the_toy_problems():
    found = numbers("C.1")
    assert found["noise_correlation_lrde"] > 0.9
    assert found["noise_correlation_gp"] < 0
    assert found["cliff_bar_lrde"] < found["cliff_bar_narrower_parzen"] < found["cliff_bar_parzen"]


def test_local_components_stay_local():
    found = numbers("C.2")
    assert found["local_share_near"] > 0.9 > found["global_share_near"]


def test_trusted_samples_have_fewer_errors(shared):
    found = numbers("C.3", "--quick", "--data", shared / "data")
    for name in "cancer", "qm7b_noisy", "qm7b_clean":
        errors = found[f"{name}_lrde_error_kept"]
        assert np.mean(errors[:50]) < 0.8 * errors[-1]
