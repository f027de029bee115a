"""Kernels and optional measures, each against scikit-learn or a brute-force computation."""

import numpy as np
import pytest
from program import analyze_unscaled as analyze
from program import refusal, run, run_json, save, with_groups
from reference import blobs, curve_of, gram, label_matrix
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import KernelPCA
from sklearn.linear_model import LogisticRegression, RidgeClassifierCV, RidgeCV
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import KernelCenterer, scale

ONE_WIDTH = ["--quantiles", 0.5]


def layer(*arguments):
    return analyze(*arguments)["layers"][0]


def components(x, count):
    return np.linalg.eigh(gram(x, 0.5))[1][:, ::-1][:, :count]


def held_out(u, y, groups):
    """Predictions of least squares on the columns of u, refitted without each group."""
    predicted = np.empty_like(y)
    for group in np.unique(groups):
        out = groups == group
        predicted[out] = u[out] @ np.linalg.lstsq(u[~out], y[~out], rcond=None)[0]
    return predicted


def held_out_errors(x, labels, groups, rank):
    u, y = components(x, rank), label_matrix(labels)
    return np.array([((held_out(u[:, :d], y, groups) - y) ** 2).sum() for d in range(1, rank + 1)])


def penalties(x):
    return 10 ** np.arange(-3, 4.1, 0.5) * x.var(axis=0).sum()


