"""The Gaussian and Poisson RBMs, mcRBM, mPoT and ssRBM, as trained by the program."""

import itertools

import numpy as np
import pytest
from learners import encode, sample, score, tensors, train
from PIL import Image
from program import refusal, run
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, norm, poisson

KINDS = ["gaussian-rbm", "mcrbm", "mpot", "ssrbm"]


def cross(rng, rows):
    """Two thin Gaussians at right angles: one mean, and a covariance that varies."""
    angle = rng.integers(2, size=rows) * np.pi / 2 + 0.6
    z = (rng.normal(size=rows) + 0.2j * rng.normal(size=rows)) * np.exp(1j * angle)
    return np.stack([z.real, z.imag], axis=1)


def row_likelihoods(inputs, *words):
    score(inputs, "--out", "rows.npz", *words)
    return np.load("rows.npz")["log_likelihood"]


def plane(half_width, points):
    line = np.linspace(-half_width, half_width, points)
    return np.stack(np.meshgrid(line, line), -1).reshape(-1, 2), (line[1] - line[0]) ** 2


def test_a_varying_covariance_is_fitted_better_than_by_the_gaussian_rbm(rng):
    x, held_out = cross(rng, 5000), cross(rng, 20000)
    found = {}
    for kind in KINDS:
        long = ["--hidden", 16, "--rate", 0.1, "--steps", 20000]
        train(kind, x, *(long if kind == "gaussian-rbm" else ["--steps", 1000]))
        result = score(held_out)
        assert result["exact"]
        found[kind] = result["log_likelihood"]
    print({kind: round(value, 3) for kind, value in found.items()})
    gaussian = multivariate_normal(x.mean(axis=0), np.cov(x.T)).logpdf(held_out).mean()
    assert found["gaussian-rbm"] > gaussian - 0.005
    assert all(found[kind] > found["gaussian-rbm"] + 0.05 for kind in KINDS[1:])


@pytest.mark.parametrize("kind", KINDS)
def test_the_density_integrates_to_one_and_has_the_samples_moments(rng, kind):
    """In the user's units, through whitening and scaling."""
    x = cross(rng, 2000) @ [[30, 10], [0, 20]] + 100
    train(kind, x, "--whiten", "--hidden", 2, "--steps", 300)
    grid, area = plane(300, 301)
    mass = np.exp(row_likelihoods(grid + 100)) * area
    assert mass.sum() == pytest.approx(1, abs=2e-3)
    drawn = sample(3000, "--steps", 30 if kind in ("mcrbm", "mpot") else 300) - 100
    for moment in (lambda v: v, lambda v: v**2, lambda v: v[:, :1] * v[:, 1:]):
        error = moment(drawn).std(axis=0) / np.sqrt(len(drawn))
        assert (np.abs(moment(drawn).mean(axis=0) - mass @ moment(grid)) < 4 * error).all()


@pytest.mark.parametrize("kind", KINDS)
def test_annealing_agrees_with_the_exact_likelihood(rng, kind):
    x = cross(rng, 1000)
    train(kind, x, "--hidden", 3, "--steps", 300)
    exact, annealed = score(x), score(x, "--estimator", "ais", "--steps", 1000)
    assert not annealed["exact"]
    assert annealed["log_likelihood"] == pytest.approx(exact["log_likelihood"], abs=0.05)
    assert annealed["reverse_log_likelihood"] == pytest.approx(exact["log_likelihood"], abs=0.1)


def mixture(stored):
    """The field of the visible units under each hidden state, and that state's own weight."""
    states = np.array(list(itertools.product([0, 1], repeat=len(stored["bias1"]))))
    return stored["bias0"] + states @ stored["weights1"].T, states @ stored["bias1"]


def test_the_gaussian_rbm_is_its_mixture_and_learns_each_variance(rng):
    deviations = np.array([0.3, 0.6, 1.0])
    x = rng.integers(2, size=(4000, 1)) * [3, -3, 1] + rng.normal(size=(4000, 3)) * deviations
    words = ["--hidden", 2, "--rate", 0.1, "--steps", 20000, "--scale", "none"]
    train("gaussian-rbm", x, *words)
    precision = tensors()["own0"].astype(float)
    assert precision**-0.5 == pytest.approx(deviations, rel=0.15)

    fields, weights = mixture(tensors())
    weights = weights + (fields**2 / precision).sum(axis=1) / 2
    parts = norm(fields / precision, precision**-0.5).logpdf(x[:50, None]).sum(axis=2)
    expected = logsumexp(parts + weights - logsumexp(weights), axis=1)
    assert row_likelihoods(x[:50]) == pytest.approx(expected, abs=1e-3)


