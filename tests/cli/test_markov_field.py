"""`train mrf`, against sums over all states."""

import itertools
from pathlib import Path

import layerwise as lw
import numpy as np
import pytest
from program import ROOT, refusal, run, run_json
from safetensors.numpy import load_file
from scipy.special import logsumexp

STATES = np.array([*itertools.product([0, 1], repeat=5)], dtype=np.uint8)
PATTERNS = np.array([[1, 1, 0, 0, 0], [0, 1, -1, 1, 0], [-1, 0, 0, 0, -1], [0, 0, 1, 0, 1]])
FEATURES = ((2.0 * STATES[:, None] - 1) * PATTERNS >= 0).all(axis=2)
WEIGHTS, BIAS = np.array([2, -1.5, 1, -2]), np.array([-1, 0, 0.5, 0, 1])
TRAIN = ["train", "mrf", "--inputs", "x.npy", "--features", "patterns.npy", "--out", "m"]


def log_probabilities(weights, bias):
    unnormalised = FEATURES @ weights + STATES @ bias
    return unnormalised - logsumexp(unnormalised)


@pytest.fixture(autouse=True)
def _files(_work_in_a_temporary_folder, rng):
    np.save("x.npy", STATES[rng.choice(32, 20000, p=np.exp(log_probabilities(WEIGHTS, BIAS)))])
    np.save("patterns.npy", PATTERNS)
    np.save("states.npy", STATES)


def test_it_finds_the_planted_weights_and_their_distribution():
    run(*TRAIN, "--steps", 3000)
    found = load_file("m")
    assert found["weights"] == pytest.approx(WEIGHTS, abs=0.15)
    expected = log_probabilities(found["weights"], found["bias"])
    exact = run_json("score", "m", "--inputs", "states.npy")
    assert exact["exact"]
    assert exact["log_likelihood"] == pytest.approx(expected.mean(), abs=1e-5)
    annealed = run_json("score", "m", "--inputs", "x.npy", "--anneal")
    assert annealed["log_partition"] == pytest.approx(exact["log_partition"], abs=0.02)
    reverse = annealed["reverse_log_likelihood"]
    assert reverse == pytest.approx(annealed["log_likelihood"], abs=0.03)
    run("sample", "m", "--count", 8000, "--steps", 30, "--out", "drawn.npy")
    codes = (np.load("drawn.npy") @ 2 ** np.arange(5)[::-1]).astype(int)
    assert np.bincount(codes, minlength=32) / 8000 == pytest.approx(np.exp(expected), abs=0.015)


def test_named_features_are_matched_by_name():
    names = np.array([*"abcde"])
    for path, rows, order in ("x.csv", STATES, range(5)), ("f.csv", PATTERNS, [4, 2, 0, 1, 3]):
        np.savetxt(path, rows[:, order], "%d", ",", header=",".join(names[order]), comments="")
    run("train", "mrf", "--inputs", "x.csv", "--features", "f.csv", "--steps", 1, "--out", "m")
    assert (load_file("m")["patterns"] == PATTERNS).all()


def test_bad_features_are_named():
    np.save("patterns.npy", PATTERNS[:, :4])
    assert "4 columns and the inputs 5" in refusal(*TRAIN)
    np.save("patterns.npy", 2 * PATTERNS)
    assert "feature 1 has 2 for input 1" in refusal(*TRAIN)
    assert not Path("m").exists()


def test_the_estimator_and_a_stored_model_give_the_features():
    model = lw.MarkovRandomField(features=PATTERNS, steps=10).fit(STATES)
    assert (model.transform(STATES) == FEATURES).all()
    pairs = lw.MarkovRandomField(steps=1).fit_transform(STATES)
    assert (pairs == STATES[:, 1:] * STATES[:, :-1]).all()
    stored = lw.load(ROOT / "tests/stored/mrf.safetensors")
    assert (stored.transform(STATES) == FEATURES).all()
    assert stored.score_samples(STATES) == pytest.approx(log_probabilities(WEIGHTS, BIAS), abs=0.3)
