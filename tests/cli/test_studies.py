"""Several tasks, targets and models, baselines, test sets, and layers without labels."""

import numpy as np
import pandas as pd
import pytest
import reference
from program import analyze, refusal, run_json, save, with_groups
from reference import blobs
from scipy.spatial.distance import cdist, pdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import r2_score


@pytest.fixture
def study(rng):
    x, kinds = blobs(rng, 240, 12)
    layers = {"early": x + 3 * rng.normal(size=x.shape), "late": x}
    np.savez("layers.npz", **layers)
    tasks = pd.DataFrame(
        {
            "kind": np.array(["ant", "bee", "cat", "dog"])[kinds],
            "size": x[:, 0] + rng.normal(size=240),
            "side": np.where(x[:, 1] > 0, "left", "right"),
        }
    )
    return layers, tasks


def figures(result):
    return {key: result[key] for key in ("metric", "chance", "best", "tied", "samples", "layers")}


def assert_close(one, other):
    if isinstance(one, dict):
        assert one.keys() == other.keys()
        one, other = list(one.values()), [other[key] for key in one]
    if isinstance(one, list):
        for pair in zip(one, other, strict=True):
            assert_close(*pair)
    else:
        assert one == (pytest.approx(other, rel=1e-3, abs=1e-4) if type(one) is float else other)


