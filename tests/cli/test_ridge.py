"""`train ridge`: kernel ridge regression on any array."""

import numpy as np
import pytest
from program import ROOT, refusal, run, run_json
from sklearn.kernel_ridge import KernelRidge


def train(x, y, *words):
    np.savez("data.npz", x=x, y=y)
    return [
        "train",
        "ridge",
        "--inputs",
        "data.npz:x",
        "--labels",
        "data.npz:y",
        "--out",
        "m",
        *words,
    ]


def predict(x, model="m"):
    np.save("new.npy", x)
    run("predict", model, "--inputs", "new.npy", "--out", "p.npy")
    return np.load("p.npy")


@pytest.mark.parametrize(("ours", "theirs"), [("gaussian", "rbf"), ("laplacian", "laplacian")])
def test_agrees_with_scikit_learn(rng, ours, theirs):
    x, y, new = rng.normal(size=(60, 4)), rng.normal(size=(60, 2)) * 9, rng.normal(size=(700, 4))
    run(*train(x, y, "--kernel", ours, "--width", 5, "--lambda", 0.1))
    peer = KernelRidge(alpha=0.1, kernel=theirs, gamma=1 / 5).fit(x, y - y.mean(0))
    np.testing.assert_allclose(predict(new), peer.predict(new) + y.mean(0), atol=1e-9)


def test_chooses_its_width_and_lambda(rng):
    x = rng.uniform(0, 6000, size=(300, 2))
    y = np.sin(x[:, 0] / 1000) * np.cos(x[:, 1] / 1000)
    assert run_json(*train(x[:200], y[:200]))["settings"]["lambda"] < 1e-4
    assert np.abs(predict(x[200:]).ravel() - y[200:]).mean() < 1e-3


def test_classifies(rng):
    x = rng.normal(size=(200, 2))
    run(*train(x, np.where(np.hypot(*x.T) > 1, "out", "in")))
    assert (
        run_json("score", "m", "--inputs", "data.npz:x", "--labels", "data.npz:y")["error"] < 0.05
    )


def test_a_singular_system_names_the_flag():
    words = train(np.ones((5, 2)), np.arange(5) / 7, "--width", 1, "--lambda", 0)
    assert "--lambda" in refusal(*words)


def test_the_stored_model_still_predicts():
    found = predict(np.array([[0.5], [2.0]]), ROOT / "tests/stored/ridge.safetensors")
    np.testing.assert_allclose(found.ravel(), np.sin([0.5, 2.0]), atol=1e-3)
