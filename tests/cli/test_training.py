"""The training loop, checkpoints, the model file and the commands on models."""

import csv
import json
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from networks import DATA, blobs, encode, put, score, train
from program import PROGRAM, refusal, run, run_json
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

BUSY = ["--steps", 6000, "--batch", 20, "--hidden", "30,30", "--dropout", 0.1, "--center"]
BUSY += ["--average", 0.1, "--patience", 1000, "--log-every", 100]


@pytest.fixture(autouse=True)
def _data(_work_in_a_temporary_folder, rng):
    put(*blobs(rng))


def interrupt(number, *words):
    """Starts a run, and signals it as soon as it has written a checkpoint."""
    checkpoint = Path("model.checkpoint")
    before = checkpoint.read_bytes() if checkpoint.exists() else None
    command = [PROGRAM, "train", "mlp", *DATA, "--out", "model", "--checkpoint-every", 0, *words]
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (
            checkpoint.exists() and checkpoint.read_bytes() != before
        ):
            time.sleep(0.02)
        process.send_signal(number)
    assert process.returncode != 0


def test_a_killed_run_resumes_to_the_same_bytes():
    whole = train("mlp", *BUSY, out="whole")
    interrupt(signal.SIGKILL, *BUSY)
    interrupt(signal.SIGINT, *BUSY, "--resume")
    assert 0 <= score("model.checkpoint")["error"] <= 1
    resumed = train("mlp", *BUSY, "--resume", "--log", "log")
    assert "resumed after step" in resumed["notes"][0]
    assert Path("model").read_bytes() == Path("whole").read_bytes()
    assert [json.loads(line) for line in Path("log").read_text().splitlines()] == whole["history"]
    assert not Path("model.checkpoint").exists()


def test_resuming_without_a_checkpoint_starts_anew():
    assert "no checkpoint" in train("mlp", "--steps", 5, "--resume")["notes"][0]


def test_resuming_refuses_other_options_and_other_data(rng):
    interrupt(signal.SIGTERM, *BUSY)
    again = ["train", "mlp", *DATA, "--out", "model", *BUSY, "--resume"]
    assert "another 'batch'" in refusal(*again, "--batch", 10)
    put(*blobs(rng))
    assert "other data" in refusal(*again)


def test_divergence_gives_advice_and_keeps_what_was_good(rng):
    put(rng.standard_normal((100, 5)), rng.standard_normal(100))
    train("mlp", "--steps", 5)
    earlier = Path("model").read_bytes()
    words = ["--optimizer", "sgd", "--checkpoint-every", 0, "--steps", 100, "--hidden", 0]
    message = refusal("train", "mlp", *DATA, "--out", "model", *words, "--rate", 10)
    assert "diverged" in message
    assert "--rate" in message
    assert "model.checkpoint" in message
    assert Path("model").read_bytes() == earlier
    assert all(np.isfinite(tensor).all() for tensor in load_file("model.checkpoint").values())
    train("mlp", *words, "--rate", 0.5, "--resume", "--checkpoint-every", 60)
    assert score()["rmse"] < 1.2


def test_the_seed_decides_the_model():
    for out, seed, threads in (("a", 1, 1), ("b", 1, 2), ("c", 2, 1)):
        train(
            "mlp",
            "--hidden",
            "200,200",
            "--steps",
            9,
            "--seed",
            seed,
            "--threads",
            threads,
            out=out,
        )
    assert Path("a").read_bytes() == Path("b").read_bytes()
    assert not np.allclose(load_file("a")["output.weights"], load_file("c")["output.weights"])


def test_the_log_has_each_layers_statistics_and_analysis():
    words = ["--hidden", 8, "--steps", 2, "--batch", 300, "--rate", 0, "--log-analysis", 300]
    entry = train("mlp", *words, "--report", "report.html")["history"][-1]
    hidden = encode()["hidden1"]
    assert entry["layers"][0]["activation_mean"] == pytest.approx(hidden.mean(), rel=1e-4)
    assert entry["layers"][0]["saturated"] == pytest.approx((hidden == 0).mean())
    analysis = run_json("analyze", "layers.npz:hidden1", "--labels", "y.npy")["layers"][0]
    assert entry["analysis"][0]["noise"] == pytest.approx(analysis["noise"], abs=1e-3)
    assert "Training loss" in Path("report.html").read_text()


def test_a_damaged_model_is_refused(rng):
    train("mlp", "--steps", 1, "--hidden", 3)
    good = Path("model").read_bytes()
    flipped = good[:-1] + bytes([good[-1] ^ 1])
    for bad in (flipped, good.replace(b"relu", b"tanh")):
        Path("bad").write_bytes(bad)
        assert "checksum" in refusal("inspect", "bad")
    for length in rng.integers(len(good), size=8):
        Path("bad").write_bytes(good[:length])
        assert "bad: " in refusal("inspect", "bad")


