"""Predictions that must not mislead: repeated rows, other units, unlike targets, and 90% intervals.

Each figure is measured on fresh rows from the same distribution.
"""

import csv

import layerwise as lw
import numpy as np
import pytest
from program import ROOT, refusal, run, run_json
from scipy.special import expit
from sklearn.linear_model import RidgeCV
from sklearn.metrics import log_loss, r2_score

METHODS = ["ridge", "gp", "parzen", "lrde"]
every_predictor = pytest.mark.parametrize("name", ["train ridge", *METHODS])


def curve(rng, rows, noise=0.4):
    x = rng.uniform(-1, 1, (rows, 2))
    return x, np.cos(3 * x[:, 0]) + x[:, 1] + noise * rng.normal(size=rows)


def predict(name, x, y, new, groups=None):
    """Means and standard deviations."""
    if name == "train ridge":
        return lw.KernelRidge().fit(x, y, groups).predict(new, return_std=True)
    result = lw.reliability(x, y, new, name, groups=groups, task="regress")
    return result.mean, np.sqrt(result.variance)


def coverage(mean, deviation, y):
    return np.mean(abs(y - mean) <= 1.645 * deviation, axis=0)


@every_predictor
def test_intervals_hold_under_skewed_noise_and_widen_outside_the_data(rng, name):
    x, y = curve(rng, 1900, noise=0)
    y += 0.3 * rng.exponential(size=1900)
    mean, deviation = predict(name, x[:400], y[:400], np.r_[x[400:], [[4, 4]]])
    assert coverage(mean[:-1], deviation[:-1], y[400:]) == pytest.approx(0.9, abs=0.04)
    assert deviation[-1] > 1.5 * np.median(deviation)


@every_predictor
@pytest.mark.parametrize("jitter", [0, 1e-3])
def test_copies_of_the_rows_tell_nothing_new(rng, name, jitter):
    (x, y), (new, truth) = curve(rng, 90), curve(rng, 600)
    once = r2_score(truth, predict(name, x, y, new)[0])
    copies = x.repeat(4, axis=0) + jitter * rng.normal(size=(360, 2))
    mean, deviation = predict(name, copies, y.repeat(4), new)
    assert r2_score(truth, mean) > once - 0.05
    assert coverage(mean, deviation, truth) > 0.82


@every_predictor
def test_intervals_are_for_new_groups(rng, name):
    """A subject's rows are alike, and share an offset that nothing predicts."""
    subjects = np.arange(260).repeat(5)
    x = rng.normal(size=(260, 8))[subjects] + 0.5 * rng.normal(size=(1300, 8))
    y = x[:, 0] + rng.normal(size=260)[subjects]
    found = predict(name, x[:300], y[:300], x[300:], groups=subjects[:300])
    assert coverage(*found, y[300:]) == pytest.approx(0.9, abs=0.08)


@every_predictor
def test_the_units_of_a_column_do_not_matter(rng, name):
    (x, y), (new, truth) = curve(rng, 120, 0.1), curve(rng, 300, 0.1)
    units = np.array([1e-3, 50])
    plain = r2_score(truth, predict(name, x, y, new)[0])
    assert r2_score(truth, predict(name, x * units, y, new * units)[0]) > plain - 0.02


def test_faint_columns_of_noise_are_not_blown_up(rng):
    x, y = curve(rng, 400, 0.1)
    x = np.c_[x, 0.01 * rng.normal(size=(400, 30))]
    assert lw.KernelRidge().fit(x[:150], y[:150]).score(x[150:], y[150:]) > 0.95
    assert lw.reliability(x[:150], y[:150], x[150:]).scale == "none"


def test_one_huge_column_among_faint_and_useful_ones_is_capped(rng):
    x = rng.normal(size=(600, 21)) * np.r_[1e4, [1] * 11, [0.01] * 9]
    y = x[:, 0] / 1e4 + x[:, 1:12].sum(axis=1) / 3 + np.cos(x[:, 1])
    model = lw.KernelRidge().fit(x[:200], y[:200])
    assert model.training_.settings["scale"] == "capped"
    model.save("model")
    again = lw.load("model").fit(x[:200], y[:200])
    np.testing.assert_allclose(again.predict(x[200:]), model.predict(x[200:]), atol=1e-6)


@pytest.mark.parametrize("name", ["train ridge", "ridge"])
def test_each_target_has_its_own_penalty_and_interval(rng, name):
    x, y = curve(rng, 900, noise=0.01)
    y = np.c_[y, 100 * rng.normal(size=(900, 6))]
    mean, deviation = predict(name, x[:200], y[:200], x[200:])
    scores = r2_score(y[200:], mean, multioutput="raw_values")
    assert scores[0] > 0.99
    assert scores[1:].min() > -0.1
    np.testing.assert_allclose(coverage(mean, deviation, y[200:]), 0.9, atol=0.07)


def test_the_default_mean_keeps_up_with_linear_ridge(rng):
    x = rng.normal(size=(1200, 12))
    y = x @ rng.normal(size=12) + 2 * rng.normal(size=1200)
    linear = RidgeCV().fit(x[:200], y[:200]).score(x[200:], y[200:])
    assert r2_score(y[200:], lw.reliability(x[:200], y[:200], x[200:]).mean) > linear - 0.02


