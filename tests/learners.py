"""Training and using a model on arrays, through the command line."""

import numpy as np
from program import run, run_json
from safetensors.numpy import load_file


def train(kind, inputs, *words, out="m.model"):
    """The record of the training."""
    np.save("train.npy", inputs)
    return run_json("train", kind, "--inputs", "train.npy", "--out", out, *words)


def tensors(model="m.model"):
    return load_file(model)


def encode(inputs, *words, model="m.model"):
    np.save("x.npy", inputs)
    run("encode", model, "--inputs", "x.npy", "--out", "layers.npz", *words)
    with np.load("layers.npz") as layers:
        return dict(layers)


def score(inputs, *words, model="m.model"):
    np.save("x.npy", inputs)
    return run_json("score", model, "--inputs", "x.npy", *words)


def sample(count, *words, model="m.model"):
    run("sample", model, "--count", count, "--out", "samples.npy", *words)
    return np.load("samples.npy")
