"""The learners' files, old and new, and their checkpoints."""

import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from learners import encode, tensors, train
from program import PROGRAM, ROOT

STORED = ROOT / "tests" / "stored"
STEPPED = ["sparse-coding", "autoencoder", "gaussian-rbm", "mcrbm", "mpot", "ssrbm"]


@pytest.mark.parametrize("kind", ["pca", "kpca", "ica", *STEPPED])
def test_a_stored_model_gives_the_layers_that_it_gave(kind):
    with np.load(STORED / "learners.npz") as expected:
        layers = encode(expected["pictures"], model=STORED / f"{kind}.safetensors")
        assert list(layers.values())[-1] == pytest.approx(expected[kind], abs=1e-3)


@pytest.mark.parametrize("kind", STEPPED)
def test_an_interrupted_run_resumes_to_the_same_model(rng, kind):
    hidden = "8,4" if kind == "autoencoder" else 8
    words = ["--hidden", hidden, "--whiten", "--steps", 300, "--batch", 20, "--threads", 1]
    train(kind, rng.laplace(size=(200, 6)), *words)
    words += ["--checkpoint", "state", "--checkpoint-every", 0]
    command = [PROGRAM, "train", kind, "--inputs", "train.npy", "--out", "r.model", *words]
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL) as process:
        while not Path("state").exists() and process.poll() is None:
            time.sleep(0.001)
        process.send_signal(signal.SIGINT)
    assert not Path("r.model").exists()
    words[-1] = 100
    train(kind, np.load("train.npy"), *words, "--resume", out="r.model")
    for name, values in tensors().items():
        assert (tensors("r.model")[name] == values).all(), name
