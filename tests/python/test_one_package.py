"""What the parts of the package do alike."""

import pickle

import layerwise as lw
import numpy as np
import pytest
from chemistry import energy, some_molecules
from layerwise._torch.store import _bytes_of
from sklearn.base import clone
from sklearn.kernel_ridge import KernelRidge


def test_kernel_ridge_equals_scikit_learns(rng):
    x = rng.normal(size=(60, 3))
    y = np.sin(x[:, 0])
    ours = clone(lw.KernelRidge("laplacian", width=4, lambda_=0.1)).fit(x[:50], y[:50])
    mean = y[:50].mean()
    theirs = KernelRidge(alpha=0.1, kernel="laplacian", gamma=1 / 4).fit(x[:50], y[:50] - mean)
    np.testing.assert_allclose(ours.predict(x[50:]), theirs.predict(x[50:]) + mean, atol=1e-8)
    ours.save("model")
    expected = "KernelRidge(kernel='laplacian', width=4.0, lambda_=0.1, scale='none')"
    assert repr(lw.load("model")) == expected

    names = np.where(y > 0, "up", "down")
    lw.KernelRidgeClassifier().fit(x, names).save("model")
    assert isinstance(lw.load("model"), lw.KernelRidgeClassifier)
    assert lw.load("model").score(x, names) > 0.9


def test_an_error_names_a_keyword_as_it_is_typed(rng):
    with pytest.raises(lw.ArgumentError, match="`lambda_` takes a number"):
        lw.KernelRidge(lambda_=-1).fit(rng.normal(size=(9, 2)), rng.normal(size=9))


@pytest.mark.parametrize("model", [lw.KernelRidge(), lw.molecules.Regressor()])
def test_every_estimator_says_alike_that_it_is_not_fitted(model):
    with pytest.raises(lw.NotFittedError):
        model.save("model")


def test_load_opens_models_of_molecules_and_every_result(rng):
    made = some_molecules(rng, 20)
    energies = list(map(energy, made))
    model = lw.molecules.train(made, energies, model="mean", out="model")
    np.testing.assert_array_equal(lw.load("model").predict(made), model.predict(made))

    x = rng.normal(size=(20, 2))
    for result in (
        lw.molecules.cv(made, energies, model="mean"),
        lw.reliability(x, energies, x, "parzen"),
    ):
        result.save("result.json")
        loaded = lw.load("result.json")
        assert (type(loaded), repr(loaded)) == (type(result), repr(result))


def test_a_pickle_names_no_private_module(rng):
    x = rng.normal(size=(20, 2))
    for kept in (lw.analyze(x, x[:, 0] > 0), lw.PCA().fit(x), lw.DataError("x")):
        assert b"layerwise._" not in pickle.dumps(kept)


def test_capture_reads_sizes_as_the_command_line_does():
    sizes = ["500M", "1.5 GiB", "3000b", 8, 2e6, 0]
    assert list(map(_bytes_of, sizes)) == [5e8, 1.5 * 2**30, 3000, 8e9, 2e6, 0]
    with pytest.raises(lw.ArgumentError, match="such as '500M'"):
        _bytes_of("much")
