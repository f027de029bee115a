"""Counts, codes and categories as inputs of Boltzmann machines, against sums over all states."""

import itertools

import numpy as np
import pytest
from program import refusal, run, run_json
from safetensors.numpy import load_file
from scipy.special import gammaln, logsumexp


def train(x, *words, kind="rbm"):
    np.save("x.npy", x)
    return run_json("train", kind, "--inputs", "x.npy", "--out", "m", *words)


def sample(count):
    run("sample", "m", "--count", count, "--steps", 200, "--out", "s.npy")
    return np.load("s.npy")


def log_probabilities(states, log_base=0):
    """Of the listed inputs, which must be all that matter, by the energy of every joint state."""
    t = {name: value.astype(float) for name, value in load_file("m").items()}
    hidden = np.array(list(itertools.product([0, 1], repeat=len(t["bias1"]))))
    joint = (states @ t["bias0"])[:, None] + (states @ t["weights1"] + t["bias1"]) @ hidden.T
    weights = logsumexp(joint, axis=1) + log_base
    return weights - logsumexp(weights)


def assert_is_the_distribution(logs, index_of, x):
    expected = logs[index_of(x)].mean()
    assert run_json("score", "m", "--inputs=x.npy")["log_likelihood"] == pytest.approx(
        expected, abs=1e-4
    )
    annealed = run_json("score", "m", "--inputs=x.npy", "--estimator=ais", "--steps=1000")
    assert annealed["log_likelihood"] == pytest.approx(expected, abs=0.03)
    drawn = np.bincount(index_of(sample(10000)), minlength=len(logs)) / 10000
    assert np.abs(drawn - np.exp(logs)).sum() / 2 < 0.06


def test_poisson_units_agree_with_a_sum_over_all_counts(rng):
    x = rng.poisson(np.where(rng.random((600, 1)) < 0.5, [0.5, 4], [3, 1]))
    train(x, "--units=poisson", "--hidden=3", "--steps=4000", "--schedule=linear")
    states = np.array(list(itertools.product(range(60), repeat=2)))
    logs = log_probabilities(states, -gammaln(states + 1).sum(axis=1))
    assert_is_the_distribution(logs, lambda rows: rows.astype(int) @ [60, 1], x)
    assert np.exp(logs) @ states == pytest.approx(x.mean(axis=0), rel=0.07)
    assert np.cov(states.T, aweights=np.exp(logs), ddof=0)[0, 1] < 0.6 * np.cov(x.T)[0, 1] < 0


def test_categorical_units_agree_with_a_sum_over_all_categories(rng):
    codes = np.where(rng.random((600, 3)) < 0.7, rng.integers(3, size=(600, 1)), [0, 1, 2])
    x = np.eye(3)[codes].reshape(600, 9)
    train(x, "--units=categorical", "--levels=3", "--hidden=4", "--rate=0.1", "--schedule=linear")
    states = np.eye(3)[list(itertools.product(range(3), repeat=3))].reshape(27, 9)
    logs = log_probabilities(states)
    assert_is_the_distribution(logs, lambda rows: rows.reshape(-1, 3, 3).argmax(2) @ [9, 3, 1], x)
    pairs = states.T @ (np.exp(logs)[:, None] * states)
    assert np.abs(pairs - x.T @ x / 600).max() < 0.05


@pytest.mark.parametrize(
    ("kind", "hidden"), [("rbm", "10"), ("rbm", "40"), ("stacked-rbm", "40,4"), ("dbm", "40,4")]
)
def test_a_poisson_machine_is_better_than_independent_counts_or_an_error(rng, kind, hidden):
    x = rng.poisson(20 * np.exp(0.3 * rng.normal(size=(400, 2)) @ rng.normal(size=(2, 12))))
    words = ["--units=poisson", "--hidden", hidden]
    train(x, *words, "--steps=500", kind=kind)
    message = refusal(
        "train", kind, "--inputs=x.npy", "--out=m", *words, "--steps=1", "--weight-scale=0.4"
    )
    assert "diverged" in message
    assert "independent counts" in message


def test_genotypes_are_counts(rng):
    x = rng.binomial(2, [0.1, 0.3, 0.5, 0.9], (500, 4))
    assert "counts from 0 to 2" in train(x, "--hidden=4")["notes"][0]
    drawn = sample(1000)
    assert set(np.unique(drawn)) == {0, 1, 2}
    assert drawn.mean(axis=0) == pytest.approx(x.mean(axis=0), abs=0.15)


@pytest.mark.parametrize(
    ("kind", "most", "words"),
    [
        ("rbm", 16, []),
        ("rbm", 2, ["--units=binary"]),
        ("rbm", 2, ["--binarize=sample"]),
        ("autoencoder", 2, ["--loss=cross-entropy"]),
    ],
)
def test_small_whole_numbers_fill_the_range_of_binary_units(rng, kind, most, words):
    train(rng.integers(most + 1, size=(200, 5)), "--steps=1", *words, kind=kind)
    assert load_file("m")["input.factor"] == pytest.approx(1 / most)


def test_the_unit_scale_still_means_8_bits_on_request(rng):
    train(rng.integers(3, size=(50, 5)), "--steps=1", "--scale=unit")
    assert load_file("m")["input.factor"] == pytest.approx(1 / 255)


def test_a_model_of_bits_refuses_genotypes(rng):
    train(rng.integers(2, size=(50, 5)), "--steps=1", "--hidden=2")
    np.save("new.npy", rng.integers(3, size=(50, 5)))
    assert "whole numbers up to 2" in refusal("score", "m", "--inputs", "new.npy")
