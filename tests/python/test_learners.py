"""The estimators of the learners without labels."""

import pickle

import layerwise as lw
import numpy as np
import pytest
from sklearn import decomposition
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

X, Y = load_digits(return_X_y=True)
ESTIMATORS = [
    lw.PCA(16, whiten=True),
    lw.KernelPCA(16, samples=300),
    lw.ICA(16),
    lw.SparseCoding(32, steps=50),
    lw.Autoencoder((32, 24), mask=0.2, steps=300),
    lw.GaussianRBM(32, steps=500),
    lw.MCRBM(48, steps=100, leaps=5),
    lw.MPoT(48, steps=100, leaps=5),
    lw.SSRBM(32, steps=300),
]


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda found: type(found).__name__)
def test_features_serve_a_pipeline_and_survive_storage(estimator):
    pipeline = make_pipeline(clone(estimator), LogisticRegression(C=100, max_iter=2000))
    assert pipeline.fit(X[:900], Y[:900]).score(X[900:], Y[900:]) > 0.6
    model = pipeline[0]
    model.save("model")
    assert type(lw.load("model")) is type(model)
    for again in (
        lw.load("model"),
        pickle.loads(pickle.dumps(model)),
        clone(model).fit(X[:900]),
    ):
        assert (again.transform(X) == model.transform(X)).all()


@pytest.mark.parametrize("whiten", [False, True])
def test_pca_has_the_attributes_of_scikit_learn(whiten):
    ours = lw.PCA(10, whiten=whiten).fit(X)
    peer = decomposition.PCA(10, whiten=whiten, svd_solver="full").fit(X)
    for name in [
        "mean",
        "components",
        "explained_variance",
        "explained_variance_ratio",
        "noise_variance",
    ]:
        assert getattr(ours, f"{name}_") == pytest.approx(getattr(peer, f"{name}_"), abs=1e-9)
    rebuilt = peer.inverse_transform(peer.transform(X))
    assert ours.inverse_transform(ours.transform(X)) == pytest.approx(rebuilt, abs=1e-9)
    assert ours.reconstruct(X) == pytest.approx(rebuilt, abs=1e-9)


def test_pca_without_a_likelihood_says_why():
    with pytest.raises(lw.Error, match="did not vary"):
        lw.PCA().fit(X).score(X)


def test_ica_mixes_its_sources_again(rng):
    x = rng.laplace(size=(1000, 3)) @ rng.normal(size=(3, 3)) + 9
    model = lw.ICA(scale="standard").fit(x)
    assert model.inverse_transform(model.transform(x)) == pytest.approx(x)
    assert model.components_ @ model.mixing_ == pytest.approx(np.eye(3), abs=1e-9)


def test_reconstruction_undoes_whitening_and_scaling(rng):
    x = rng.normal(size=(700, 5)) @ rng.normal(size=(5, 5)) * 40 + 100
    model = lw.SparseCoding(20, penalty=1e-3, whiten=True, steps=30).fit(x)
    assert model.reconstruct(x) == pytest.approx(x, abs=1)


def test_a_density_scores_each_row(rng):
    x = rng.laplace(size=(500, 2))
    model = lw.MPoT(steps=100).fit(x)
    assert model.score_samples(x).mean() == pytest.approx(model.score(x))
    near, far = model.score_samples(np.array([[0.0, 0], [9, 9]]))
    assert near > far + 5
