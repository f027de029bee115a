"""Layers and labels on which the figures would mislead, and the remedies."""

import numpy as np
import pytest
import reference
from program import analyze, refusal, save
from reference import blobs


def warnings_of(layer):
    return " ".join(layer["warnings"])


def test_constant_layers_do_no_harm(rng):
    x, labels = blobs(rng, 450)
    result = analyze({"zero": 0 * x, "good": x, "constant": 0 * x + 0.1}, labels)
    zero, good, constant = result["layers"]
    for layer in zero, constant:
        assert not layer["signal"]
        assert [layer[key] for key in ("dimension", "components", "noise", "estimated_error")] == [
            0,
            0,
            1,
            1,
        ]
        assert "constant" in warnings_of(layer)
    assert result["best"] == "good"
    assert good["noise"] == pytest.approx(reference.analyze(x, labels).noise, abs=1e-3)


@pytest.mark.parametrize("one_step_apart", [False, True])
def test_mostly_equal_rows(rng, one_step_apart):
    x, labels = blobs(rng, 500)
    x[:300] = x[0]
    if one_step_apart:
        x[:300] = np.nextafter(x[:300], rng.choice([-np.inf, np.inf], (300, 20)).astype(np.float32))
    (layer,) = analyze(x, labels)["layers"]
    assert "299 of 500 rows are duplicates" in warnings_of(layer)
    x[:300] = x[0]
    assert layer["noise"] == pytest.approx(reference.analyze(x, labels).noise, abs=0.01)


def test_unique_removes_the_signal_that_copies_fake(rng):
    x, labels = np.tile(rng.normal(size=(100, 30)), (5, 1)), np.tile(rng.integers(3, size=100), 5)
    (copied,) = analyze(x, labels)["layers"]
    assert copied["noise"] < 1e-6
    assert "--unique" in warnings_of(copied)
    result = analyze(x, labels, "--unique")
    assert (result["samples"], result["best"]) == (100, None)
    assert "400 of 500" in result["notes"][0]


def test_a_huge_unit_is_named_and_standardize_mends_it(rng):
    x, labels = blobs(rng, 500, 30)
    x[:, 6] *= 100
    (drowned,) = analyze(x, labels)["layers"]
    (mended,) = analyze(x, labels, "--standardize")["layers"]
    assert "column 7" in warnings_of(drowned)
    assert "--standardize" in warnings_of(drowned)
    assert not mended["warnings"]
    np.testing.assert_allclose(
        mended["curve"], reference.analyze(x / x.std(axis=0), labels).curve, atol=1e-3
    )


@pytest.mark.parametrize("n", [30, 500])
def test_a_huge_row_is_named(rng, n):
    x, labels = blobs(rng, n, classes=2, spread=1)
    x[17] *= 100
    (layer,) = analyze(x, labels)["layers"]
    assert "row 18" in warnings_of(layer)
    assert layer["signal"]


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("samples", [20, 2000])
def test_a_missing_value_is_placed(rng, value, samples):
    x, labels = blobs(rng)
    broken = x.copy()
    broken[41, 7] = value
    message = refusal("analyze", *save({"fine": x, "broken": broken}, labels), "--samples", samples)
    for part in "layers.npz", "'broken'", "row 42", "column 8", "--drop-missing":
        assert part in message


def test_missing_values_can_be_dropped(rng):
    x, labels = blobs(rng)
    broken = x.copy()
    broken[[3, 41], 7] = np.nan
    by_row = analyze(broken, labels, "--drop-missing")
    without_rows = analyze(np.delete(x, [3, 41], 0), np.delete(labels, [3, 41]))
    assert by_row["layers"] == without_rows["layers"]
    by_column = analyze(broken, labels, "--drop-missing-columns")
    assert by_column["layers"] == analyze(np.delete(x, 7, 1), labels)["layers"]


