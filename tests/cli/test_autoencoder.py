"""Autoencoders against PCA, and against their objective written out in NumPy."""

import numpy as np
import pytest
from learners import encode, score, tensors, train
from program import refusal, run_json
from scipy.linalg import subspace_angles
from scipy.special import expit
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA

DIGITS = load_digits()
PIXELS = DIGITS.data / 16


@pytest.mark.parametrize("tied", [False, True])
def test_the_linear_autoencoder_finds_the_principal_subspace(rng, tied):
    basis = np.linalg.qr(rng.normal(size=(20, 20)))[0]
    x = rng.normal(size=(2000, 20)) / np.arange(1, 21) ** 0.7 @ basis + 3
    words = ["--activation", "linear", "--hidden", 4, "--scale", "center", "--rate", 0.01]
    train("autoencoder", x, *words, "--steps", 4000, *["--tied"] * tied)
    decoder = tensors()["hidden1.weights"] if tied else tensors()["decoder1.weights"].T
    peer = PCA(4).fit(x)
    angle = np.degrees(subspace_angles(decoder, peer.components_.T).max())
    print(f"largest angle {angle:.2f} degrees")
    assert angle < 1
    residual = x - peer.inverse_transform(peer.transform(x))
    assert score(x)["rmse"] == pytest.approx(np.sqrt(np.mean(residual**2)), rel=1e-3)


def objective(p, x, tied, logistic):
    """Of two sigmoid layers, with --sparsity 0.2 and --penalty 0.1."""
    first = expit(x @ p["hidden1.weights"] + p["hidden1.bias"])
    second = expit(first @ p["hidden2.weights"] + p["hidden2.bias"])
    back = [p[f"hidden{i}.weights"].T if tied else p[f"decoder{i}.weights"] for i in (1, 2)]
    out = expit(second @ back[1] + p["decoder2.bias"]) @ back[0] + p["decoder1.bias"]
    total = (np.logaddexp(0, out) - x * out if logistic else (out - x) ** 2 / 2).sum() / len(x)
    for units in (first, second):
        mean = units.mean(axis=0)
        total += 3 * (0.2 * np.log(0.2 / mean) + 0.8 * np.log(0.8 / (1 - mean))).sum()
        total += 0.1 * units.sum() / len(x)
    return total


@pytest.mark.parametrize(("tied", "logistic"), [(False, True), (True, False)])
def test_a_step_follows_finite_differences_of_the_objective(rng, tied, logistic):
    x = rng.random((30, 5))
    words = ["--hidden", "4,3", "--stacking", "joint", "--sparsity", 0.2, "--penalty", 0.1]
    words += ["--scale", "unit", "--loss", "cross-entropy" if logistic else "squared"]
    words += ["--optimizer", "sgd", "--rate", 1, *["--tied"] * tied]
    train("autoencoder", x, *words, "--steps", 0)
    before = {name: value.astype(float) for name, value in tensors().items()}
    record = train("autoencoder", x, *words, "--steps", 1)
    assert record["history"][0]["loss"] == pytest.approx(objective(before, x, tied, logistic), 1e-5)
    for name, after in tensors().items():
        for at in np.ndindex(after.shape):
            ends = []
            for change in (1e-5, -1e-5):
                moved = {**before, name: before[name].copy()}
                moved[name][at] += change
                ends.append(objective(moved, x, tied, logistic))
            assert before[name][at] - after[at] == pytest.approx(
                (ends[0] - ends[1]) / 2e-5, abs=1e-5
            )


def test_sparse_units_have_the_wanted_mean():
    train(
        "autoencoder",
        PIXELS,
        "--hidden",
        30,
        "--sparsity",
        0.05,
        "--sparsity-weight",
        30,
        "--steps",
        1000,
    )
    assert encode(PIXELS)["hidden1"].mean(axis=0) == pytest.approx(0.05, abs=0.02)


@pytest.mark.parametrize("flag", ["--mask", "--noise"])
def test_a_denoising_autoencoder_restores_what_a_plain_one_does_not(rng, flag):
    clean = PIXELS[1500:]
    masked = clean * (rng.random(clean.shape) > 0.3)
    spoilt = masked if flag == "--mask" else clean + rng.normal(0, 0.3, clean.shape)
    errors = []
    for words in ([], [flag, 0.3]):
        train("autoencoder", PIXELS[:1500], "--scale", "none", "--rate", 0.01, *words)
        errors.append(np.mean((encode(spoilt, "--reconstruct")["reconstruction"] - clean) ** 2))
    assert errors[1] < 0.7 * errors[0]


def test_greedy_layers_stay_fixed_and_fine_tuning_improves_on_them():
    words = ["--scale", "unit", "--steps", 500, "--rate", 0.01]
    train("autoencoder", PIXELS, "--hidden", 32, *words)
    alone = tensors()["hidden1.weights"]
    assert (
        train("autoencoder", PIXELS, "--hidden", "32,6", "--stacking", "greedy", *words)["steps"]
        == 1000
    )
    assert (tensors()["hidden1.weights"] == alone).all()
    greedy = score(PIXELS)["rmse"]
    assert train("autoencoder", PIXELS, "--hidden", "32,6", *words)["steps"] == 1500
    assert score(PIXELS)["rmse"] < 0.97 * greedy


def test_an_mlp_starts_from_the_encoder():
    train("autoencoder", PIXELS, "--hidden", "20,10", "--activation", "tanh", "--steps", 50)
    np.save("y.npy", DIGITS.target)
    train("mlp", PIXELS, "--labels", "y.npy", "--init", "m.model", "--steps", 0, out="mlp.model")
    assert encode(PIXELS, model="mlp.model")["hidden2"] == pytest.approx(encode(PIXELS)["hidden2"])
    train("autoencoder", PIXELS, "--whiten", "--steps", 1)
    words = ["--inputs", "train.npy", "--labels", "y.npy", "--init", "m.model", "--out", "o"]
    assert "--init" in refusal("train", "mlp", *words)


def test_early_stopping_judges_each_stage():
    words = ["--hidden", "16,4", "--mask", 0.2, "--patience", 2, "--steps", 100]
    history = train("autoencoder", PIXELS, *words)["history"]
    for stage in (1, 2, 3):
        losses = [entry["validation"] for entry in history if entry["stage"] == stage]
        assert losses[-1] < losses[0]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--sparsity", 0.1, "--activation", "relu"], "--penalty"),
        (["--loss", "cross-entropy", "--scale", "standard"], "--scale unit"),
    ],
)
def test_settings_that_disagree_are_refused(words, cause):
    np.save("x.npy", PIXELS)
    assert cause in refusal(
        "train", "autoencoder", "--inputs", "x.npy", "--out", "m", *words, status=2
    )


def test_encoded_layers_can_be_analysed():
    train("autoencoder", PIXELS, "--hidden", "30,10", "--steps", 200)
    encode(PIXELS[:300])
    np.save("y.npy", DIGITS.target[:300])
    layers = run_json("analyze", "layers.npz", "--labels", "y.npy")["layers"]
    assert [(layer["name"], layer["signal"]) for layer in layers] == [
        (name, True) for name in ("input", "hidden1", "hidden2")
    ]
