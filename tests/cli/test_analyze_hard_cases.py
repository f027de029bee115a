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
    assert good["noise"] == pytest.approx(
        reference.analyze(reference.capped(x), labels).noise, abs=1e-3
    )


@pytest.mark.parametrize("one_step_apart", [False, True])
def test_mostly_equal_rows(rng, one_step_apart):
    x, labels = blobs(rng, 500)
    x[:300] = x[0]
    if one_step_apart:
        x[:300] = np.nextafter(x[:300], rng.choice([-np.inf, np.inf], (300, 20)).astype(np.float32))
    result = analyze(x, labels, "--unscaled")
    assert "299 of 500 rows repeat another" in result["notes"][0]
    assert (result["held_out_count"], result["spectrum_samples"]) == (201, 201)
    once = np.r_[0, 300:500]
    expected = reference.analyze(x[once], labels[once]).curve
    np.testing.assert_allclose(result["layers"][0]["curve"], expected, atol=1e-3)


def test_unique_keeps_copies_once(rng):
    x, labels = np.tile(rng.normal(size=(100, 30)), (5, 1)), np.tile(rng.integers(3, size=100), 5)
    result = analyze(x, labels, "--unique")
    assert (result["samples"], result["best"]) == (100, None)
    assert "400 of 500" in result["notes"][0]


def test_a_huge_unit_is_named_where_it_is_not_capped(rng):
    x, labels = blobs(rng, 500, 30)
    x[:, 6] *= 100
    (drowned,) = analyze(x, labels, "--unscaled")["layers"]
    (mended,) = analyze(x, labels, "--standardize")["layers"]
    assert "column 7" in warnings_of(drowned)
    assert "--unscaled" in warnings_of(drowned)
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
    assert analyze(layers, labels)["layers"][0]["score"] > 0.94
    result = analyze(layers, labels, "--balance")
    assert (result["samples"], result["best"], result["tied"]) == (1020, "seeing", [])
    assert result["layers"][0]["score"] < 0.65
    assert result["layers"][0]["estimated_error"] is None
    assert "rare classes flatter" in warnings_of(result["layers"][0])
