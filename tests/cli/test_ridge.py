"""`train ridge`: kernel ridge regression on any array."""

import numpy as np
import pytest
from program import ROOT, refusal, run, run_json
from safetensors.numpy import load_file
from scipy.spatial.distance import pdist
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.metrics import balanced_accuracy_score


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


def test_landmarks_agree_with_scikit_learn(rng):
    x, new = rng.normal(size=(2500, 4)), rng.normal(size=(50, 4))
    y = np.c_[np.sin(x[:, 0]), 9 * x[:, 1] * x[:, 2]] + rng.normal(size=(2500, 2))
    run(*train(x, y, "--landmarks", 30, "--width", 5, "--lambda", 0.1))
    kept = load_file("m")["rows"]
    assert len(kept) == 30
    assert set(map(tuple, kept)) <= set(map(tuple, x))
    features = Nystroem(gamma=1 / 5, n_components=30).fit(kept).transform
    peer = Ridge(0.1, fit_intercept=False).fit(features(x), y - y.mean(0))
    np.testing.assert_allclose(predict(new), peer.predict(features(new)) + y.mean(0), atol=1e-4)


def test_landmarks_may_repeat_and_targets_keep_their_own_lambda(rng):
    x = rng.integers(5, size=(300, 2)).astype(float)
    y = np.c_[np.sin(x).sum(1), rng.normal(size=300)]
    run(*train(x, y, "--landmarks", 200))
    found = predict(x)
    assert np.abs(found[:, 0] - y[:, 0]).max() < 1e-2
    assert found[:, 1].std() < 0.25


def test_the_median_width_of_capped_features(rng):
    x = rng.normal(size=(42, 6)) * [1000, 3, 2, 1, 0.01, 0]
    result = run_json(*train(x, x[:, 1], "--scale", "capped", "--median-width", "--lambda", 0.1))
    capped = x / np.maximum(x.std(0), np.median(x.std(0)[:5]))
    assert result["width"] == pytest.approx(np.median(pdist(capped, "sqeuclidean")))


@pytest.mark.parametrize("kept", [[], ["--landmarks", 100]])
def test_balance_decides_as_the_analysis_does(rng, kept):
    y = (rng.random(4600) < 0.06).astype(int)
    x = rng.normal(size=(4600, 3)) + y[:, None]
    scores, like_the_score = [], ["--scale", "capped", "--median-width", "--lambda", 0.1]
    for flags in ([], ["--balance"]):
        run(*train(x[:600], y[:600], *like_the_score, *kept, *flags))
        scores.append(balanced_accuracy_score(y[600:], predict(x[600:]).ravel()))
    np.savez("test.npz", x=x[600:], y=y[600:])
    words = ["--labels", "data.npz:y", "--test", "test.npz:x", "--test-labels", "test.npz:y"]
    (layer,) = run_json("analyze", "data.npz:x", *words, "--score-only")["layers"]
    assert scores[0] + 0.1 < scores[1] == pytest.approx(layer["test_score"], abs=0.01)


def test_flags_that_do_not_fit_are_refused(rng):
    x = rng.normal(size=(20, 2))
    assert "not both" in refusal(*train(x, x[:, 0], "--median-width", "--width", 1), status=2)
    assert "classes" in refusal(*train(x, x[:, 0], "--balance"), status=2)
