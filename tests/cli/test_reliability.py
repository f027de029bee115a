"""`layerwise reliability`: the mathematics against independent forms, then hard inputs."""

import csv
import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from program import ROOT, refusal, run, run_json
from scipy.spatial.distance import cdist
from scipy.stats import norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel
from sklearn.metrics import roc_auc_score

local_rde = runpy.run_path(ROOT / "bench/naive_local_rde.py")["local_rde"]
every_method = pytest.mark.parametrize("method", ["gp", "parzen", "lrde", "ridge"])


def files(train, labels, test, **more):
    words = ["reliability"]
    for name, values in {"train": train, "labels": labels, "test": test, **more}.items():
        path = f"{name}.npz" if isinstance(values, dict) else f"{name}.npy"
        np.savez(path, **values) if isinstance(values, dict) else np.save(path, values)
        words += ["--" + name.replace("_", "-"), path]
    return words


def estimate(train, labels, test, *words, **more):
    found = run_json(*files(train, labels, test, **more), *words)
    return {**found, **{key: np.array(found[key], float) for key in ("mean", "variance")}}


def wave(rng, rows, features=2):
    x = rng.uniform(-1, 1, (rows, features))
    return x, 5 + np.sin(3 * x[:, 0]) + 0.2 * rng.normal(size=rows)


def blobs(rng, rows, classes=3, spread=0.8):
    y = rng.integers(classes, size=rows)
    return 2 * np.eye(classes)[y] + spread * rng.normal(size=(rows, classes)), y


def assert_agrees(found, mean, variance, spread):
    assert np.abs(found["mean"] - mean.squeeze()).max() < 0.01 * spread
    assert np.abs(found["variance"] ** 0.5 - variance.squeeze() ** 0.5).max() < 0.01 * spread


@pytest.mark.parametrize("given", [["--sigma", 0.7, "--lambda", 0.05], []])
def test_the_gaussian_process_is_scikit_learns(rng, given):
    x, y = wave(rng, 260)
    y = np.c_[y, 100 * x[:, 1] ** 2 + rng.normal(size=260)]
    found = estimate(x[:200], y[:200], x[200:], "--method", "gp", "--raw", *given)
    assert not given or (found["sigma"], found["lambda"]) == (0.7, 0.05)
    peer = GaussianProcessRegressor(
        RBF(found["sigma"]), alpha=found["lambda"], optimizer=None, normalize_y=True
    )
    mean, spread = peer.fit(x[:200], y[:200]).predict(x[200:], return_std=True)
    np.testing.assert_allclose(found["mean"], mean, atol=1e-7)
    np.testing.assert_allclose(found["variance"], spread**2, rtol=1e-6)


def test_the_gaussian_process_chooses_the_likeliest_width_and_noise(rng):
    x, y = wave(rng, 400)
    found = estimate(x, y, x[:1], "--method", "gp")
    peer = GaussianProcessRegressor(RBF(0.5) + WhiteKernel(0.1), normalize_y=True).fit(x, y)
    chosen = [found["sigma"], found["lambda"]]
    np.testing.assert_allclose(chosen, np.exp(peer.kernel_.theta), rtol=0.25)


def test_the_parzen_window_is_the_weighted_mean_and_variance(rng):
    x, y = wave(rng, 250)
    found = estimate(x[:200], y[:200], x[200:], "--method", "parzen", "--raw")
    weights = np.exp(-cdist(x[200:], x[:200], "sqeuclidean") / (2 * found["sigma"] ** 2))
    weights /= weights.sum(1, keepdims=True)
    mean = weights @ y[:200]
    np.testing.assert_allclose(found["mean"], mean)
    np.testing.assert_allclose(
        found["variance"], (weights * (y[:200] - mean[:, None]) ** 2).sum(1), atol=1e-12
    )


@pytest.mark.parametrize("features", [1, 2, 5, 50])
@pytest.mark.parametrize("how", [{"locality": 25}, {"locality": 400, "components": 4}])
def test_local_rde_agrees_with_the_full_decomposition(rng, features, how):
    x, y = wave(rng, 190, features)
    words = [word for key, value in how.items() for word in (f"--{key}", value)]
    found = estimate(x[:150], y[:150], x[150:], "--raw", *words)
    assert_agrees(found, *local_rde(x[:150], y[:150], x[150:], **how), y.std())


