"""Small tasks, and short ways to train on them and to use the model."""

import numpy as np
from program import run, run_json
from safetensors.numpy import load_file

DATA = ["--inputs", "x.npy", "--labels", "y.npy"]


def blobs(rng, rows=300, shape=(6,), classes=3):
    y = np.arange(rows) % classes
    centres = 2 * rng.standard_normal((classes, *shape))
    return (centres[y] + rng.standard_normal((rows, *shape))).astype(np.float32), y


def put(x, y):
    np.save("x.npy", x)
    np.save("y.npy", y)


def train(kind, *words, out="model"):
    return run_json("train", kind, *DATA, "--out", out, *words)


def tensors(kind, *words):
    train(kind, *words)
    return load_file("model")


def score(model="model"):
    return run_json("score", model, *DATA)


def encode(model="model"):
    run("encode", model, "--inputs", "x.npy", "--out", "layers.npz")
    return dict(np.load("layers.npz"))
