"""Tables, figures and frames of studies show the numbers of their JSON."""

import io
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import layerwise as lw
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from program import run, run_json

Y = np.arange(120) % 3
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def model(rng, strengths, names=None, y=Y):
    names = names or [f"block{i}" for i in range(len(strengths))]
    return {n: rng.normal(size=(len(y), 3)) + s * np.eye(3)[y] for n, s in zip(names, strengths)}


def saved(result, extension):
    result.save(f"r.{extension}")
    return Path(f"r.{extension}").read_text(encoding="utf-8")


def series(result):
    """The x and y of the first figure's series, by name."""
    groups = ElementTree.fromstring(saved(result, "svg")).iterfind(".//*[@data-y]")
    return {
        g.get("data-name"): [np.array(g.get(f"data-{c}").split(), float) for c in "xy"]
        for g in groups
        if g.get("data-name")
    }


def lines(axes):
    """The x and y of the lines, by their names in the legend."""
    axes.figure.canvas.draw()
    legend = axes.get_legend()

    def style(line):
        return line.get_color(), line.get_linestyle(), line.get_marker()

    drawn = {style(line): line.get_xydata().T for line in axes.lines}
    return {t.get_text(): drawn[style(h)] for t, h in zip(legend.get_texts(), legend.get_lines())}


def check_both(result, name, y, x=None):
    """The report, in percent, and matplotlib."""
    for found, factor in (series(result)[name], 100), (lines(result.plot_depth())[name], 1):
        np.testing.assert_allclose(found[1], factor * np.array(y), rtol=1e-3)
        if x is not None:
            np.testing.assert_allclose(found[0], x, rtol=1e-3)


def test_tasks(rng):
    layers, odd = model(rng, [0, 1, 3]), r"=<i>$\x$"
    labels = {odd: Y, "first": layers["block0"][:, 0], "none": rng.permutation(Y)}
    result = lw.analyze(layers, labels, baseline="block0", report="r.html")
    scores = np.array([[layer.score for layer in task] for task in result.tasks.values()])
    assert f"* {100 * scores[0, 2]:.1f} ±" in repr(result)
    assert re.search(r"^none .* no signal$", repr(result), re.MULTILINE)
    assert "Gains over" in repr(result)
    page = Path("r.html").read_text(encoding="utf-8")
    assert "<i>" not in page
    assert page.count("<details>") == 3
    assert 'data-file="first-score.svg"' in page

    table = pd.read_csv(io.StringIO(saved(result, "csv")), index_col=0)
    np.testing.assert_allclose(table[["'" + odd, "first", "none"]] / [100, 1, 100], scores.T)
    assert table.loc["block1", "first se"] == pytest.approx(result.tasks["first"][1].score_se)
    frame = result.to_frame()
    np.testing.assert_array_equal(frame["score"], scores.ravel())
    assert frame.loc[("first", "block0"), "metric"] == "r2"

    lead = scores[0] - result.tasks[odd].chance
    scaled = pytest.approx(lead / (1 - result.tasks[odd].chance), abs=1e-3)
    assert series(result)[odd][1] == scaled
    assert result.plot_depth().lines[0].get_ydata() == scaled
    shares = result.plot_tasks().images[0].get_array().filled(np.nan)
    np.testing.assert_allclose(shares[0], [np.nan, lead[1] / lead[2], 1])
    in_page = re.search(r'data-values="([^"]*)"', page)[1].replace("null", "nan").split()
    np.testing.assert_allclose(np.array(in_page, float), shares.ravel(), atol=1e-3)
    result.plot().canvas.draw()


def test_models_baseline_and_test_set(rng):
    def models(y):
        return {"trained": model(rng, [1, 2, 3], y=y), "random": model(rng, [1, 1, 1], y=y)}

    result = lw.analyze(
        models(Y), Y, baseline="random", test=models(Y[:60]), test_labels=Y[:60], score_only=True
    )
    frame = result.to_frame()
    trained, random = (frame[frame["model"] == name] for name in ["trained", "random"])
    check_both(result, "trained", trained["score"], [0, 1, 2])
    check_both(result, "trained, test set", trained["test_score"], [0, 1, 2])
    check_both(result, "baseline: random", random["score"], [0, 1, 2])
    check_both(result, "guessing", result.chance)
    np.testing.assert_array_equal(lines(result.plot_depth("gain"))["trained"][1], trained["gain"])
    table = pd.read_csv(io.StringIO(saved(result, "csv")))
    np.testing.assert_allclose(table["gain se"], 100 * frame["gain_se"])
    np.testing.assert_allclose(table["on test set"], 100 * frame["test_score"])
    assert re.search(r"^trained +block2 .*\nrandom ", repr(result), re.MULTILINE)