def test_local_rde_agrees_at_a_given_width_and_for_classes(rng):
    x, y = blobs(rng, 190)
    found = estimate(x[:150], y[:150], x[150:], "--sigma", 1.2)
    mean, variance = local_rde(x[:150], np.eye(3)[y[:150]], x[150:], width=1.2)
    assert_agrees(found, mean, variance.sum(1), 0.47)
    assert found["predicted"] == [str(c) for c in mean.argmax(1)]


@pytest.mark.parametrize(("rows", "features"), [(300, 20), (4500, 2), (4500, 20)])
def test_fewer_neighbours_mean_the_same_method_on_the_nearest_rows(rng, rows, features):
    x, y = wave(rng, rows + 8, features)
    found = estimate(x[8:], y[8:], x[:8], "--locality", 25, "--neighbors", 100, "--raw")
    for i, order in enumerate(cdist(x[:8], x[8:]).argsort(1)[:, :100] + 8):
        one = {key: found[key][i] for key in ("mean", "variance")}
        assert_agrees(one, *local_rde(x[order], y[order], x[i : i + 1]), y.std())
    assert ("--neighbors all" in "".join(found["warnings"])) == (features == 20)


@every_method
def test_validation_leaves_each_row_out(rng, method):
    x, y = wave(rng, 25)
    is_ridge = method in ("gp", "ridge")
    words = ["--method", method, "--sigma", 0.5, *(["--lambda", 0.1] if is_ridge else [])]
    kernel, errors = np.exp(-2 * cdist(x, x, "sqeuclidean")), []
    for i, rest in enumerate(~np.eye(25, dtype=bool)):
        if is_ridge:
            system = kernel[rest][:, rest] + 0.1 * np.eye(24)
            centre = y[rest].mean()
            mean = centre + kernel[i, rest] @ np.linalg.solve(system, y[rest] - centre)
        elif method == "parzen":
            mean = np.average(y[rest], weights=kernel[i, rest])
        else:
            mean = local_rde(x[rest], y[rest], x[i : i + 1], width=0.5)[0].item()
        errors.append((mean - y[i]) ** 2)
    found = estimate(x, y, x, *words)
    assert found["evaluation"]["on"] == "training"
    assert found["evaluation"]["error"] == pytest.approx(np.mean(errors) ** 0.5, rel=1e-3)


def test_local_rde_follows_the_noise_and_the_gaussian_process_does_not(rng):
    x, grid = rng.uniform(-1, 1, 1000), np.linspace(-0.9, 0.9, 100)
    y = np.sin(3 * x) + (0.3 + 0.25 * x) * rng.normal(size=1000)
    local, process = (
        estimate(x, y, grid, "--raw", "--method", m)["variance"] for m in ("lrde", "gp")
    )
    assert np.corrcoef(local**0.5, grid)[0, 1] > 0.9
    assert np.median(local**0.5 / (0.3 + 0.25 * grid)) == pytest.approx(1, abs=0.15)
    assert np.corrcoef(process**0.5, grid)[0, 1] < 0.3
    mirrored = np.sin(3 * x) + (0.3 - 0.25 * x) * rng.normal(size=1000)
    other = estimate(x, mirrored, grid, "--raw", "--method", "gp")["variance"]
    assert np.corrcoef(process, other)[0, 1] > 0.9


def test_on_a_cliff_local_rde_is_tighter_than_parzen(rng):
    x, grid = rng.uniform(-1, 1, 500), np.linspace(-0.1, 0.1, 21)
    y = np.sign(x) + 0.1 * rng.normal(size=500)
    local, window = (
        estimate(x, y, grid, "--method", method, "--sigma", 0.05, "--raw")["variance"]
        for method in ("lrde", "parzen")
    )
    assert np.all(local < 0.6 * window)


