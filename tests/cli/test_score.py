"""The held-out score against refits and scikit-learn's metrics; its errors, ties and signal."""

import numpy as np
import pytest
import reference
from program import analyze, refusal, run, save, with_groups
from reference import blobs
from sklearn.linear_model import RidgeClassifierCV
from sklearn.metrics import average_precision_score, r2_score
from sklearn.model_selection import cross_val_score


def score(*arguments):
    return analyze(*arguments, "--score-only")


def first(*arguments):
    return score(*arguments)["layers"][0]


@pytest.mark.parametrize(("n", "size"), [(90, 1), (450, 30), (500, 250)])
def test_accuracy_is_that_of_refits(rng, n, size):
    x, labels = blobs(rng, n, spread=3)
    x *= rng.lognormal(size=20)
    groups = rng.permutation(n) // size
    hits = reference.held_out(x, np.eye(4)[labels], groups).argmax(axis=1) == labels
    result = score(x, labels, *(with_groups(groups) if size > 1 else []))
    (layer,) = result["layers"]
    assert (result["metric"], result["held_out"]) == ("accuracy", "groups" if size > 1 else "rows")
    assert result["chance"] == np.bincount(labels).max() / n
    assert layer["score"] == pytest.approx(hits.mean())
    by_group = np.bincount(groups, hits) / size
    assert layer["score_se"] == pytest.approx(by_group.std(ddof=1) / np.sqrt(len(by_group)))


def test_r2_is_that_of_refits(rng):
    x = rng.normal(size=(450, 6))
    y = np.c_[1e5 + 1e3 * np.sin(x[:, 0]), 1e-3 * x[:, 1] * x[:, 2], rng.normal(size=450)]
    groups = rng.permutation(450) // 45
    each = r2_score(y, reference.held_out(x, y, groups), multioutput="raw_values")
    result = score(x, y, *with_groups(groups))
    assert (result["metric"], result["chance"]) == ("r2", 0)
    assert result["layers"][0]["target_scores"] == pytest.approx(each, abs=1e-3)
    assert result["layers"][0]["score"] == pytest.approx(each.mean(), abs=1e-3)


def test_average_precision_and_its_error(rng):
    x = rng.normal(size=(200, 6))
    y = (x[:, :3] + rng.normal(size=(200, 3)) > [0, 0.5, 1]).astype(int)
    predicted = reference.held_out(x, y)
    result = score(x, y)
    assert (result["metric"], result["chance"]) == ("average_precision", pytest.approx(y.mean()))
    assert result["layers"][0]["score"] == pytest.approx(average_precision_score(y, predicted))
    draws = rng.integers(200, size=(150, 200))
    spread = np.std([average_precision_score(y[rows], predicted[rows]) for rows in draws])
    assert result["layers"][0]["score_se"] == pytest.approx(spread, rel=0.2)


def test_a_linear_kernel_gives_a_linear_probe(rng):
    x, labels = blobs(rng, 300, 150, spread=6)
    probe = cross_val_score(RidgeClassifierCV(np.logspace(0, 6, 7)), x, labels, cv=20).mean()
    assert first(x, labels, "--kernel", "linear")["score"] == pytest.approx(probe, abs=0.03)
    ring = np.linalg.norm(x[:, :2] - x[:, :2].mean(axis=0), axis=1) > 7
    assert first(x[:, :2], ring)["score"] > 0.9
    assert not first(x[:, :2], ring, "--kernel", "linear")["signal"]


def test_score_only_changes_no_score(rng):
    x, labels = blobs(rng, 500)
    whole, alone = analyze(x, labels)["layers"][0], first(x, labels)
    assert [alone[key] for key in ("noise", "components", "curve")] == [None] * 3
    assert all(whole[key] == alone[key] for key in ("score", "score_se", "p_value"))
    table = run("analyze", *save(x, labels), "--score-only", "--report", "report.html").stdout
    assert table.splitlines()[2].split() == ["layer", "accuracy"]
    assert "--score-only" in refusal(
        "analyze", *save(x, labels), "--score-only", "--measures", "loo", status=2
    )