def test_a_newer_or_foreign_file_is_refused():
    train("mlp", "--steps", 1)
    with safe_open("model", "numpy") as file:
        metadata = file.metadata()
    save_file(load_file("model"), "newer", {**metadata, "layerwise_model": "2"})
    assert "newer" in refusal("inspect", "newer").split(":", 2)[2]
    save_file(load_file("model"), "foreign")
    assert "not a model" in refusal("inspect", "foreign")


def test_classes_keep_their_names(rng):
    x, y = blobs(rng)
    names = np.array(["cat10", "cat2", "=dog"])
    put(x, names[y])
    train("mlp", "--steps", 300)
    predicted = np.array(run_json("predict", "model", "--inputs", "x.npy")["predictions"])
    assert score()["error"] == pytest.approx((predicted != names[y]).mean())
    assert score()["error"] < 0.05
    run("predict", "model", "--inputs", "x.npy", "--probabilities", "--out", "p.npy")
    np.testing.assert_allclose(np.load("p.npy").sum(axis=1), 1, atol=1e-5)
    put(x[y == 1], names[y[y == 1]])
    assert score()["error"] < 0.05
    put(x, y)
    assert "none of these classes" in refusal("score", "model", *DATA)


def test_a_tables_columns_are_found_by_name(rng):
    x, y = blobs(rng, shape=(3,))
    table = np.column_stack([x, y])
    np.savetxt("a.csv", table, delimiter=",", header="p,q,r,class", comments="")
    np.savetxt("b.csv", table[:, ::-1], delimiter=",", header="class,r,q,p", comments="")
    np.savetxt("c.csv", x, delimiter=",", header="p,q,s", comments="")
    run("train", "mlp", "--inputs", "a.csv", "--labels", "a.csv:class", "--steps", 99, "--out", "m")
    first, second = (run_json("predict", "m", "--inputs", f"{name}.csv") for name in "ab")
    assert first["predictions"] == second["predictions"]
    assert "column 'r'" in refusal("predict", "m", "--inputs", "c.csv")


def test_missing_values_are_named_or_dropped(rng):
    x, y = blobs(rng)
    x[4, 2] = np.nan
    put(x, y)
    assert "row 5, column 3" in refusal("train", "mlp", *DATA, "--out", "model")
    assert train("mlp", "--steps", 1, "--drop-missing")["rows"] == 299
    run("predict", "model", "--inputs", "x.npy", "--drop-missing", "--out", "p.npz")
    assert np.load("p.npz")["row"][:6].tolist() == [1, 2, 3, 4, 6, 7]
    assert train("mlp", "--steps", 200, "--drop-missing-columns")["features"] == 5
    assert score()["error"] < 0.1


def test_inputs_in_other_units_are_adapted_or_remarked_on(rng):
    pixels, y = rng.integers(256, size=(50, 20), dtype=np.uint8), np.arange(50) % 2
    put(pixels, y)
    train("mlp", "--steps", 1, "--scale", "unit", out="unit")
    train("mlp", "--steps", 1)
    expected = encode("unit")["output"]
    put(pixels / 255, y)
    np.testing.assert_allclose(encode("unit")["output"], expected, atol=1e-5)
    assert "same units" in score()["notes"][0]
    put(pixels[:, :19], y)
    assert "takes 20 values" in refusal("score", "model", *DATA)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["train", "mlp", "--inputs", "x.npy", "--out", "m"], "--labels"),
        (["train", "mlp", *DATA, "--out", "m", "--steps", 1, "--epochs", 1], "not both"),
        (["train", "mlp", *DATA, "--out", "x.npy"], "read by the command"),
        (["train", "mpl", *DATA, "--out", "m"], "did you mean"),
        (["reproduce", "9.9"], "reproduce list"),
    ],
)
def test_bad_usage(words, message):
    assert message in refusal(*words, status=2)


def test_printed_predictions_are_data_alone(rng):
    x, y = blobs(rng, rows=30, shape=(2,))
    names = ["cat", 'dog, "big"', "eel"]
    put(x, np.array(names)[y])
    train("mlp", "--steps", 5)
    with open("new.csv", "w") as file:
        file.write("who,p,q\n" + "".join(f"s{i},{p},{q}\n" for i, (p, q) in enumerate(x)))
    words = ["predict", "model", "--inputs", "new.csv"]
    done = run(*words)
    predictions = run_json(*words)["predictions"]
    assert done.stdout.splitlines() == [f"s{i}: {name}" for i, name in enumerate(predictions)]
    words += ["--id", "none"]
    Path("new.csv").write_text("Plots\n" + Path("new.csv").read_text())
    done = run(*words)
    assert done.stdout.splitlines() == predictions
    assert "note: " in done.stderr
    header, *rows = csv.reader(run(*words, "--probabilities").stdout.splitlines())
    assert header == names
    expected = run_json(*words, "--probabilities")["predictions"]
    np.testing.assert_allclose(np.array(rows, float), expected, atol=1e-5)
