"""The demo, and the experiments of chapters 2 and 3."""

import json
from pathlib import Path

from program import refusal, run_json

TOYS = ["2.1", "2.2", "2.4", "2.5", "3.2", "3.4", "3.5"]
ON_MNIST = ["2.3", "2.6", "3.3", "3.7", "3.8"]


def test_the_demo():
    result = run_json("demo", "--out", "a/b")
    errors = [layer["estimated_error"] for layer in result["layers"]]
    assert errors[:4] == sorted(errors[:4], reverse=True)
    assert "<svg" in Path("a/b/report.html").read_text()
    data = ["--inputs", "a/b/digits.npy", "--labels", "a/b/labels.npy"]
    assert run_json("score", "a/b/model.safetensors", *data)["error"] == result["test_error"] < 0.04


def test_the_small_examples_hold():
    experiments = run_json("reproduce", *TOYS, "--out", "out")["experiments"]
    assert [experiment["name"] for experiment in experiments] == TOYS
    for experiment in experiments:
        folder = Path("out", experiment["name"])
        assert {claim["held"] for claim in experiment["claims"]} == {True}, experiment
        assert json.loads((folder / "numbers.json").read_text()) == experiment
        assert list(folder.glob("*.svg"))
        assert "Held" in (folder / "index.html").read_text()


def test_missing_data_is_named_or_skipped():
    assert "train-images-idx3-ubyte.gz" in refusal("reproduce", "figure-3.3")
    chapter = run_json("reproduce", "2", "--quick")["experiments"]
    assert [entry["name"] for entry in chapter if entry.get("skipped")] == ["2.3", "2.6"]
    listed = {entry["name"] for entry in run_json("reproduce", "list")["experiments"]}
    assert listed >= {*TOYS, *ON_MNIST}


def test_the_quick_forms_run(shared):
    result = run_json("reproduce", *ON_MNIST, "--quick", "--data", shared / "data")
    for experiment in result["experiments"]:
        curves = [value for key, value in experiment["numbers"].items() if key.endswith("e(10)")]
        assert curves
        assert all(0 < error < 1 for curve in curves for error in curve)