@pytest.mark.parametrize("n", [90, 450])
def test_laplacian_kernel(rng, n):
    x, labels = blobs(rng, n, features=1100, spread=6)
    x[:, 1050:] *= 4  # a later block of features in a larger unit
    kernel = np.exp(-cdist(x, x, "cityblock") / np.median(pdist(x, "cityblock")))
    found = layer(x, labels, "--kernel", "laplacian", *ONE_WIDTH)["curve"]
    assert found == pytest.approx(curve_of(kernel, label_matrix(labels))[0][: n // 2 + 1], abs=2e-3)


@pytest.mark.parametrize("precision", ["auto", "double"])
@pytest.mark.parametrize(("n", "features"), [(30, 3), (50, 2048), (450, 3)])
def test_linear_kernel(rng, precision, n, features):
    x, labels = blobs(rng, n, features, classes=2, spread=1)
    x = (x + 2).astype(float)
    found = layer(x, labels, "--kernel", "linear", "--precision", precision)["curve"]
    assert found == pytest.approx(
        curve_of(x @ x.T, label_matrix(labels))[0][: n // 2 + 1], abs=1e-6
    )
    if features == 3:
        assert np.ptp(np.diff(found[3:])) < 1e-9


def test_a_precomputed_kernel_follows_the_subsample(rng):
    x, labels = blobs(rng)
    x = x.astype(float)
    given = layer(x @ x.T, labels, "--kernel", "precomputed", "--samples", 100)
    made = layer(x, labels, "--kernel", "linear", "--samples", 100)
    assert given["curve"] == pytest.approx(made["curve"], abs=1e-6)


def test_what_is_no_kernel_is_refused(rng):
    x, labels = blobs(rng, 40)
    for matrix, cause in [(x, "square"), (cdist(x, x), "distances"), (np.tri(40), "symmetry")]:
        assert cause in refusal("analyze", *save(matrix, labels), "--kernel", "precomputed")


def test_centred_kernel_and_uncentred_labels(rng):
    x, labels = blobs(rng, 120)
    centred = curve_of(KernelCenterer().fit_transform(gram(x, 0.5)), label_matrix(labels))[0]
    found = layer(x, labels, "--center-kernel", "--rank", "all", *ONE_WIDTH)
    assert found["curve"] == pytest.approx(centred, abs=1e-6)
    plain = curve_of(gram(x, 0.5), np.eye(4)[labels] / np.sqrt(120))[0]
    found = layer(x, labels, "--uncentered-labels", *ONE_WIDTH)
    assert found["curve"] == pytest.approx(plain[:61], abs=1e-6)
    assert not layer(x, rng.permutation(labels), "--uncentered-labels")["signal"]


def test_boundary_keeps_the_ball_about_the_class_means(rng):
    x, labels = blobs(rng, classes=2)
    centre = (x[labels == 0].mean(axis=0) + x[labels == 1].mean(axis=0)) / 2
    near = np.argsort(np.linalg.norm(x - centre, axis=1))[:100]
    assert layer(x, labels, "--boundary", 100)["curve"] == pytest.approx(
        layer(x[near], labels[near])["curve"], abs=1e-6
    )


def test_leave_one_out_and_what_follows_from_it(rng):
    x, labels = blobs(rng, 80, spread=2.5)
    words = ["--measures", "loo,class-errors,suspects", "--rank", 15, "--out", "rows.npz"]
    found = layer(x, labels, *words, *ONE_WIDTH)
    errors = held_out_errors(x, labels, np.arange(80), 15)
    assert found["loo_dimension"] == errors.argmin() + 1
    assert found["loo_error"] == pytest.approx(errors.min())
    u = components(x, errors.argmin() + 1)
    denoised = held_out(u, label_matrix(labels), np.arange(80)).argmax(axis=1)
    assert (np.load("rows.npz")["layer.denoised"] == denoised).all()
    assert {s["row"] for s in found["suspects"]} == set(np.flatnonzero(denoised != labels)) != set()
    assert found["class_errors"] == pytest.approx(
        [(denoised[labels == c] != c).mean() for c in range(4)]
    )


def test_logistic_curve(rng):
    x, labels = blobs(rng, 200, spread=3)
    result = analyze(x, labels, "--measures", "logistic", "--rank", 18, *ONE_WIDTH)
    assert result["logistic_dimensions"] == [1, 2, 3, 4, 6, 8, 12, 16, 18]
    u = components(x, 18) * np.sqrt(200)
    model = LogisticRegression(C=100, fit_intercept=False, tol=1e-8, max_iter=2000)
    for d, found in zip(result["logistic_dimensions"], result["layers"][0]["logistic_curve"]):
        assert found == pytest.approx(
            1 - model.fit(u[:, :d], labels).score(u[:, :d], labels), abs=0.011
        )


@pytest.mark.parametrize(
    ("n", "features", "kernel"), [(450, 20, "gaussian"), (100, 300, "laplacian")]
)
def test_probes_and_effective_dimension(rng, n, features, kernel):
    x, labels = blobs(rng, n, features, spread=5)
    found = layer(x, labels, "--measures", "ridge,knn,effective-dimension", "--kernel", kernel)
    x = x.astype(float)
    ridge = RidgeClassifierCV(penalties(x)).fit(x, labels)
    u = np.c_[np.ones(n), x]
    penalty = ridge.alpha_ * np.diag(np.arange(features + 1) > 0)
    hat = u @ np.linalg.solve(u.T @ u + penalty, u.T)
    y = np.eye(4)[labels]
    scores = y - (y - hat @ y) / (1 - np.diag(hat))[:, None]
    assert found["ridge_error"] == pytest.approx(
        (scores.argmax(axis=1) != labels).mean(), abs=1 / n
    )
    neighbours = KNeighborsClassifier(5).fit(x, labels).predict(None)
    assert found["knn_error"] == pytest.approx((neighbours != labels).mean())
    variances = np.linalg.eigvalsh(np.cov(x.T))
    assert found["effective_dimension"] == pytest.approx(
        variances.sum() ** 2 / (variances**2).sum(), 1e-4
    )


def test_numeric_targets(rng):
    x = rng.normal(size=(200, 6))
    target = 50 + 10 * x[:, 0] + rng.normal(size=200)
    target[17] += 40
    found = layer(x, target, "--measures", "all")
    expected = -RidgeCV(penalties(x)).fit(x, target).best_score_ / target.var()
    assert found["ridge_error"] == pytest.approx(expected, 1e-6)
    assert found["suspects"][0]["row"] == 17
    assert found["suspects"][0]["predicted"] == pytest.approx(target[17] - 40, abs=6)


def test_coordinates_of_rows_outside_the_sample(rng):
    x, labels = blobs(rng, 200, classes=2)
    x = x.astype(float)
    words = ["--coordinates", 3, "--center-kernel", "--boundary", 120, "--out", "rows.npz"]
    analyze(x, labels, *words, *ONE_WIDTH)
    sample = x[np.argsort(np.linalg.norm(x - x.mean(axis=0), axis=1))[:120]]
    peer = KernelPCA(3, kernel="rbf", gamma=1 / np.median(pdist(sample, "sqeuclidean")))
    assert np.load("rows.npz")["layer.coordinates"] == pytest.approx(
        peer.fit(sample).transform(x), abs=1e-5
    )


@pytest.mark.parametrize("features", [40, 1300])
def test_refine_prefers_what_a_linear_probe_can_use(rng, features):
    labels = np.arange(600) % 2
    signs = 2 * labels[:, None] - 1
    ring = rng.normal(size=(600, 2))
    ring *= (2 + signs) / np.linalg.norm(ring, axis=1, keepdims=True)
    flat = rng.normal(size=(600, features)) + 1.6 * signs / np.sqrt(features)
    layers = {"ring": ring, "flat": flat}
    result = analyze(layers, labels, "--refine", "--samples", 400, "--repeats", 1)
    first, second = result["refined"]["layers"]
    assert (first["name"], result["best"], result["tied"]) == ("ring", "flat", [])
    peer = max(
        cross_val_score(LogisticRegression(C=c / features), scale(flat), labels, cv=3).mean()
        for c in (1, 10, 100)
    )
    assert second["error"] == pytest.approx(1 - peer, abs=0.03)


def test_refine_does_not_tie_a_layer_that_is_clearly_worse(rng):
    labels = np.arange(300) % 2
    clean = (2 * labels[:, None] - 1) + 0.05 * rng.normal(size=(300, 1))
    layers = {"clean": clean, "cluttered": np.hstack([clean, 8 * rng.normal(size=(300, 10))])}
    result = analyze(layers, labels, "--refine")
    assert [entry["error"] for entry in result["refined"]["layers"]] == [0, 0]
    assert (result["best"], result["tied"]) == ("clean", [])


def test_refine_takes_the_ridge_probe_for_numeric_targets(rng):
    x = rng.normal(size=(150, 4))
    layers = {"blurred": x + rng.normal(size=x.shape), "sharp": x}
    result = analyze(layers, x[:, 0] + 0.1 * rng.normal(size=150), "--refine")
    assert (result["refined"]["probe"], result["best"]) == ("ridge", "sharp")


def test_the_spectrum_takes_the_means_of_repeated_stimuli(rng):
    stimuli, labels = rng.normal(size=(100, 30)), rng.integers(0, 4, 100)
    groups = rng.permutation(np.repeat(np.arange(100), 10))
    x = stimuli[groups] + 0.1 * rng.normal(size=(1000, 30))
    result = analyze(x, labels[groups], *with_groups(groups))
    assert (result["samples"], result["spectrum_samples"], result["best"]) == (1000, 100, None)
    means = np.array([x[groups == g].mean(axis=0) for g in range(100)])
    assert result["layers"][0]["curve"] == pytest.approx(layer(means, labels)["curve"], abs=1e-6)
    kernel = layer(x @ x.T, labels[groups], *with_groups(groups), "--kernel", "precomputed")
    assert kernel["curve"] == pytest.approx(
        layer(means, labels, "--kernel", "linear")["curve"], abs=1e-6
    )


@pytest.mark.parametrize("size", [6, 40])
def test_whole_groups_are_held_out(rng, size):
    x, labels = blobs(rng, 120)
    groups = rng.permutation(120) // size
    found = layer(
        x, labels, *with_groups(groups), "--rank", 12, "--measures", "knn,loo", *ONE_WIDTH
    )
    assert found["loo_error"] == pytest.approx(held_out_errors(x, labels, groups, 12).min())
    folds = [(np.flatnonzero(groups != g), np.flatnonzero(groups == g)) for g in np.unique(groups)]
    assert found["knn_error"] == pytest.approx(
        1 - cross_val_score(KNeighborsClassifier(), x, labels, cv=folds).mean()
    )


def test_a_subsample_keeps_small_groups_whole(rng):
    x, labels = blobs(rng, 3000, classes=2, spread=1)
    assert layer(x, labels, *with_groups(np.arange(3000) // 2), "--samples", 100)["signal"]


@pytest.mark.parametrize(("dimension", "noise"), [(5, 0.1), (20, 0.3)])
def test_a_known_dimension_and_noise_are_recovered(rng, dimension, noise):
    x = rng.normal(size=(500, 30))
    signal = components(x, dimension) @ rng.normal(size=(dimension, 8))
    target = np.sqrt(1 - noise) * scale(signal) + np.sqrt(noise) * rng.normal(size=(500, 8))
    found = layer(x, target, "--measures", "loo", *ONE_WIDTH)
    assert found["dimension"] == pytest.approx(dimension, abs=1)
    assert found["loo_dimension"] == pytest.approx(dimension, abs=1)
    assert found["noise"] == pytest.approx(noise, rel=0.1)


def test_changed_labels_are_listed_first(shared, rng):
    labels = np.load(shared / "reference/labels.npy")
    changed = rng.choice(2000, 200, replace=False)
    labels[changed] = (labels[changed] + rng.integers(1, 10, 200)) % 10
    fc2 = np.load(shared / "reference/lenet-mnist.npz")["fc2"]
    listed = [s["row"] for s in layer(fc2, labels, "--measures", "suspects")["suspects"][:200]]
    print("found", np.isin(listed, changed).sum(), "of 200")
    assert np.isin(listed, changed).sum() >= 180


def test_a_constant_layer_harms_no_measure(rng):
    x, labels = blobs(rng, 100)
    words = save({"x": x, "zero": 0 * x}, labels)
    for kernel in ["gaussian", "laplacian", "linear"]:
        for more in [[], ["--center-kernel"]]:
            result = run_json("analyze", *words, "--measures", "all", "--kernel", kernel, *more)
            assert [entry["signal"] for entry in result["layers"]] == [True, False]
    assert (
        "Judged from x" in run("analyze", *words, "--measures", "all", "--report", "r.html").stdout
    )


def test_bad_usage_is_named(rng):
    words = ["analyze", *save(*blobs(rng, 40))]
    assert "'rige'" in refusal(*words, "--measures", "knn,rige", status=2)
    assert "--out" in refusal(*words, "--coordinates", 2, status=2)
    assert "one group" in refusal(*words, *with_groups(np.zeros(40, int)))