@pytest.mark.parametrize("follows", ["the mean", "a feature"])
def test_the_default_intervals_follow_the_noise(rng, follows):
    x = rng.uniform(0, 1, (2000, 10 if follows == "the mean" else 2))
    noise = 0.05 + 0.5 * x[:, 0 if follows == "the mean" else 1]
    y = 5 * x[:, 0] + noise * rng.normal(size=2000)
    mean, deviation = predict(None, x[:400], y[:400], x[400:])
    assert np.corrcoef(deviation, noise[400:])[0, 1] > 0.85
    loud = noise[400:] > 0.3
    assert coverage(mean[loud], deviation[loud], y[400:][loud]) > 0.83


@pytest.mark.parametrize("several", [False, True])
def test_probabilities_are_nearly_the_true_ones(rng, several):
    x = rng.normal(size=(2400, 2))
    truth = expit(2 * x if several else 2 * x[:, 0])
    y = (rng.random(truth.shape) < truth).astype(int)
    model = lw.KernelRidgeClassifier().fit(x[:400], y[:400])
    found = model.predict_proba(x[400:]) if several else model.predict_proba(x[400:])[:, 1]
    best = log_loss(y[400:].ravel(), truth[400:].ravel())
    assert log_loss(y[400:].ravel(), found.ravel()) < best + 0.03
    np.testing.assert_array_equal(found > 0.5, model.predict(x[400:]))
    np.testing.assert_array_equal(found > 0.5, model.decision_function(x[400:]) > 0)


def test_the_commands_give_the_same_intervals(rng):
    x, y = curve(rng, 60)
    groups = np.arange(60) // 3
    np.savetxt("t.csv", np.c_[x, y, groups], delimiter=",", header="a,b,y,who", comments="")
    labels = ["--labels", "t.csv:y", "--groups", "t.csv:who"]
    run("train", "ridge", "--inputs", "t.csv", *labels, "--out", "m")
    words = ["predict", "m", "--inputs", "t.csv", "--error-bars"]
    expected = np.column_stack(predict("train ridge", x, y, x, groups))
    np.testing.assert_allclose(run_json(*words)["error_bars"], expected[:, 1])
    printed = list(csv.reader(run(*words).stdout.splitlines()))
    np.testing.assert_allclose(np.array(printed, float), expected, rtol=1e-4)
    run(*words, "--out", "p.csv")
    written = np.genfromtxt("p.csv", delimiter=",", names=True)
    np.testing.assert_allclose(np.c_[written["prediction"], written["error_bar"]], expected)

    found = run_json("reliability", "--train", "t.csv", *labels, "--test", "t.csv")
    np.testing.assert_allclose(found["variance"], predict(None, x, y, x, groups)[1] ** 2)
    assert found["evaluation"]["coverage_90"] == pytest.approx(0.9, abs=0.04)


def test_error_bars_are_refused_where_there_are_none(rng):
    np.save("x.npy", rng.normal(size=(20, 1)))
    words = ["--inputs", "x.npy", "--error-bars"]
    assert "train it again" in refusal("predict", ROOT / "tests/stored/ridge.safetensors", *words)
    lw.KernelRidgeClassifier().fit(np.load("x.npy"), np.arange(20) % 2).save("m")
    assert "--probabilities" in refusal("predict", "m", *words, status=2)
    shares = run_json("predict", "m", "--inputs", "x.npy", "--probabilities")["predictions"]
    assert np.min(shares) > 0
    np.testing.assert_allclose(np.sum(shares, axis=1), 1)


@pytest.mark.parametrize("name", ["train ridge", "ridge"])
@pytest.mark.parametrize("bend", [0, 1])
def test_the_default_keeps_up_with_a_linear_model_in_a_long_tail(name, bend):
    errors = np.zeros(2)
    for rng in map(np.random.default_rng, range(4)):
        x = rng.lognormal(sigma=0.6, size=(300, 2))
        x[150:160] *= 6
        y = x[:, 0] + bend * np.sin(3 * x[:, 1]) + 0.2 * rng.normal(size=300)
        ours, _ = predict(name, x[:150], y[:150], x[150:])
        linear = RidgeCV().fit(x[:150], y[:150]).predict(x[150:])
        errors += np.square([ours - y[150:], linear - y[150:]]).mean(axis=1)
    assert errors[0] < 1.2 * errors[1]


def test_each_target_is_linear_or_not_and_stays_so_when_stored(rng):
    x = rng.normal(size=(200, 2))
    y = np.c_[x @ [1, 2], x.prod(axis=1)] + 0.1 * rng.normal(size=(200, 2))
    model = lw.KernelRidge().fit(x, y)
    assert model.training_.kernel_shares[0] < model.training_.kernel_shares[1] == 1
    model.save("ridge.model")
    far, near = lw.load("ridge.model").predict([[50, 50], [1, -1]])
    assert far[0] == pytest.approx(150, rel=0.02)
    assert near[1] == pytest.approx(-1, abs=0.1)
