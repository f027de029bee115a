"""How labels are understood."""

import numpy as np
import pytest
from formats import figures, study
from program import analyze, refusal, save


def reading(x, labels, *words):
    result = analyze(x, labels, *words)
    return result["task"], result["labels_read_as"]


def test_classes_in_every_form(rng):
    x, y = study(rng)
    options = ["--samples", 30, "--balance"]  # which draws by class
    expected = figures(analyze(x, y, *options))
    hot = np.eye(4)[y]
    for labels in y[None], y[:, None], y + 1.0, y.astype(str), hot, hot.T, hot > 0, 2 * hot - 1:
        result = analyze(x, labels, *options)
        assert figures(result) == expected
        assert result["labels_read_as"].startswith("3 classes")
    soft = 0.9 * hot[:, :3] + 0.1 * rng.dirichlet([1, 1, 1], len(y))
    assert reading(x, soft.round(2), *options) == ("classify", "3 classes, as probabilities")
    assert figures(analyze(x, np.log(soft), *options, "--task", "classify")) == expected


def test_targets(rng):
    x, y = study(rng)
    assert reading(x, x[:, 0]) == ("regress", "1 numeric target")
    assert reading(x, x[:, :2].T) == ("regress", "2 numeric targets")
    assert reading(x, y, "--task", "regress") == ("regress", "1 numeric target")
    assert figures(analyze(x, x[:, 0].astype(str))) == figures(analyze(x, x[:, 0]))


def test_several_labels_a_row(rng):
    x, _ = study(rng)
    marks = x[:, :3] > 1
    expected = analyze(x, marks)
    assert (expected["task"], expected["labels_read_as"]) == (
        "multilabel",
        "3 labels, several a row",
    )
    lists = np.array(["; ".join(np.array(["a", "b", "c"])[row]) for row in marks])
    for labels in lists, np.where(marks, ["a", "b", "c"], ""), 2 * marks - 1:
        assert figures(analyze(x, labels, "--task", "multilabel")) == figures(expected)
    assert "--task multilabel" in refusal("analyze", *save(x, lists), "--drop-missing")


def test_a_name_with_a_comma_is_one_class(rng):
    x, y = study(rng)
    names = np.array(["tench, Tinca tinca", "crane, bird", "crane"])
    assert reading(x, names[y]) == ("classify", "3 classes")


@pytest.mark.parametrize(
    ("labels", "words", "advice"),
    [
        (np.arange(200), [], "--task classify or --task regress"),
        (18 + np.arange(200) % 50, [], "--task classify or --task regress"),
        (np.eye(4)[np.arange(200) % 4, :3], [], "--unlabeled 0"),
        ([f"f{i}" for i in range(200)], [], "ids"),
        ([*["0.5", "1.5"] * 99, "1.5", "l.5"], [], "'l.5' in row 200 is not a number"),
        (["1", "cat"] * 100, ["--task", "regress"], "'cat' in row 2 is not a number"),
        (np.arange(199)[None] % 2, [], "there are 199"),
    ],
)
def test_what_is_unclear_is_asked(rng, labels, words, advice):
    assert advice in refusal("analyze", *save(study(rng, 200)[0], labels), *words)


def test_unlabelled_rows_are_left_out(rng):
    x, y = study(rng)
    known = np.arange(60) % 7 > 0
    expected = figures(analyze(x[known], y[known]))
    for labels, mark in [
        (np.where(known, y, -1), "-1"),
        (np.where(known, y, np.nan), "NaN"),
        (np.where(known, y.astype(str), "unknown"), "none,unknown"),
        (np.eye(3)[y] * known[:, None], "0"),
    ]:
        result = analyze(x, labels, "--unlabeled", mark)
        assert figures(result) == expected
        assert "left out 9 of 60 rows as unlabelled" in result["notes"][0]


def test_likely_slips_are_noted(rng):
    x, y = study(rng)
    assert "--unlabeled -1" in analyze(x, np.r_[-1, y[1:]])["notes"][0]
    names = np.array(["cat", "dog", "Cat"])[y]
    assert "'Cat' and 'cat'" in analyze(x, names, "--task", "classify")["notes"][0]


def test_spellings_of_a_name_are_one_class_unless_case_has_meaning(rng):
    x, y = study(rng)
    names = np.array(["yes", "no", "maybe"], dtype="U9")[y]
    expected = figures(analyze(x, names))
    for i, respell in enumerate([str.title, str.upper, "{}.".format]):
        names[i] = respell(names[i])
    names[3] = "".join(chr(ord(letter) + 0xFEE0) for letter in names[3])  # at full width
    result = analyze(x, names)
    assert figures(result) == expected
    assert "--task classify keeps them apart" in result["notes"][0]
    for classes in ["AA", "Aa", "aa"], ["a", "A", "dog"], ["AaBb", "AABB", "aabb"]:
        assert reading(x, np.array(classes)[y]) == ("classify", "3 classes")
