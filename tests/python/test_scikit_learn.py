"""The estimators by scikit-learn's conventions: its own checks, defaults, seeds and routing."""

import inspect
import re

import layerwise as lw
import numpy as np
import pytest
import sklearn
from sklearn.base import clone
from sklearn.metrics import accuracy_score, get_scorer, r2_score
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

INVARIANCE = ["check_methods_sample_order_invariance", "check_methods_subset_invariance"]
DRAWS = dict.fromkeys(
    INVARIANCE, "grey values are scored by a random draw; mean field stops by batch"
)
LABELLED = {**DRAWS, "check_supervised_y_2d": "a column of labels is taken without a warning"}
EXTRA = {"check_no_attributes_set_in_init": "`scale` is not among scikit-learn's parameters"}

# The checks' inputs are not in [0, 1], which binary units need.
MACHINE = {"scale": "range", "steps": 5}
NETWORK = {"steps": 60, "rate": 0.03}
EXCEPTIONS = [
    (lw.KernelRidge(), {}),
    (lw.KernelRidgeClassifier(), {}),
    (lw.MLPClassifier(8, **NETWORK), {}),
    (lw.MLPRegressor(8, **NETWORK), {}),
    (lw.CNNClassifier(8, channels=2, **NETWORK), {}),
    (lw.CNNRegressor(16, channels=4, pool=1, **NETWORK), {}),
    (lw.RNNClassifier(8, **NETWORK), {}),
    (lw.RNNRegressor(8, steps=100, rate=0.02), {}),
    (lw.PCA(), {}),
    (lw.KernelPCA(), {}),
    (lw.ICA(), {}),
    (lw.SparseCoding(4, steps=5, batch=10), {}),
    (lw.Autoencoder(4, steps=5), {}),
    (lw.GaussianRBM(4, steps=5), {}),
    (lw.MCRBM(2, steps=2), {}),
    (lw.MPoT(2, steps=2), {}),
    (lw.SSRBM(2, steps=2), {}),
    (lw.MarkovRandomField(**MACHINE), {}),
    (lw.RBM(4, **MACHINE), DRAWS),
    (lw.BernoulliRBM(4, n_iter=1, scale="range"), {**DRAWS, **EXTRA}),
    (lw.StackedRBM((4, 3), **MACHINE), DRAWS),
    (lw.DBM((4, 3), **MACHINE), DRAWS),
    (lw.RBMClassifier(8, scale="range", steps=150, rate=0.8), LABELLED),
    (lw.StackedRBMClassifier((8, 8), scale="range", steps=100, rate=0.8), LABELLED),
    (lw.DBMClassifier((8, 8), scale="range", steps=100, rate=0.8), LABELLED),
]
CLASSES = [type(estimator) for estimator, _ in EXCEPTIONS]


def test_no_estimator_is_left_out():
    public = [getattr(lw, name) for name in lw.__all__]
    assert {c for c in public if inspect.isclass(c) and lw.Model in c.__mro__[1:]} == set(CLASSES)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("estimator", "expected"), EXCEPTIONS, ids=[c.__name__ for c in CLASSES])
def test_check_estimator(estimator, expected, monkeypatch):
    if isinstance(estimator, (lw.MCRBM, lw.MPoT, lw.SSRBM)):  # a full annealing takes seconds
        monkeypatch.setattr(
            type(estimator), "evaluate", lambda self, X: lw.Model.evaluate(self, X, runs=2, steps=5)
        )
    results = check_estimator(estimator, expected_failed_checks=expected, on_fail=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


@pytest.mark.parametrize("kind", CLASSES, ids=lambda kind: kind.__name__)
def test_the_signature_is_documented_and_shows_the_defaults_that_are_used(kind, rng):
    defaults = kind().get_params()
    text = (kind.__doc__ or "") + (kind.__init__.__doc__ or "")
    assert [name for name in defaults if not re.search(rf"^ +{name}: ", text, re.MULTILINE)] == []
    if kind is lw.BernoulliRBM:
        return
    short = {"steps": 1} if "steps" in defaults else {}
    rows = 300 if short else 30  # a batch has no more rows than there are
    x, y = rng.random((rows, 4, 4)), np.arange(rows) % 2
    given = kind(**{**defaults, **short}).fit(x, y)
    left = kind(**short).fit(x, y)
    assert given.training_.settings == left.training_.settings
    left.save("model")
    assert type(lw.load("model")) is kind


def test_a_default_yields_to_a_recipe_unless_it_is_named(rng):
    x, y = rng.normal(size=(200, 3)), np.arange(200) % 2
    for named, batch in ({}, 25), ({"batch": 100}, 100):
        model = clone(lw.MLPClassifier(recipe="thesis", steps=1, **named))
        assert model.fit(x, y).training_.settings["batch"] == batch


def test_only_a_random_state_of_none_is_random(rng):
    x = rng.normal(size=(30, 3))

    def repeats(**seeding):
        one, two = (lw.MLPRegressor(steps=2, **seeding).fit(x, x[:, 0]) for _ in range(2))
        return np.array_equal(one.predict(x), two.predict(x))

    assert not repeats(random_state=None)
    assert all([repeats(), repeats(random_state=4), repeats(random_state=None, seed=4)])


def test_groups_are_routed_to_the_inner_folds(rng):
    x, groups = rng.normal(size=(60, 2)), np.arange(60) // 5
    with sklearn.config_context(enable_metadata_routing=True):
        for request, is_passed in (True, True), (False, False):
            pipeline = make_pipeline(
                StandardScaler(), lw.KernelRidge().set_fit_request(groups=request)
            )
            search = GridSearchCV(pipeline, {"kernelridge__width": [1, 4]}, cv=GroupKFold(2))
            notes = search.fit(x, x[:, 0], groups=groups).best_estimator_[-1].training_.notes
            assert ("12 groups were held out whole" in notes) == is_passed
    with pytest.raises(lw.ArgumentError, match="takes no `groups`"):
        lw.PCA().set_fit_request(groups=True)


def test_scores_take_weights_and_serve_scorers(rng):
    x, weights = rng.normal(size=(80, 2)), rng.random(80)
    y = x + rng.normal(size=(80, 2))
    model = lw.KernelRidge().fit(x, y)
    expected = r2_score(y, model.predict(x), sample_weight=weights)
    assert model.score(x, y, weights) == pytest.approx(expected)
    names = np.where(y[:, 0] > 0, "a10", "a2")
    for model in lw.KernelRidgeClassifier(), lw.MLPClassifier(steps=100):
        expected = accuracy_score(names, model.fit(x, names).predict(x), sample_weight=weights)
        assert model.score(x, names, weights) == pytest.approx(expected)
        assert get_scorer("roc_auc")(model, x, names) > 0.75