def test_the_variance_foretells_mistakes_on_the_breast_cancer_data(shared):
    table = np.genfromtxt(shared / "data/breast-cancer-wisconsin.data", delimiter=",")
    table, scores = table[~np.isnan(table).any(1)], []
    for seed in range(10):
        train, test = np.random.default_rng(seed).permutation(table)[:682].reshape(2, 341, 11)
        found = estimate(train[:, 1:10], train[:, 10], test[:, 1:10])
        scores.append(roc_auc_score((found["mean"] > 3) != (test[:, 10] > 3), found["variance"]))
    assert np.mean(scores) >= 0.9


def test_the_evaluation_is_that_of_the_estimates(rng):
    x, y = blobs(rng, 500, 2)
    y = 2 * y - 1
    found = estimate(x[:300], y[:300], x[300:], "--locality", 400, test_labels=y[300:])
    wrong, judged = np.sign(found["mean"]) != y[300:], found["evaluation"]
    assert judged["error"] == pytest.approx(wrong.mean())
    assert judged["auroc"] == pytest.approx(roc_auc_score(wrong, found["variance"]))
    assert judged["error_kept"][79] == pytest.approx(
        wrong[found["variance"].argsort()[:160]].mean()
    )
    expected = norm.cdf(-np.abs(found["mean"]) / found["variance"] ** 0.5)
    np.testing.assert_allclose(found["p_value"], expected, atol=1e-9)


def test_two_classes_keep_their_numbers_and_names_count_as_0_and_1(rng):
    x, y = blobs(rng, 120, 2)
    regressed = estimate(x[:100], 2 + 2 * y[:100], x[100:], "--task", "regress", "--raw")
    numbered = estimate(x[:100], 2 + 2 * y[:100], x[100:])
    named = estimate(x[:100], np.array(["benign", "malignant"])[y[:100]], x[100:])
    np.testing.assert_allclose(numbered["mean"], regressed["mean"], atol=1e-9)
    np.testing.assert_allclose(numbered["variance"], 4 * named["variance"], atol=1e-9)
    assert named["predicted"] == ["malignant" if m > 3 else "benign" for m in numbered["mean"]]


def test_layers_say_which_predictions_to_distrust(rng):
    x, y = blobs(rng, 500, spread=0.4)
    layers = {"noise": rng.normal(size=(500, 4)), "hidden": x}
    said = np.where(rng.random(200) < 0.2, (y[300:] + 1) % 3, y[300:])
    train = {name: values[:300] for name, values in layers.items()}
    test = {name: values[300:] for name, values in reversed(layers.items())}
    for predictions in said, 5 * np.eye(3)[said] - 1:
        found = estimate(train, y[:300], test, test_labels=y[300:], predictions=predictions)
        noise, hidden = found["layers"]
        assert (found["best"], found["distrust"]) == ("hidden", hidden["distrust"])
        assert found["evaluation"]["error"] == pytest.approx(np.mean(said != y[300:]))
        assert hidden["evaluation"]["auroc"] > 0.98 > 0.7 > noise["evaluation"]["auroc"]
        assert "hardly better" in noise["warnings"][0]
    expected = found["variance"] + ((found["mean"] - np.eye(3)[said]) ** 2).sum(1)
    np.testing.assert_allclose(found["distrust"], expected, atol=1e-12)


@every_method
@pytest.mark.parametrize("given", [[], ["--sigma", 0.3]])
def test_a_far_row_gets_a_large_variance_and_a_warning(rng, method, given):
    x, y = wave(rng, 200)
    test = np.array([[0.5, 0], [6, 0], [-1e6, 1e6], [1e300, -1e300]])
    found = estimate(x, y, test, "--method", method, *given)
    assert found["far"] == [False, True, True, True]
    assert np.isfinite([found["mean"], found["variance"]]).all()
    assert np.all(found["variance"][1:] >= 0.999 * y.var())
    assert found["variance"][0] < 0.5 * y.var()
    assert "3 test rows lie far from all training rows (rows 2, 3, 4" in found["warnings"][0]


