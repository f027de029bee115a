import pickle

import layerwise as lw
import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn import neural_network
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline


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
