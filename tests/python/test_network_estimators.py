"""The estimators, alone and inside scikit-learn."""

import pickle
from pathlib import Path

import layerwise as lw
import numpy as np
import pandas as pd
import pytest
from layerwise import CNNClassifier, MLPClassifier, MLPRegressor, RNNRegressor, load
from networks import blobs, put, train
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def test_it_trains_the_command_lines_model(rng):
    x, y = blobs(rng)
    put(x, y)
    train("mlp", "--hidden", "8,4", "--steps", 50, "--weight-decay", 0.1, "--seed", 3)
    model = MLPClassifier((8, 4), steps=50, weight_decay=0.1, seed=3).fit(x, y)
    model.save("python")
    assert Path("python").read_bytes() == Path("model").read_bytes()
    loaded = load("model")
    assert isinstance(loaded, MLPClassifier)
    assert np.array_equal(loaded.predict(x), model.predict(x))
    assert model.transform(x).shape == (300, 4)
    assert lw.analyze(model.encode(x), y).best is not None


@pytest.mark.parametrize(
    "classes", [["a10", "a2", "b"], [-5, 7, 100], [0.5, 1.5, 2.0], [False, True]]
)
def test_classes_come_back_as_they_went_in(rng, classes):
    x, y = blobs(rng, classes=len(classes))
    labels = np.array(classes)[y]
    model = MLPClassifier(steps=200).fit(x, labels)
    assert model.classes_.tolist() == sorted(classes)
    assert model.classes_.dtype == labels.dtype
    assert np.array_equal(model.classes_[model.predict_proba(x).argmax(axis=1)], model.predict(x))
    assert model.score(x, labels) == pytest.approx((model.predict(x) == labels).mean())
    assert model.score(x, labels) > 0.9


def test_a_grid_search_over_a_pipeline(rng):
    pipeline = make_pipeline(StandardScaler(), MLPClassifier(8))
    search = GridSearchCV(pipeline, {"mlpclassifier__steps": [1, 300]}, cv=2).fit(*blobs(rng))
    assert search.best_params_ == {"mlpclassifier__steps": 300}
    assert is_classifier(pipeline)
    assert is_regressor(MLPRegressor())


def test_regression_scores_as_scikit_learn_does(rng):
    x = rng.standard_normal((300, 4, 2))
    y = np.column_stack([100 * x[:, 0, 0], x[:, :, 1].sum(axis=1)])
    model = RNNRegressor(16, steps=600, rate=0.01).fit(x, y)
    assert model.score(x, y) == pytest.approx(r2_score(y, model.predict(x)))
    assert model.score(x, y) > 0.9


def test_pickling_and_cloning(rng):
    x, y = blobs(rng, rows=30, shape=(6, 6))
    model = CNNClassifier(4, channels=3, steps=5).fit(x, y)
    assert np.array_equal(
        pickle.loads(pickle.dumps(model)).predict_proba(x), model.predict_proba(x)
    )
    assert repr(clone(model)) == "CNNClassifier(hidden=4, channels=3, steps=5)"
    with pytest.raises(NotFittedError):
        clone(model).predict(x)


def test_a_frames_columns_are_found_by_name(rng):
    x, y = blobs(rng, shape=(3,))
    frame = pd.DataFrame(x, columns=["p", "q", "r"])
    model = MLPClassifier(steps=50).fit(frame, pd.Series(y))
    assert np.array_equal(model.predict(frame[["r", "p", "q"]]), model.predict(x))
    with pytest.raises(lw.DataError, match="'q'"):
        model.predict(frame[["p", "r"]])


def test_a_fitted_model_starts_another(rng):
    x, y = blobs(rng)
    first = MLPClassifier(5, steps=20).fit(x, y)
    second = MLPRegressor(init=first, steps=0).fit(x, x[:, 0])
    np.testing.assert_allclose(second.transform(x), first.transform(x), atol=1e-6)
    with pytest.raises(lw.ArgumentError, match="did you mean"):
        MLPClassifier(epoch=3).fit(x, y)
