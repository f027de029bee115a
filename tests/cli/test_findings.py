"""Each finding appears where its rule holds, and only there."""

import re

import numpy as np
import pytest
from program import analyze, run, save


def findings(rng, blurs):
    """Of layers that hold one numeric target, each under more or less of the same noise."""
    target, noise = rng.normal(size=(2, 300, 1))
    layers = {f"l{i}": target + blur * noise for i, blur in enumerate(blurs)}
    return {f["kind"]: f["layers"] for f in analyze(layers, target)["findings"]}


@pytest.mark.parametrize(
    ("blurs", "expected"),
    [
        ([2, 0.4, 0.3, 0.2], {"early_discrimination": ["l0", "l1"]}),
        ([3, 2, 1.5, 0.2], {"discrimination": ["l2", "l3"]}),
        ([1, 0.2, 0.6], {"discrimination": ["l0", "l1"], "information_loss": ["l2"]}),
        ([0.5, 0.5, 0.5], {"adds_nothing": ["l1", "l2"]}),
        ([0.2, 1, 0.3, 1], {"information_loss": ["l1", "l3"]}),
        (
            [0.2, 1, 0.3, 1, 0.4],
            {"information_loss": ["l1", "l3"], "oscillation": ["l0", "l1", "l2", "l3", "l4"]},
        ),
        ([1, 0.2], {}),
    ],
)
def test_the_course_of_the_score(rng, blurs, expected):
    assert findings(rng, blurs) == expected


def test_more_labels(rng):
    x = rng.normal(size=(600, 4))
    intricate = np.sin(2 * x[:, 0]) * np.cos(x[:, 1])
    noisy = x[:, 0] + rng.normal(size=600)
    for target, kind in [(intricate, "more_labels_help"), (noisy, "more_labels_hardly_help")]:
        result = analyze(x, target, "--measures", "more-labels")
        assert [f["kind"] for f in result["findings"]] == [kind]
        quarters = analyze(x, target, "--samples", 150, "--repeats", 12)["layers"][0]
        gain = 1 - result["layers"][0]["estimated_error"] / quarters["estimated_error"]
        assert result["more_labels_gain"] == pytest.approx(gain, abs=0.1)
    assert "More labels" in run("analyze", *save(x, noisy), "--measures", "more-labels").stdout


@pytest.mark.parametrize("classes", [False, True])
def test_sentences_quote_the_table(rng, classes):
    target, noise = rng.normal(size=(2, 600, 1))
    layers = {f"l{i}": target + blur * noise for i, blur in enumerate([1, 3, 0.8, 0.1, 0.7])}
    lines = run("analyze", *save(layers, target > 0 if classes else target)).stdout.splitlines()
    rows = [line.split() for line in lines if re.match(r"l\d ", line)]
    table = {row[0]: row[1] for row in rows}
    gain, loss = (line.replace("%", "") for line in lines if line.endswith("."))
    assert gain.startswith("Most of the gain comes between l2 and l3")
    assert gain.endswith(f"rises from {table['l2']} to {table['l3']}.")
    assert loss.startswith("The task gets harder to read in l1 and l4")
    before, after = max(
        [("l0", "l1"), ("l3", "l4")], key=lambda p: float(table[p[0]]) - float(table[p[1]])
    )
    assert loss.endswith(f"from {table[before]} in {before} to {table[after]} in {after}.")


def test_layers_that_differ_by_chance_give_no_course(rng):
    target = rng.normal(size=(300, 1))
    layers = {f"l{i}": target + 0.7 * rng.normal(size=(300, 1)) for i in range(12)}
    kinds = {finding["kind"] for finding in analyze(layers, target)["findings"]}
    assert kinds <= {"adds_nothing"}


def test_a_huge_unit_is_no_loss(rng):
    target = rng.normal(size=(300, 1))
    x = target + rng.normal(size=(300, 10))
    layers = {"plain": x, "huge": np.c_[x, 1e4 * rng.normal(size=300)]}
    assert "information_loss" not in {f["kind"] for f in analyze(layers, target)["findings"]}
    assert [f["kind"] for f in analyze(layers, target, "--unscaled")["findings"]] == [
        "information_loss"
    ]
