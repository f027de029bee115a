"""Labels with gaps, odd test sets and options in combination, on scikit-learn's digits."""

import layerwise as lw
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits

X, Y = load_digits(return_X_y=True)
OLD, NEW = np.random.default_rng(0).permutation(len(Y))[:400].reshape(2, -1)


def score(x, labels, **options):
    return lw.analyze(x, labels, score_only=True, **options)


def transfer(labels, new=NEW, **options):
    return score(X[OLD], labels[OLD], test=X[new], test_labels=labels[new], **options)


@pytest.mark.parametrize("task", [None, "multilabel", "regress"])
def test_minus_100_in_one_column_is_no_label_either(task):
    labels = np.c_[Y % 2, Y > 4, Y % 3 == 0][OLD]
    known = np.arange(len(OLD)) % 5 > 0
    expected = score(X[OLD][known], labels[known], task=task)
    labels[~known, 0] = -100
    result = score(X[OLD], labels, task=task)
    assert (result.metric, result.samples) == (expected.metric, known.sum())
    assert result[0].score == pytest.approx(expected[0].score)


def test_many_named_columns_with_minus_100_are_a_task_each():
    labels = np.eye(10, dtype=int)[Y[OLD]]
    labels[np.arange(len(OLD)), np.arange(len(OLD)) % 10] = -100
    result = score(X[OLD], pd.DataFrame(labels).add_prefix("is "))
    assert [task.samples for task in result.tasks.values()] == [180] * 10
    with pytest.raises(lw.DataError, match="every row has the label -100"):
        score(X[OLD], labels)


def test_a_count_is_a_measurement_beside_nearly_blank_pixels():
    assert score(X[:400], X[:400].sum(axis=1)).metric == "r2"


def test_the_test_sets_of_each_class_add_up_to_the_whole():
    parts = [transfer(Y % 2, NEW[Y[NEW] % 2 == k]) for k in range(2)]
    hits = sum(part[0].test_score * part.test_samples for part in parts)
    assert hits == pytest.approx(transfer(Y % 2)[0].test_score * len(NEW))
    with pytest.raises(lw.DataError, match="the same in all rows"):
        transfer(Y % 2, NEW[Y[NEW] % 2 == 0], metric="average_precision")


def test_a_target_that_is_constant_in_training_is_predicted_so():
    labels = np.c_[np.full(len(Y), 3.5), X[:, 20] + 0.5]
    labels[NEW, 0] = X[NEW, 30]
    constant = 1 - np.mean((X[NEW, 30] - 3.5) ** 2) / X[NEW, 30].var()
    other = transfer(labels[:, 1])[0].test_score
    assert transfer(labels)[0].test_score == pytest.approx((constant + other) / 2)


def test_a_label_that_training_never_sets_scores_as_guessing():
    labels = np.c_[Y % 2, Y > 4, Y == 3]
    labels[OLD, 2] = 0
    expected = (2 * transfer(labels[:, :2])[0].test_score + labels[NEW, 2].mean()) / 3
    assert transfer(labels)[0].test_score == pytest.approx(expected)


def test_no_miss_among_a_few_rows_is_no_certainty(rng):
    rare = np.arange(200) % 50 == 0
    x = rng.normal(size=(200, 3)) + 9 * rare[:, None]
    layer = score(x, rare, test=x[2:], test_labels=rare[2:])[0]
    assert layer.score == layer.test_score == 1
    assert layer.score_se == pytest.approx(1 / (2 * (4 + 2)))
    assert layer.test_score_se == pytest.approx(1 / (2 * (3 + 2)))


def test_sliced_arrays_are_baselines_and_courses_of_their_own(rng):
    course = rng.normal(size=(2, 200, 3, 4)) + (Y[OLD] % 2)[:, None, None] * [0, 1, 2, 4]
    result = score(
        {"task": course[0], "rest": course[1]}, Y[OLD] % 2, layer_axis=2, baseline="rest"
    )
    for i in range(4):
        own, other = result[f"task.{i}"], result[f"rest.{i}"]
        assert own.gain == pytest.approx(own.score - other.score)
    assert "information_loss" not in [finding["kind"] for finding in result.findings]
    assert "baseline: rest" in [text.get_text() for text in result.plot_depth().get_legend().texts]


def test_models_of_other_names_pair_in_order_and_their_layers_by_name():
    def model(rows, order):
        return {name: X[rows, 32:] if name == "low" else X[rows, :32] for name in order}

    known = dict.fromkeys("ab", model(OLD, ["top", "low"]))
    named, unnamed = (
        score(
            known, Y[OLD], test=dict.fromkeys(names, model(NEW, ["low", "top"])), test_labels=Y[NEW]
        )
        for names in ["ab", "cd"]
    )
    assert [layer.test_score for layer in unnamed] == [layer.test_score for layer in named]
    assert any("'c/top' for 'a/top'" in note for note in unnamed.notes)