@pytest.mark.parametrize("n", [200, 1500])
def test_a_one_hot_code_has_no_noise(n):
    labels = np.arange(n) % 20 // 2
    (layer,) = analyze(np.eye(20)[labels], labels, "--rank", 60)["layers"]
    assert 0 <= layer["noise"] < 1e-9
    assert min(layer["curve"]) >= 0
    assert layer["dimension"] == 10


def test_unrelated_labels_have_no_best_layer(rng):
    result = analyze(
        {"a": rng.normal(size=(500, 30)), "b": rng.normal(size=(500, 3))}, np.arange(500) % 5
    )
    assert (result["best"], result["tied"]) == (None, [])
    assert [layer["signal"] for layer in result["layers"]] == [False, False]


@pytest.mark.parametrize("kind", ["two", "ten", "rare", "heavy"])
def test_false_signals_are_as_rare_as_promised(rng, kind):
    n, runs = 120, 300
    labels = {
        "two": np.arange(n) % 2,
        "ten": np.arange(n) % 10,
        "rare": (np.arange(n) < 3).astype(int),
        "heavy": rng.standard_cauchy(n),
    }[kind]
    layers = {f"l{i}": rng.standard_t(2, size=(n, 5)) for i in range(runs)}
    found = sum(layer["signal"] for layer in analyze(layers, labels)["layers"])
    assert found <= 9  # 3 are expected at 1%, and 10 or more have a chance of 0.1%


def test_the_tail_bound_agrees_with_shuffles(rng):
    n = 80
    labels = np.arange(n) % 2
    layers = {
        f"l{i}": rng.normal(size=(n, 4)) + shift * labels[:, None]
        for i, shift in enumerate(np.linspace(0, 1.5, 24))
    }
    shuffles = np.array(
        [reference.label_matrix(rng.permutation(labels))[:, 0] for _ in range(2000)]
    ).T
    d = np.arange(1, n // 2 + 1)[:, None]
    agreed = {True: 0, False: 0}
    for layer, x in zip(analyze(layers, labels, "--quantiles", 0.5)["layers"], layers.values()):
        vectors = np.linalg.eigh(reference.gram(x, 0.5))[1][:, ::-1][:, : n // 2]
        gain = np.cumsum(2 * (vectors.T @ shuffles) ** 2, axis=0)
        strong, weak = gain / d, (1 - gain) / (n - d)
        with np.errstate(divide="ignore"):
            losses = np.where(
                strong > weak, d / n * np.log(strong) + (1 - d / n) * np.log(weak), np.inf
            )
        p = np.mean(losses.min(axis=0) <= reference.analyze(x, labels, [0.5]).loss)
        if p == 0 or p > 0.05:
            assert layer["signal"] == (p == 0), p
            agreed[layer["signal"]] += 1
    assert min(agreed.values()) >= 5


def test_many_classes_are_drawn_whole(rng):
    x, labels = blobs(rng, 6000, 40, classes=200, spread=0.1)
    (layer,) = analyze(x, labels, "--samples", 400)["layers"]
    assert "whole classes" in warnings_of(layer)
    assert layer["noise"] < 0.02


def test_many_small_classes_are_a_warning(rng):
    (layer,) = analyze(*blobs(rng, 300, classes=60, spread=0.1))["layers"]
    assert "60 classes" in warnings_of(layer)


def test_balance_shows_a_layer_blind_to_rare_classes(rng):
    labels = np.r_[np.arange(960) % 2, np.repeat([2, 3, 4, 5], 15)]
    centres = 6 * np.eye(6)
    noise = rng.normal(size=(len(labels), 6))
    layers = {"blind": centres[np.minimum(labels, 2)] + noise, "seeing": centres[labels] + noise}
    plain = analyze(layers, labels)["layers"]
    assert "--balance" in warnings_of(plain[0])
    assert plain[0]["estimated_error"] < 0.15
    result = analyze(layers, labels, "--balance")
    assert (result["samples"], result["best"]) == (90, "seeing")
    assert result["layers"][0]["estimated_error"] > 0.5
