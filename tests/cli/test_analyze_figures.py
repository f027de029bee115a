"""The figures of `analyze` against stored results and against a plain reference."""

import json

import numpy as np
import pytest
import reference
from program import analyze_unscaled as analyze
from program import run_json
from reference import blobs

TOLERANCES = [("auto", 3e-3), ("double", 1e-6)]


def assert_estimates_agree(found, expected):
    assert found["noise"] == pytest.approx(expected["noise"], abs=0.01)
    assert found["estimated_error"] == pytest.approx(expected["estimated_error"], abs=0.01)
    if "components" in expected:
        assert found["components"] == pytest.approx(expected["components"], rel=0.1, abs=2)


def assert_curves_agree(found, expected, resolved, tolerance):
    np.testing.assert_allclose(
        found[: resolved + 1], expected[: resolved + 1], atol=tolerance, rtol=0
    )


def lenet(shared, *words):
    folder = shared / "reference"
    result = run_json(
        "analyze",
        folder / "lenet-mnist.npz",
        "--labels",
        folder / "labels.npy",
        "--unscaled",
        *words,
    )
    return result, json.loads((folder / "expected.json").read_text())["layers"]


def test_lenet_layers(shared):
    result, expected = lenet(shared)
    assert [layer["name"] for layer in result["layers"]] == [layer["name"] for layer in expected]
    for found, wanted in zip(result["layers"], expected):
        assert_estimates_agree(found, wanted)
        assert found["auc"] == pytest.approx(wanted["auc"], abs=1e-3)
        assert found["signal"]
        assert not found["warnings"]
    assert {result["best"], *result["tied"]} >= {"fc2", "logits"}
    assert not {"input", "conv1"} & {result["best"], *result["tied"]}


@pytest.mark.parametrize(("precision", "tolerance"), TOLERANCES)
@pytest.mark.parametrize("width", range(3))
def test_lenet_widths(shared, width, precision, tolerance):
    result, expected = lenet(
        shared, "--quantiles", [0.1, 0.5, 0.9][width], "--precision", precision
    )
    for found, layer in zip(result["layers"], expected):
        wanted = layer["widths"][width]
        assert_curves_agree(found["curve"], wanted["curve"], wanted["resolved"], tolerance)
        assert_estimates_agree(found, wanted)


def plane(rng, n):
    x = rng.normal(size=(n, 2))
    return x, (x[:, 0] * x[:, 1] + 0.2 * rng.normal(size=n) > 0).astype(int)


def plane_in_many_dimensions(rng, n):
    x, labels = plane(rng, n)
    return x @ rng.normal(size=(2, 100)), labels


def line(rng, n):
    x = rng.uniform(-3, 3, size=(n, 1))
    return x, np.sinc(x) + 0.1 * rng.normal(size=(n, 1))


def tight_clusters(rng, n):
    x, labels = blobs(rng, n, 30)
    clusters = (labels + (rng.random(n) < 0.3)) % 3  # so that the score has signal too
    return x + 3000.0 * rng.normal(size=(3, 30))[clusters], labels


def uneven_targets(rng, n):
    x = rng.normal(size=(n, 15))
    return x, np.c_[1e6 * np.sin(x[:, 0]), 1e-3 * x[:, 1] * x[:, 2], 5 + rng.normal(size=n)]


def growing_features(rng, n):
    x, labels = blobs(rng, n, 2500, spread=8)
    return x * np.geomspace(1, 40, 2500, dtype=np.float32), labels


def forty_classes(rng, n):
    return blobs(rng, n, 40, classes=40, spread=1)


@pytest.mark.parametrize(
    ("make", "n", "rank"),
    [
        (plane, 700, None),
        (plane, 1500, 40),
        (plane_in_many_dimensions, 601, None),
        (line, 500, None),
        (tight_clusters, 500, None),
        (uneven_targets, 450, 450),
        (growing_features, 420, None),
        (forty_classes, 900, None),
        (blobs, 1500, 50),
        (lambda rng, n: blobs(rng, n, 2048, 2), 50, None),
        (lambda rng, n: blobs(rng, n, 3, 2, 0.3), 30, None),
    ],
)
def test_any_layer_agrees_with_the_reference(rng, make, n, rank):
    x, labels = make(rng, n)
    expected = reference.analyze(x, labels, rank=rank)
    for precision, tolerance in TOLERANCES:
        (found,) = analyze(
            x, labels, "--precision", precision, *(["--rank", rank] if rank else [])
        )["layers"]
        assert_curves_agree(found["curve"], expected.curve, expected.resolved, tolerance)
        assert_estimates_agree(found, vars(expected))


@pytest.mark.parametrize("threads", [1, 3])
def test_every_build_and_thread_count(rng, isa, threads):
    x, labels = blobs(rng, 613, 50)
    (found,) = analyze(x, labels, "--threads", threads, env={"LAYERWISE_ISA": isa})["layers"]
    np.testing.assert_allclose(found["curve"], reference.analyze(x, labels).curve, atol=3e-3)


def test_shift_scale_and_rotation_change_nothing(rng):
    x, labels = blobs(rng, 500, 40)
    rotation = np.linalg.qr(rng.normal(size=(40, 40)))[0]
    layers = {
        "plain": x,
        "shifted": x.astype(float) + 1e8,
        "huge": x * np.float32(1e20),
        "tiny": x * np.float32(1e-25),
        "vast": x.astype(float) * 1e300,
        "rotated": x @ rotation,
    }
    result = analyze(layers, labels)
    plain, *others = result["layers"]
    for other in others:
        np.testing.assert_allclose(other["curve"], plain["curve"], atol=1e-4, err_msg=other["name"])
        assert other["components"] == plain["components"]
    assert len(result["tied"]) == len(others)


def test_row_order_changes_nothing(rng):
    x, labels = blobs(rng, 500, 40)
    order = rng.permutation(500)
    first, second = analyze(x, labels)["layers"][0], analyze(x[order], labels[order])["layers"][0]
    np.testing.assert_allclose(first["curve"], second["curve"], atol=1e-4)


@pytest.mark.parametrize(("n", "rank"), [(60, 60), (450, 450), (1200, 20)])
def test_equal_eigenvalues_share_their_part(n, rank):
    # All rows are equally far apart: one constant component, and n - 1 that are tied.
    (layer,) = analyze(np.eye(n, dtype=np.uint8), np.arange(n) % 3, "--rank", rank)["layers"]
    line = np.minimum(1, 1 - (np.arange(rank + 1) - 1) / (n - 1))
    np.testing.assert_allclose(layer["curve"], line, atol=3e-3)
    assert not layer["signal"]


def test_a_minimum_at_the_edge_is_a_lower_bound(rng):
    x, labels = blobs(rng, 400, 30, classes=10, spread=0.5)
    cut, whole = analyze(x, labels, "--rank", 5)["layers"][0], analyze(x, labels)["layers"][0]
    assert (cut["dimension"], cut["dimension_at_least"]) == (5, True)
    assert whole["dimension"] >= 10
    assert not whole["dimension_at_least"]