def test_models_of_other_depths(rng):
    models = {"a": model(rng, [1, 2, 3]), "b": model(rng, [1, 2], "pq"), "c": model(rng, [1])}
    result = lw.analyze(models, Y, baseline="b/p", score_only=True)
    check_both(result, "a", [layer.score for layer in result][:3], [0, 0.5, 1])
    check_both(result, "b", [result["b/p"].score, result["b/q"].score], [0, 1])
    check_both(result, "c/block0", result["c/block0"].score)
    check_both(result, "baseline: b/p", result["b/p"].score)


def test_scores_far_from_guessing_get_a_close_up(rng):
    for strengths, expected in ([2.5, 5], True), ([0, 5], False):
        result = lw.analyze(model(rng, strengths), Y, score_only=True)
        assert ("score-close-up.svg" in saved(result, "html")) == expected


def test_a_time_course_of_two_recordings(rng):
    course = np.stack(list(model(rng, [0, 0, 0, 2, 4, 2, 0, 2]).values()), axis=2)
    np.savez("ann.npz", eeg=course)
    np.savez("bo.npz", eeg=rng.normal(size=course.shape))
    np.save("y.npy", Y)
    words = ["analyze", "ann.npz", "bo.npz", "--labels", "y.npy", "--layer-axis", 2, "--score-only"]
    assert "beats guessing at index 3 to 5, 7, and peaks at 4." in run(*words).stdout
    assert run_json(*words)["layer_axis"][1]["layers"][0] == "bo/eeg.0"

    arrays = {"eeg": course, "mean": course.mean(axis=2)}
    result = lw.analyze(arrays, Y, layer_axis=2, layers="eeg.[2-6],mean", score_only=True)
    frame = result.to_frame()
    assert list(frame["position"][:5]) == [2, 3, 4, 5, 6]
    check_both(result, "eeg", frame["score"][:5], [2, 3, 4, 5, 6])
    check_both(result, "mean", result["mean"].score)


def test_targets(rng):
    layers = model(rng, [0, 0])
    y = np.hstack(
        [layers["block0"] @ rng.normal(size=(3, 15)), layers["block1"], np.ones((120, 1))]
    )
    result = lw.analyze(layers, y, score_only=True)
    assert list(pd.read_csv(io.StringIO(saved(result, "csv")))["best for"]) == [15, 3]
    frame = result.to_frame("targets")
    assert list(frame.groupby("layer")["best"].sum()) == [15, 3]
    np.testing.assert_array_equal(
        frame.loc["block1", "score"], result.arrays["target_scores"][:, 1]
    )
    assert result.plot_targets().lines[0].get_ydata()[0] == frame.loc["block0", "score"].max()
    assert 'data-y="15 3"' in saved(result, "html")

    np.savez("layers.npz", **layers)
    pd.DataFrame(y[:, 14:16], columns=["V1", "IT"]).to_csv("areas.csv", index=False)
    text = run("analyze", "layers.npz", "--labels", "areas.csv", "--task", "regress").stdout
    assert re.search(r"^V1 +block0 .*\nIT +block1 ", text, re.MULTILINE)


def test_no_labels(rng):
    result = lw.analyze(model(rng, [0, 1, 5]))
    frame = result.to_frame()
    table = pd.read_csv(io.StringIO(saved(result, "csv")))
    np.testing.assert_allclose(table["effective rank"], frame["effective_rank"])
    assert f"{result[0].intrinsic_dimension:.1f}" in repr(result)
    assert "guessing" not in repr(result) + saved(result, "html")
    drawn = result.plot().axes[-1].lines[0].get_ydata()
    np.testing.assert_array_equal(drawn, frame["intrinsic_dimension"])
    for view in result.plot_depth, result.plot_tasks, result.plot_targets:
        with pytest.raises(lw.ArgumentError):
            view()


@pytest.mark.parametrize(
    ("last", "tick", "label"),
    [
        (
            "model.encoder.layers.99.self_attention.output",
            "10",
            "model.encoder.layers.*.self_attention.output",
        ),
        ("head", "model.…10…tion.output", ""),
    ],
)
def test_a_hundred_long_names_stay_apart(last, tick, label, rng):
    names = [f"model.encoder.layers.{i}.self_attention.output" for i in range(99)] + [last]
    result = lw.analyze(model(rng, np.linspace(0, 3, 100), names, Y[:60]), Y[:60], score_only=True)
    figure = ElementTree.fromstring(saved(result, "svg"))
    assert names in [
        json.loads(g.get("data-labels")) for g in figure.iterfind(".//*[@data-labels]")
    ]
    axes = result.plot_depth()
    axes.figure.canvas.draw()
    assert axes.get_xlabel() == figure.find(".//*[@data-frame]").get("data-x-label", "") == label
    for ticks in (
        [
            text.text
            for text in figure.iter(f"{SVG}text")
            if "translate" in text.get("transform", "")
        ],
        [text.get_text() for text in axes.get_xticklabels()],
    ):
        assert len(set(ticks)) == len(ticks) == 20
        assert ticks[2] == tick