@every_method
def test_units_and_offsets_change_nothing(rng, method):
    x, y = wave(rng, 120)
    plain = estimate(x[:100], y[:100], x[100:], "--method", method)
    for moved in x * 2.0**-500, x * 2.0**600, x + 1e6:
        found = estimate(moved[:100], 1e9 + y[:100], moved[100:], "--method", method)
        np.testing.assert_allclose(found["variance"], plain["variance"], rtol=2e-3, atol=1e-6)
    stretched = x * [1, 1000]
    a, b = (estimate(v[:100], y[:100], v[100:], "--standardize") for v in (x, stretched))
    np.testing.assert_allclose(a["mean"], b["mean"], atol=1e-3)


@every_method
@pytest.mark.parametrize("kind", ["constant", "copies", "four rows", "outlier", "one ulp"])
def test_degenerate_rows_give_finite_figures(rng, method, kind):
    x, y = wave(rng, 4 if kind == "four rows" else 100)
    x = {
        "constant": np.full_like(x, 0.1),
        "copies": x.round(),
        "outlier": np.r_[[[1e9, 0]], x[1:]],
        "one ulp": np.where(x > 0, 1.0, np.nextafter(1, 2)),
    }.get(kind, x)
    found = estimate(x, y, np.r_[x[:4], [[0.3, 0.3]]], "--method", method)
    assert np.isfinite([found["mean"], found["variance"]]).all()
    assert np.abs(found["mean"] - y.mean()).max() < 3 * np.ptp(y)


def test_enough_copies_of_a_row_speak_for_it_alone(rng):
    x, y = wave(rng, 100)
    x[:6] = x[0]
    found = estimate(x, y, x[:1], "--locality", 25, "--raw")
    assert (found["mean"][0], found["variance"][0]) == pytest.approx((y[:6].mean(), y[:6].var()))


@every_method
def test_a_row_depends_on_no_other_test_row_and_on_no_thread(rng, method):
    x, y = wave(rng, 700, 4)
    whole = estimate(x[:200], y[:200], x[200:], "--method", method, "--threads", 2)
    part = estimate(x[:200], y[:200], x[:679:-1], "--method", method, "--threads", 1)
    np.testing.assert_allclose(part["mean"], whole["mean"][:479:-1], atol=1e-4)


def test_missing_values_are_refused_or_leave_a_gap(rng):
    x, y = wave(rng, 110, 3)
    x[3, 2] = x[104, 1] = np.nan
    assert "training layer 'train'" in refusal(*files(x[:100], y[:100], x[100:]))
    assert "row 5, column 2" in refusal(*files(x[4:100], y[4:100], x[100:]))
    found = estimate(x[:100], y[:100], x[100:], "--drop-missing", test_labels=y[100:])
    assert list(np.flatnonzero(np.isnan(found["mean"]))) == [4]
    assert (found["training_rows"], found["evaluation"]["rows"]) == (99, 9)
    narrow = estimate(x[:100], y[:100], x[100:], "--drop-missing-columns")
    np.testing.assert_allclose(narrow["mean"], estimate(x[:100, 0], y[:100], x[100:, 0])["mean"])


def test_tables_are_matched_by_their_headers(rng):
    x, y = blobs(rng, 80, 2)
    names = np.array(["no", "=yes"])[y]
    rows = [f"{a},{b},{name}\n" for (a, b), name in zip(x, names)]
    Path("train.csv").write_text("a,b,class\n" + "".join(rows[:60]))
    rows = [f"{name};{b};{a}\n" for (a, b), name in zip(x, names)]
    Path("test.csv").write_text("class;B;a\n" + "".join(rows[60:]))
    Path("short.csv").write_text("a,c\n1,2\n3,4\n")
    words = ["reliability", "--train", "train.csv", "--labels", "train.csv:class", "--test"]
    expected = estimate(x[:60], names[:60], x[60:])
    for more in [], ["--test-labels", "test.csv:class"]:
        found = run_json(*words, "test.csv", *more, "--out", "out.csv")
        np.testing.assert_allclose(found["mean"], expected["mean"], atol=1e-9)
    assert "'=yes" in Path("out.csv").read_text()
    assert "which is not here" in refusal(*words, "short.csv")


