"""The tutorial's experiments in their quick form, which shows only that they run and report."""

import json
from pathlib import Path

import pytest
from program import run


@pytest.mark.parametrize(
    ("name", "part", "number"),
    [
        ("pretraining", "errors.csv", "denoising_percent_wrong"),
        ("initialisation", "errors.csv", "tanh_glorot_gradient_rms_initial"),
        ("curriculum", "test-error-during-training.svg", "curriculum_percent_wrong"),
        ("early-examples", "weights-that-change-sign-in-each-tenth.svg", "output_variance"),
        ("mixing", "chains.csv", "tempered_noise_correlation"),
        ("growth", "bars-and-stripes.svg", "bars_log_likelihood"),
        ("nearest", "rbm.svg", "convolutional_to_training"),
        ("learners", "ranking.csv", "estimated_error"),
    ],
)
def test_the_quick_form_writes_its_figures(shared, name, part, number):
    run("reproduce", name, "--quick", "--data", shared / "data", "--out", "out")
    folder = Path("out", name)
    assert (folder / part).stat().st_size > 0
    figure = json.loads((folder / "numbers.json").read_text())["numbers"][number]
    assert "null" not in json.dumps(figure)
