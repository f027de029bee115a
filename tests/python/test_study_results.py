"""Several tasks and models, and test sets, from Python."""

import pickle

import layerwise as lw
import numpy as np
import pandas as pd
import pytest
from reference import blobs


@pytest.fixture
def study(rng):
    x, kinds = blobs(rng, 160, 10)
    layers = {"early": x + 3 * rng.normal(size=x.shape), "late": x}
    return layers, {"kind": np.array(list("abcd"))[kinds], "size": x[:, 0] + rng.normal(size=160)}


@pytest.mark.parametrize("form", [dict, pd.DataFrame])
def test_each_task_is_an_analysis(study, form):
    layers, tasks = study
    result = lw.analyze(layers, form(tasks))
    result.save("study.json")
    for copy in result, lw.load("study.json"), pickle.loads(pickle.dumps(result)):
        assert list(copy.tasks) == ["kind", "size"]
        for name, labels in tasks.items():
            alone = lw.analyze(layers, labels)
            assert copy.tasks[name].best == alone.best
            assert copy.tasks[name]["late"].score == pytest.approx(alone["late"].score)
    with pytest.raises(lw.ArgumentError, match=r"result.tasks\['kind'\]"):
        result["late"]


def test_one_named_task_is_found_under_its_name(study):
    layers, tasks = study
    result = lw.analyze(layers, {"kind": tasks["kind"]}, score_only=True)
    assert result.tasks["kind"].best == result.best == "late"


def test_models_baseline_and_test_set(study):
    layers, tasks = study
    models = {"org/good": layers, "flipped": {name: x[::-1] for name, x in layers.items()}}
    result = lw.analyze(models, tasks, baseline="flipped", test=models, test_labels=tasks)
    kind = result.tasks["kind"]
    assert [model["name"] for model in kind.models] == ["org/good", "flipped"]
    layer = kind["org/good/late"]
    assert layer.gain == pytest.approx(layer.score - kind["flipped/late"].score)
    assert layer.test_score > layer.score  # as the test rows are the fitted ones


def test_without_labels(study):
    result = lw.analyze(study[0])
    assert result.best is None
    assert 5 < result["late"].effective_rank < 10
    assert "effective rank" in repr(result["late"])
