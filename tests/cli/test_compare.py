"""layerwise compare, against the formulas in NumPy and SciPy."""

import numpy as np
import pytest
from program import refusal, run, run_json
from reference import gram
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr


def compare(layers, *words):
    np.savez("a.npz", **layers)
    return run_json("compare", "a.npz", *words)


def similarity(a, b, rank):
    u, v = (np.linalg.eigh(gram(x, 0.1))[1][:, ::-1] for x in (a, b))
    return [((u[:, :d].T @ v[:, :d]) ** 2).sum() / len(a) for d in range(rank + 1)]


def hsic(a, b):
    """The unbiased estimate of Song et al. (2012), up to a factor."""
    n = len(a)
    k, m = (x @ x.T * (1 - np.eye(n)) for x in (a, b))
    return (k * m).sum() + k.sum() * m.sum() / (n - 1) / (n - 2) - 2 * k.sum(0) @ m.sum(0) / (n - 2)


@pytest.mark.parametrize("n", [100, 500])
def test_every_measure(rng, n):
    a = rng.normal(size=(n, 30))
    b = np.tanh(a @ rng.normal(size=(30, 50)) / 4) + 5
    result = compare({"a": a, "b": b})
    curve = similarity(a, b, n // 10)
    assert result["rows"] == result["columns"] == ["a", "b"]
    assert result["curves"][0][1] == result["curves"][1][0] == pytest.approx(curve, abs=1e-4)
    assert result["similarity"][0] == pytest.approx([0.1, curve[-1]], abs=1e-4)
    assert result["overlap"][0] == pytest.approx([1, curve[-1] * 10], abs=1e-3)
    assert result["cka"][0][1] == pytest.approx(hsic(a, b) / np.sqrt(hsic(a, a) * hsic(b, b)), 1e-4)
    assert result["rsa"][0][1] == pytest.approx(spearmanr(pdist(a), pdist(b))[0], 1e-4)
    assert result["cka_sd"] is None


def test_equal_distances_share_their_rank(rng):
    a = rng.integers(0, 2, (450, 20))
    result = compare({"a": a, "b": a[:, :14]})
    assert result["rsa"][0][1] == pytest.approx(spearmanr(pdist(a), pdist(a[:, :14]))[0], 1e-4)


def test_unrelated_layers_are_at_chance(rng):
    wide = compare(dict(zip("ab", rng.normal(size=(2, 32, 4096)))))
    assert abs(wide["cka"][0][1]) < 0.15
    result = compare(dict(zip("ab", rng.normal(size=(2, 600, 40)))), "--samples", 200, "--rank", 50)
    for key, chance in result["chance"].items():
        assert result[key][0][1] == pytest.approx(chance, abs=0.03)
        assert result[key + "_sd"][0][1] > 0


def test_two_models_whose_layers_share_names(rng):
    a, b, c = rng.normal(size=(3, 80, 6))
    np.savez("b.npz", first=b, second=1e20 * a)
    np.save("c.npy", c)
    result = compare({"first": a, "second": b}, "--with", "b.npz", "c.npy")
    assert result["rows"] == ["first", "second"]
    assert np.shape(result["cka"]) == (2, 3)
    assert np.argmax(result["overlap"], axis=1).tolist() == [1, 0]
    assert result["overlap"][0][1] == pytest.approx(1, abs=1e-5)
    assert "most like" in run("compare", "a.npz", "--with", "b.npz").stdout
    np.save("short.npy", c[:70])
    assert "70 rows" in refusal("compare", "a.npz", "--with", "short.npy")
    assert "--with LAYERS" in refusal("compare", "a.npz", "--with", status=2)


def test_degenerate_layers(rng):
    x = rng.normal(size=(60, 3))
    layers = {"x": x, "flat": np.ones((60, 3)), "apart": np.eye(60)}
    result = compare(layers, "--kernel", "linear", "--rank", "all", "--report", "r.html")
    assert result["cka"][0][1] is result["overlap"][0][1] is None
    assert any("'flat' is constant" in note for note in result["notes"])
    assert result["curves"][0][2] == pytest.approx((np.arange(61) / 60) ** 2, abs=1e-6)


def test_alternation(rng):
    a, b = rng.normal(size=(2, 100, 10))
    steps = rng.normal(size=(4, 100, 10))
    swinging = compare(dict(zip("pqrs", [a, b, a, b] + 0.1 * steps)))
    assert [(f["kind"], f["layers"]) for f in swinging["findings"]] == [("alternation", [*"pqrs"])]
    assert compare(dict(zip("pqrs", a + 0.5 * steps.cumsum(axis=0))))["findings"] == []