def test_huge_units_and_rows_hide_no_layer(rng):
    x, labels = blobs(rng, 500, 30, spread=3)
    layers = {name: x.copy() for name in ("plain", "unit", "row", "clusters")}
    layers["unit"][:, 3] *= 1e4
    layers["row"][7] *= 100
    layers["clusters"][::10] += 1e4
    plain, unit, row, clusters = (layer["score"] for layer in score(layers, labels)["layers"])
    assert [unit, row] == pytest.approx([plain, plain], abs=0.02)
    assert clusters == pytest.approx(plain, abs=0.08)


def test_a_rare_class_counts_as_much_as_the_common_one(rng):
    labels = (rng.permutation(1000) < 10).astype(int)
    noise = rng.normal(size=(1000, 10))
    result = score({"blind": noise, "seeing": noise + 2 * labels[:, None]}, labels)
    blind, seeing = result["layers"]
    assert (result["metric"], result["chance"], result["best"]) == (
        "balanced_accuracy",
        0.5,
        "seeing",
    )
    assert seeing["score"] > 0.9
    assert not blind["signal"]
    assert first(noise, labels, "--metric", "accuracy")["score"] == pytest.approx(0.99)


def test_a_subsample_keeps_a_rare_class(rng):
    labels = (rng.permutation(20000) < 30).astype(int)
    x = rng.normal(size=(20000, 5)) + 3 * labels[:, None]
    assert first(x, labels, "--samples", 200)["score"] > 0.95


def test_a_metric_must_suit_the_labels(rng):
    x = rng.normal(size=(40, 3))
    assert "--task" in refusal(
        "analyze", *save(x, x[:, 0]), "--metric", "balanced-accuracy", status=2
    )


def test_minus_one_hundred_is_no_label(rng):
    x, labels = blobs(rng)
    kept = rng.random(300) < 0.7
    assert (
        score(x, np.where(kept, labels, -100))["layers"] == score(x[kept], labels[kept])["layers"]
    )
    temperatures = np.r_[-100, rng.normal(-60, 30, size=299)]
    assert score(x, temperatures)["samples"] == 300


def test_ties_are_paired(rng):
    target, noise = rng.normal(size=(2, 400, 1))
    layers = {"a": target + noise, "copy": target + noise, "b": target + 1.05 * noise}
    result = score(layers, target)
    a, _, b = result["layers"]
    assert a["score"] - b["score"] < a["score_se"]
    assert (result["best"], result["tied"]) == ("a", ["copy"])


def test_only_tied_layers_get_more_rows(rng):
    target = rng.normal(size=(5000, 1))
    blurs = {"a": 0.5, "b": 0.5, "far": 2}
    layers = {name: target + blur * rng.normal(size=(5000, 1)) for name, blur in blurs.items()}
    once, more = (
        score(layers, target, "--samples", 200, *words) for words in (["--repeats", 1], [])
    )
    assert [layer["subsamples"] for layer in once["layers"]] == [1, 1, 1]
    assert [layer["subsamples"] for layer in more["layers"]] == [4, 4, 1]
    assert more["layers"][0]["score_se"] < 0.7 * once["layers"][0]["score_se"]


@pytest.mark.parametrize("kind", ["two", "ten", "rare", "numbers", "heavy", "several"])
@pytest.mark.parametrize("features", [2, 50])
def test_p_values_hold_their_level(rng, kind, features):
    n, count = 120, 400
    labels = {
        "two": np.arange(n) % 2,
        "ten": np.arange(n) % 10,
        "rare": (np.arange(n) < 5).astype(int),
        "numbers": rng.normal(size=n),
        "heavy": rng.standard_cauchy(n),
        "several": (rng.random((n, 4)) < 0.3).astype(int),
    }[kind]
    layers = {f"l{i}": rng.standard_t(3, size=(n, features)) for i in range(count)}
    result = score(layers, labels)
    assert result["best"] is None
    # An adjusted p-value under 1 is one of under 1 / count: one is expected, and five have 0.4%.
    assert sum(layer["p_value"] < 1 for layer in result["layers"]) < 5


def test_p_values_are_adjusted_for_the_layers(rng):
    x, labels = blobs(rng, 200, spread=5)
    alone = first(x, labels)["p_value"]
    assert 0 < alone < 1e-3
    assert first(dict.fromkeys("abc", x), labels)["p_value"] == pytest.approx(3 * alone)