def test_the_poisson_rbm_is_its_mixture_and_samples_it(rng):
    on = rng.integers(2, size=(4000, 1))
    x = rng.poisson(np.where(on, [0.5, 4, 30, 2], [3, 1, 27, 2]))
    train("rbm", x, "--units", "poisson", "--hidden", 3, "--steps", 6000)
    fields, weights = mixture(tensors())
    rates = np.exp(fields)
    weights = weights + rates.sum(axis=1)
    weights -= logsumexp(weights)
    expected = logsumexp(poisson(rates).logpmf(x[:, None]).sum(axis=2) + weights, axis=1)
    assert row_likelihoods(x) == pytest.approx(expected, abs=1e-3)
    assert expected.mean() > poisson(x.mean(axis=0)).logpmf(x).sum(axis=1).mean() + 0.2

    drawn = sample(20000, "--steps", 60)
    for unit in range(4):
        below = np.exp(weights) @ poisson(rates[:, unit, None]).cdf(np.arange(60))
        assert (drawn[:, unit, None] <= np.arange(60)).mean(axis=0) == pytest.approx(
            below, abs=0.015
        )


@pytest.mark.parametrize(("mean", "columns"), [(5, 30), (20, 30), (300, 4)])
def test_the_poisson_rbm_learns_large_counts_with_its_defaults(rng, mean, columns):
    causes = rng.integers(2, size=(1000, 3)) - 0.5
    x = rng.poisson(mean * np.exp(0.3 * causes @ rng.normal(size=(3, columns))))
    train("rbm", x, "--units", "poisson")
    independent = poisson(x.mean(axis=0)).logpmf(x).sum(axis=1).mean()
    assert independent < score(x, "--steps", 100)["log_likelihood"] < 0


@pytest.mark.parametrize("kind", KINDS)
def test_a_constant_column_keeps_a_finite_variance(rng, kind):
    x = np.column_stack([rng.normal(100, 50, (300, 2)), np.full(300, 7.0)])
    train(kind, x, "--hidden", 3, "--steps", 300)
    assert np.isfinite(score(x, "--steps", 50)["log_likelihood"])
    drawn = sample(500, "--steps", 20)
    assert 0 < drawn[:, 2].std() < 1
    assert drawn.mean(axis=0) == pytest.approx(x.mean(axis=0), rel=0.15)


@pytest.mark.parametrize("kind", KINDS)
def test_sheets_of_colour_patches(rng, kind):
    pictures = rng.integers(256, size=(4, 12, 12, 3), dtype=np.uint8)
    train(kind, pictures, "--patch", 4, "--whiten", "--hidden", 9, "--steps", 20)
    drawn = sample(200, "--steps", 5)
    assert drawn.shape == (200, 4, 4, 3)
    assert drawn.mean() == pytest.approx(127.5, abs=10)
    run("sample", "m.model", "--count", 4, "--steps", 5, "--out", "samples.png")
    run("inspect", "m.model", "--filters", "filters.png")
    assert Image.open("samples.png").mode == Image.open("filters.png").mode == "RGB"


@pytest.mark.parametrize("kind", KINDS[1:])
def test_convolutional_features_move_with_the_picture(rng, kind):
    x = rng.normal(size=(200, 8, 10))
    train(kind, x, "--window", 4, "--hidden", 5, "--steps", 30, "--scale", "global")
    moved = encode(np.roll(x, 2, axis=2))
    for name, layer in list(encode(x).items())[1:3]:
        maps = layer.reshape(200, 3, 4, -1)
        assert moved[name].reshape(maps.shape)[:, :, 1:] == pytest.approx(maps[:, :, :-1], abs=1e-4)


def test_hamiltonian_steps_are_tuned_to_a_tenth_rejected(rng):
    history = train("mpot", rng.laplace(size=(1000, 8)), "--steps", 400)["history"]
    assert np.mean([entry["accepted"] for entry in history[10:]]) == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["--window", 9], 1, "does not fit"),
        (["--window", 3, "--stride", 4], 2, "--stride"),
        (["--stride", 2], 2, "needs --window"),
    ],
)
def test_impossible_windows_are_refused(rng, words, status, cause):
    np.save("x.npy", rng.normal(size=(20, 8, 8)))
    message = refusal("train", "ssrbm", "--inputs", "x.npy", "--out", "m", *words, status=status)
    assert cause in message