def test_tables_without_headers_are_matched_by_place(rng):
    x, y = blobs(rng, 80)
    np.savetxt("train.txt", np.c_[y, x][:60])
    np.savetxt("test.txt", np.c_[y, x][60:])
    found = run_json("reliability", "--train=train.txt", "--labels=train.txt:1", "--test=test.txt")
    np.testing.assert_allclose(found["mean"], estimate(x[:60], y[:60], x[60:])["mean"], atol=1e-9)


def test_unlabelled_rows_are_estimated_but_not_judged(rng):
    x, y = blobs(rng, 80)
    y[::10] = -1
    found = estimate(x[:60], y[:60], x[60:], "--unlabeled=-1", test_labels=y[60:])
    assert (found["training_rows"], found["evaluation"]["rows"]) == (54, 18)
    assert found["mean"].shape == (20, 3)


def test_ids_join_each_set_of_rows_to_its_own_labels(rng):
    x, y = blobs(rng, 80, 2)
    for name, rows in ("train", range(60)), ("test", range(60, 80)):
        lines = [f"s{i},{x[i, 0]},{x[i, 1]}\n" for i in rows]
        Path(f"{name}.csv").write_text("id,a,b\n" + "".join(lines))
        lines = [f"s{i},{y[i]}\n" for i in reversed(rows)]
        Path(f"{name}-y.csv").write_text("id,y\n" + "".join(lines))
    words = ["--train=train.csv", "--labels=train-y.csv:y", "--test=test.csv", "--id=id"]
    found = run_json("reliability", *words, "--test-labels=test-y.csv:y")
    expected = estimate(x[:60], y[:60], x[60:], test_labels=y[60:])
    assert found["evaluation"] == expected["evaluation"]
    np.testing.assert_allclose(found["mean"], expected["mean"], atol=1e-9)


def test_outputs_hold_every_row(rng):
    x, y = blobs(rng, 130)
    words = files({"a": x[:100], "<b>": x[:100, :1]}, y[:100], {"a": x[100:], "<b>": x[100:, :1]})
    found = run_json(*words, "--out", "out.csv", "--report", "report.html")
    with open("out.csv") as file:
        rows = list(csv.DictReader(file))
    assert [float(row["variance"]) for row in rows] == found["variance"]
    assert [float(row["<b>.mean_2"]) for row in rows] == [m[2] for m in found["layers"][1]["mean"]]
    assert [row["predicted"] for row in rows] == found["predicted"]
    page = Path("report.html").read_text()
    assert "share of rows kept" in page
    assert "&lt;b&gt;" in page
    assert "trust least" in run(*words, "--out", "out.json").stdout
    saved = json.loads(Path("out.json").read_text())
    assert (saved["mean"], saved["settings"]["inputs"]["train"]) == (found["mean"], "train.npz")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--method", "lrde", "--lambda", 1], "belongs to --method gp"),
        (["--standardize", "--unscaled"], "not both"),
        (["--method", "gp", "--locality", 9], "belongs to --method lrde"),
        (["--sigma", 1, "--locality", 9], "only one of them"),
        (["--sigma", 0], "above 0"),
        (["--locality", 400], "below 361"),
        (["--out", "bars.png"], ".csv"),
    ],
)
def test_bad_usage_names_the_cause(rng, words, cause):
    x, y = wave(rng, 20)
    assert cause in refusal(*files(x, y, x), *words, status=2)


def test_bad_data_names_the_cause(rng):
    x, y = blobs(rng, 30)
    assert "3 features in train.npy, but 2" in refusal(*files(x, y, x[:, :2]))
    assert "30 rows, but there are 29" in refusal(*files(x, y[1:], x))
    assert "no layer 'b'" in refusal(*files({"a": x, "b": x}, y, {"a": x}))
    assert "at least 4" in refusal(*files(x[:3], y[:3] + 0.5, x))
    assert "same in all" in refusal(*files(x, 0 * y, x))
    assert "is empty" in refusal(*files(x, y, x[:0]))
    assert "29 rows, but there are 30 test" in refusal(*files(x, y, x, test_labels=y[1:]))
    assert "'3', which is no class" in refusal(*files(x, y, x, predictions=y + 1))
