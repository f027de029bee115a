import pickle

import layerwise as lw
import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import sparse
from scipy.special import expit
from sklearn import neural_network
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import MinMaxScaler


@pytest.fixture(scope="module")
def digits():
    images, classes = load_digits(return_X_y=True)
    return images[:1200] / 16, classes[:1200], images[1200:] / 16, classes[1200:]


def test_it_replaces_scikit_learns_rbm_in_a_pipeline(digits):
    x, y, test_x, test_y = digits
    accuracies = []
    for kind in (lw.BernoulliRBM, neural_network.BernoulliRBM):
        rbm = kind(n_components=100, learning_rate=0.06, n_iter=10, random_state=0)
        pipeline = make_pipeline(rbm, LogisticRegression(C=10, max_iter=300)).fit(x, y)
        accuracies.append(pipeline.score(test_x, test_y))
        assert len(pipeline[:1].get_feature_names_out()) == 100
    assert accuracies[0] > accuracies[1] - 0.02
    assert lw.BernoulliRBM().get_params() == neural_network.BernoulliRBM().get_params()


def test_its_attributes_mean_what_scikit_learns_do(digits):
    x = (digits[0] > 0.5).astype(float)
    ours = lw.BernoulliRBM(12, n_iter=5, random_state=np.random.RandomState(0))
    ours.fit(sparse.csr_matrix(x))
    theirs = neural_network.BernoulliRBM(12, random_state=0)
    for name in ("components_", "intercept_hidden_", "intercept_visible_"):
        setattr(theirs, name, getattr(ours, name).astype(float))
    np.testing.assert_allclose(ours.transform(x), theirs.transform(x), atol=1e-5)
    np.testing.assert_allclose(ours.free_energy(x), theirs._free_energy(x), atol=1e-4)
    many = np.tile(x, (8, 1))
    assert ours.score_samples(many).mean() == pytest.approx(
        theirs.score_samples(many).mean(), rel=0.12
    )
    assert ours.gibbs(many).mean(0) == pytest.approx(theirs.gibbs(many).mean(0), abs=0.04)
    assert (ours.gibbs(x) != ours.gibbs(x)).any()


def test_partial_fit_goes_on_learning(digits):
    x = digits[0] > 0.5
    rbm = lw.BernoulliRBM(10, learning_rate=0.02, random_state=0)
    likelihoods = [rbm.partial_fit(x).evaluate(x).log_likelihood for _ in range(4)]
    assert likelihoods == sorted(likelihoods)
    assert likelihoods[-1] > likelihoods[0] + 1


def test_a_search_ranks_by_likelihood(digits):
    x = digits[0] > 0.5
    search = GridSearchCV(lw.RBM(epochs=20, rate=0.05), {"hidden": [1, 10]}, cv=2).fit(x)
    assert search.best_params_ == {"hidden": 10}


def test_a_dbm_from_a_stack_survives_a_file_and_a_pickle(digits):
    x = digits[0]
    stack = lw.StackedRBM((20, 10), epochs=3).fit(x)
    dbm = lw.DBM(init=stack, epochs=1).fit(x)
    dbm.save("dbm")
    loaded = lw.load("dbm")
    assert type(loaded) is lw.DBM
    for other in (loaded, pickle.loads(pickle.dumps(dbm))):
        np.testing.assert_array_equal(other.transform(x), dbm.transform(x))
    tensors = dbm.inspect().arrays
    np.testing.assert_allclose(
        dbm.filters(2), (tensors["weights1"] @ tensors["weights2"]).T, atol=1e-5
    )
    assert dbm.sample(3, steps=5).shape == (3, 64)


def test_a_loaded_rbm_is_an_rbm(digits):
    lw.BernoulliRBM(5, n_iter=1).fit(digits[0]).save("rbm")
    rbm = lw.load("rbm")
    expected = expit(digits[0] @ rbm.components_.T + rbm.intercept_hidden_)
    np.testing.assert_allclose(rbm.transform(digits[0]), expected, atol=1e-5)
    assert rbm.hidden == [5]


def test_label_units_give_the_exact_posterior(digits):
    x, y, test_x, test_y = digits
    names = np.array(list("abcdefghij"))
    rbm = clone(lw.RBMClassifier(50, rate=0.3, epochs=20)).fit(x, names[y])
    assert rbm.score(test_x, names[test_y]) > 0.9
    t = rbm.inspect().arrays
    fields = (test_x @ t["weights1"] + t["bias1"])[:, :, None] + t["weights2"]
    odds = np.logaddexp(0, fields).sum(1) + t["bias2"]
    odds = np.exp(odds - odds.max(1, keepdims=True))
    np.testing.assert_allclose(
        rbm.predict_proba(test_x), odds / odds.sum(1, keepdims=True), atol=1e-4
    )


def test_it_takes_test_rows_that_a_scaler_left_outside_the_range(digits):
    x, test_x = digits[0][:100], digits[2]
    pipeline = make_pipeline(MinMaxScaler(), lw.BernoulliRBM(5, n_iter=1)).fit(x)
    scaled, rbm = pipeline[0].transform(test_x), pipeline[1]
    assert scaled.max() > 1.5
    expected = expit(scaled.clip(0, 1) @ rbm.components_.T + rbm.intercept_hidden_)
    np.testing.assert_allclose(pipeline.transform(test_x), expected, atol=1e-5)
    with pytest.raises(lw.DataError, match="range from"):
        lw.BernoulliRBM(5, n_iter=1).fit((255 * x).round()).transform(255 * test_x)


def test_a_clone_keeps_the_fitted_model_that_it_starts_from(digits):
    x, y = digits[:2]
    stack = lw.StackedRBM((20, 10), steps=20).fit(x)
    twin = clone(lw.DBM(init=stack, steps=0, random_state=np.random.RandomState(0))).fit(x)
    np.testing.assert_array_equal(twin.filters(), stack.filters())
    network = lw.MLPClassifier(init=stack, steps=300, rate=0.03)
    assert cross_val_score(network, x, y, cv=2, error_score="raise").min() > 0.6


@pytest.mark.parametrize(
    "model",
    [
        lw.BernoulliRBM(3, n_iter=1),
        lw.DBM((5, 3), steps=2),
        lw.PCA(3),
        lw.Autoencoder((5, 3), steps=2),
        lw.MCRBM(3, steps=2),
        lw.SSRBM(3, steps=2),
        lw.MLPClassifier((5, 3), steps=2),
    ],
    ids=lambda model: type(model).__name__,
)
def test_features_come_as_named_columns_on_request(digits, model):
    table = pd.DataFrame(digits[0][:40, 18:24], index=range(100, 140), columns=list("abcdef"))
    union = clone(make_union(make_pipeline(model), MinMaxScaler()).set_output(transform="pandas"))
    features = union.fit_transform(table, digits[1][:40])
    assert list(features.columns) == list(union.get_feature_names_out())
    assert list(features.index) == list(table.index)
    alone = lw.PCA(2).fit(table)
    with sklearn.config_context(transform_output="pandas"):
        assert list(alone.transform(table).columns) == ["pca0", "pca1"]