@pytest.mark.parametrize("words", [[], ["--samples", 150], ["--kernel", "linear"]])
def test_each_task_equals_its_run_alone(study, rng, words):
    _, tasks = study
    tasks.to_csv("tasks.csv", index=False)
    words = ["analyze", "layers.npz", *words, *with_groups(rng.permutation(240) // 6)]
    together = run_json(*words, "--labels", "tasks.csv:kind,size,side")
    repeated = run_json(*words, "--labels", "tasks.csv:kind", "--labels", "tasks.csv:size")
    assert [task["name"] for task in together["tasks"]] == list(tasks)
    assert [task["name"] for task in repeated["tasks"]] == ["kind", "size"]
    for task in together["tasks"] + repeated["tasks"]:
        alone = run_json(*words, "--labels", f"tasks.csv:{task['name']}")
        assert_close(figures(task), figures(alone))


def test_a_missing_label_leaves_its_row_out_of_that_task_alone(study):
    layers, tasks = study
    tasks.loc[:39, "size"] = None
    tasks.loc[220:, "kind"] = None
    tasks.to_csv("tasks.csv", index=False)
    result = run_json("analyze", "layers.npz", "--labels", "tasks.csv:kind,size,side")
    assert [task["samples"] for task in result["tasks"]] == [220, 200, 240]
    alone = analyze({name: x[40:] for name, x in layers.items()}, tasks["size"][40:])
    assert_close(figures(result["tasks"][1]), figures(alone))


def test_task_keeps_the_columns_together(study):
    layers, _ = study
    pd.DataFrame(layers["late"][:, :2], columns=["a", "b"]).to_csv("two.csv", index=False)
    words = ["analyze", "layers.npz", "--labels", "two.csv", "--score-only"]
    assert len(run_json(*words)["tasks"]) == 2
    assert len(run_json(*words, "--task", "regress")["layers"][0]["target_scores"]) == 2


def test_other_commands_refuse_a_second_file_of_labels(study):
    message = refusal(
        "train", "ridge", "layers.npz", "--labels", "a.npy", "--labels", "b.npy", status=2
    )
    assert "--labels once" in message


@pytest.mark.parametrize("size", [1, 15])
def test_each_target_has_its_penalty_and_best_layer(rng, size):
    layers = {"a": rng.normal(size=(150, 5)), "b": rng.normal(size=(150, 5))}
    y = np.hstack([x @ rng.normal(size=(5, 6)) for x in layers.values()])
    y += np.tile([0.05, 3], 6) * rng.normal(size=y.shape)
    groups = rng.permutation(150) // size
    result = analyze(layers, y, "--score-only", "--out", "targets.npz", *with_groups(groups))
    saved = np.load("targets.npz")
    assert list(saved["target_best"]) == result["target_best"] == [0] * 6 + [1] * 6
    own = result["layers"][0]
    assert saved["target_scores"][:, 0] == pytest.approx(own["target_scores"])
    assert own["target_penalties"][0] < own["target_penalties"][1] < own["target_penalties"][6]
    kernel = reference.gram(reference.capped(layers["a"]), 0.5) + 1e5
    for target in 0, 1, 6:
        predicted = np.empty(150)
        for group in np.unique(groups):
            out, kept = groups == group, groups != group
            ridge = KernelRidge(own["target_penalties"][target], kernel="precomputed")
            ridge.fit(kernel[np.ix_(kept, kept)], y[kept, target])
            predicted[out] = ridge.predict(kernel[np.ix_(out, kept)])
        expected = r2_score(y[:, target], predicted)
        assert own["target_scores"][target] == pytest.approx(expected, abs=2e-3)


def test_models_are_ranked_and_compared_with_a_baseline(study, rng):
    layers, tasks = study
    labels = np.unique(tasks["kind"], return_inverse=True)[1]
    np.save("labels.npy", labels)
    np.savez("trained.npz", **layers)
    np.savez("random.npz", **{k: x + 4 * rng.normal(size=x.shape) for k, x in layers.items()})
    words = ["analyze", "random.npz", "trained.npz", "--labels", "labels.npy", "--score-only"]
    result = run_json(*words, "--baseline", "random")
    by_name = {layer["name"]: layer for layer in result["layers"]}
    assert list(by_name) == ["random/early", "random/late", "trained/early", "trained/late"]
    assert [model["name"] for model in result["models"]] == ["trained", "random"]
    assert result["models"][0]["best"] == result["best"] == "trained/late"
    assert by_name["random/late"]["gain"] is None
    hits = [
        reference.held_out(np.load(f"{name}.npz")["late"], np.eye(4)[labels]).argmax(axis=1)
        == labels
        for name in ("trained", "random")
    ]
    paired = 1.0 * hits[0] - hits[1]
    assert by_name["trained/late"]["gain"] == pytest.approx(paired.mean())
    assert by_name["trained/late"]["gain_se"] == pytest.approx(paired.std(ddof=1) / 240**0.5)
    over_one = run_json(*words, "--baseline", "random/late")["layers"]
    assert over_one[0]["gain"] == pytest.approx(over_one[0]["score"] - over_one[1]["score"])
    assert "no layer and no model" in refusal(*words, "--baseline", "other", status=2)


@pytest.mark.parametrize("task", ["classify", "regress"])
def test_a_test_set_is_scored_by_a_fit_to_the_rest(rng, task):
    x, classes = blobs(rng, 400)
    x = x * rng.lognormal(size=20)
    x[300:] += 0.3
    labels = classes if task == "classify" else 50 + x[:, 0] / x[:, 0].std() + rng.normal(size=400)
    np.savez("test.npz", layer=x[300:], y=labels[300:])
    words = ["--test", "test.npz", "--test-labels", "test.npz:y", "--score-only"]
    result = analyze(x[:300], labels[:300], *words)

    deviations = x[:300].std(axis=0)
    x /= np.maximum(deviations, np.median(deviations))
    squares = cdist(x, x[:300], "sqeuclidean")
    kernel = np.exp(-squares / np.median(pdist(x[:300], "sqeuclidean"))) + 1
    y = np.eye(4)[labels] if task == "classify" else labels
    mean = y[:300].mean(axis=0)
    ridge = KernelRidge(0.1, kernel="precomputed").fit(kernel[:300], y[:300] - mean)
    predicted = ridge.predict(kernel[300:]) + mean
    expected = (
        np.mean(predicted.argmax(axis=1) == labels[300:])
        if task == "classify"
        else r2_score(labels[300:], predicted)
    )
    assert result["test_samples"] == 100
    assert result["layers"][0]["test_score"] == pytest.approx(expected, abs=1e-3)


def test_a_test_set_must_have_the_same_layers(study):
    layers, tasks = study
    words = save(layers, tasks["size"])
    np.savez("test.npz", early=layers["early"], other=layers["late"])
    message = refusal("analyze", *words, "--test", "test.npz", "--test-labels", "labels.npy")
    assert "no layer 'late'" in message


def test_layers_without_labels_are_described(rng):
    flat = rng.uniform(size=(900, 3)) @ rng.normal(size=(3, 30))
    np.savez("layers.npz", flat=flat, same=2 * flat[:, ::-1], full=rng.normal(size=(900, 8)))
    result = run_json("analyze", "layers.npz")
    first, same, full = result["layers"]
    singular = np.linalg.svd(flat - flat.mean(axis=0), compute_uv=False)[:3]
    shares = singular / singular.sum()
    assert first["effective_rank"] == pytest.approx(np.exp(-shares @ np.log(shares)), rel=1e-4)
    assert first["intrinsic_dimension"] == pytest.approx(3, rel=0.12)
    assert full["intrinsic_dimension"] == pytest.approx(8, rel=0.12)
    assert first["similarity_to_previous"] is None
    assert same["similarity_to_previous"] == pytest.approx(1, abs=1e-4)
    assert abs(full["similarity_to_previous"]) < 0.05
    assert result["best"] is None
