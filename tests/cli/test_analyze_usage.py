"""`analyze` as a program: subsamples, output, exit statuses and interruption."""

import gzip
import os
import pty
import resource
import signal
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from program import PROGRAM, analyze, refusal, run, run_json, save
from reference import blobs


def test_subsamples_are_seeded_and_shared(rng):
    x, labels = blobs(rng, 1500)
    layers = {"a": x, "copy": x, "worse": x[:, :4]}
    result = analyze(layers, labels, "--samples", 450, "--repeats", 5)
    a, copy, _ = result["layers"]
    assert (result["samples"], result["settings"]["repeats"]) == (450, 5)
    assert a["curve"] == copy["curve"]
    assert 0 < a["noise_sd"] < 0.1
    assert (result["best"], result["tied"]) == ("a", ["copy"])
    assert analyze(layers, labels, "--samples", 450, "--repeats", 5) == result
    assert (
        analyze(layers, labels, "--samples", 450, "--repeats", 5, "--seed", 1)["layers"][0]["noise"]
        != a["noise"]
    )


def test_a_small_steady_difference_is_no_tie(rng):
    x, labels = blobs(rng, 3000)
    result = analyze({"less": x[:, 2:], "all": x}, labels, "--samples", 300, "--repeats", 20)
    less, whole = result["layers"]
    assert less["estimated_error"] - whole["estimated_error"] < 3 * whole["estimated_error_sd"]
    assert (result["best"], result["tied"]) == ("all", [])


def test_json_has_the_promised_keys(rng):
    result = analyze(*blobs(rng))
    assert {"format", "version", "settings", "samples", "task", "best", "tied"} <= result.keys()
    (layer,) = result["layers"]
    assert (result["format"], result["task"], layer["features"]) == (1, "classify", 20)
    assert len(layer["curve"]) == result["settings"]["rank"] + 1 == 151
    for key in "dimension", "components", "noise", "estimated_error", "auc", "curve":
        assert layer[f"{key}_sd"] is None


def test_the_table(rng):
    x, labels = blobs(rng, 600)
    np.save("bad\x1b[31m.npy", rng.permutation(x))
    done = run("analyze", *save({"good": x}, labels), "bad\x1b[31m.npy", "--samples", 200)
    lines = done.stdout.splitlines()
    assert lines[0].startswith("200 of 600 samples, 4 classes; single rows held out; guessing gets")
    assert lines[2].split() == ["layer", "accuracy", "noise", "components"]
    assert lines[3].startswith("good")
    assert "±" in lines[3]
    assert lines[3].endswith("best")
    assert lines[4].startswith(r"bad\x1b[31m")
    assert lines[4].endswith("no signal")
    assert done.stderr == ""


def test_npy_npz_and_idx_agree(rng):
    images, labels = (
        rng.integers(256, size=(90, 4, 5), dtype=np.uint8),
        np.arange(90, dtype=np.uint8) % 3,
    )
    np.save("images.npy", images)
    np.savez_compressed("both.npz", y=labels, images=images)
    Path("images.gz").write_bytes(
        gzip.compress(struct.pack(">4B3I", 0, 0, 8, 3, 90, 4, 5) + images.tobytes())
    )
    Path("labels").write_bytes(struct.pack(">4BI", 0, 0, 8, 1, 90) + labels.tobytes())
    expected = run_json("analyze", "both.npz", "--labels", "both.npz:y")["layers"]
    assert [layer["name"] for layer in expected] == ["images"]
    for name in "images.npy", "images.gz":
        assert run_json("analyze", name, "--labels", "labels")["layers"] == expected


def test_mismatched_counts_name_both_sides(rng):
    x, labels = blobs(rng, 100)
    message = refusal("analyze", *save({"fc": x[:98]}, labels))
    for part in "layers.npz", "'fc'", "98", "labels.npy", "100":
        assert part in message


@pytest.mark.parametrize("name", ["layers.npz", "labels.npy"])
@pytest.mark.parametrize("kept", [0, 20, 300])
def test_a_truncated_file_is_named(rng, name, kept):
    words = save(*blobs(rng))
    os.truncate(name, kept)
    message = refusal("analyze", *words)
    assert name in message
    assert "truncated" in message or "empty" in message


def test_data_without_a_task(rng):
    x, labels = blobs(rng)
    assert "absent.npz: cannot open" in refusal("analyze", "absent.npz", *save(x, labels)[1:])
    assert "labels.npy" in refusal("analyze", *save(x, 0 * labels))
    assert "at least 4 rows" in refusal("analyze", *save(x[:3], [0.5, 1, 2]))


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("", "COMMAND"),
        ("analyse a --labels b", "did you mean 'analyze'"),
        ("analyze --labels b", "LAYERS"),
        ("analyze a --test-labels b", "needs --test"),
        ("analyze a --labels", "missing argument"),
        ("analyze a --labels b --sample 5", "did you mean --samples"),
        ("analyze a --labels b --rank -1", "at least 1, or 'all'"),
        ("analyze a --labels b --quantiles 0.1,2", "from 0 to 1"),
        ("analyze a --labels b --precision half", "auto|double"),
    ],
)
def test_bad_usage_is_status_2(words, advice):
    assert advice in refusal(*words.split(), status=2)


def test_help_has_an_example():
    assert "analyze" in run("--help").stdout
    assert "Example:\n  layerwise analyze" in run("analyze", "--help").stdout


def test_a_job_that_cannot_fit_is_refused(rng):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))

    words = [*save(*blobs(rng, 60000, 2)), "--samples", "all", "--rank", "all", "--threads", 1]
    message = refusal("analyze", *words, preexec_fn=limit_memory, env={"OMP_NUM_THREADS": "1"})
    assert "GB of memory" in message
    assert "--samples" in message


def test_progress_shows_on_a_terminal_and_ctrl_c_stops(rng):
    words = [PROGRAM, "analyze", *save(*blobs(rng, 3000)), "--repeats", "1000", "--json"]
    terminal, theirs = pty.openpty()
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        while b"left" not in shown:
            shown += os.read(terminal, 4096)
        process.send_signal(signal.SIGINT)
        while b"interrupted" not in shown:
            shown += os.read(terminal, 4096)
        assert process.communicate(timeout=60)[0] == b""
    os.close(terminal)
    assert process.returncode == 130
