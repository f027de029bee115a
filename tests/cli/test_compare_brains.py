"""layerwise compare on dissimilarity matrices, against RSA written out with SciPy."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from program import refusal, run, run_json
from scipy.io import loadmat, savemat
from scipy.spatial.distance import pdist, squareform
from scipy.stats import rankdata, spearmanr

N = 20


def rsa(a, b):
    return spearmanr(a, b)[0]


def ceiling(vectors, subjects):
    ranks, subjects = rankdata(vectors, axis=1), np.array(subjects)
    ends = [
        [
            np.mean([rsa(own, pool.mean(axis=0)) for own in ranks[subjects == s]])
            for pool in (ranks[subjects != s], ranks)
        ]
        for s in set(subjects)
    ]
    return np.mean(ends, axis=0)


def compare(first, second, *words):
    np.save("a.npy", first)
    np.save("b.npy", second)
    return run_json("compare", "a.npy", "--with", "b.npy", *words)


@pytest.fixture
def x(rng):
    return rng.normal(size=(N, 7))


@pytest.fixture
def brains(rng, x):
    return np.array([pdist(x + rng.normal(size=x.shape)) for _ in range(3)])


def squares(vectors):
    return np.array([squareform(vector) for vector in vectors])


FORMS = {
    "square": squareform,
    "condensed": lambda d: d,
    "row": lambda d: d[None],
    "nan diagonal": lambda d: squareform(d) + np.diag([np.nan] * N),
    "rounded": lambda d: squareform(d) + 1e-7 * np.tri(N),
    "upper": lambda d: np.triu(squareform(d)),
    "lower": lambda d: np.where(np.tri(N, k=-1), squareform(d), np.nan),
    "correlations": lambda d: 1 - squareform(d) / d.max(),
    "some negative": lambda d: squareform(d - np.quantile(d, 0.1)),
    "huge": lambda d: 1e200 * squareform(d),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_matrix_in_any_form(form, x, brains):
    expected = pytest.approx(rsa(pdist(x), brains[0]), abs=1e-5)
    result = compare(x, FORMS[form](brains[0]))
    assert result["rsa"] == [[expected]]
    assert (result["row_is_rdm"], result["column_is_rdm"]) == ([False], [True])
    [note] = result["notes"]
    assert "1 dissimilarity matrix of 20 conditions" in note
    assert compare(FORMS[form](pdist(x)), FORMS[form](brains[0]))["rsa"] == [[expected]]


@pytest.mark.parametrize(
    "stack", [squares, lambda d: np.moveaxis(squares(d), 0, 2), np.array, np.transpose]
)
def test_a_stack_has_a_noise_ceiling(stack, x, brains):
    result = compare(x, stack(brains))
    assert result["columns"] == ["b[0]", "b[1]", "b[2]"]
    assert result["rsa"][0] == pytest.approx([rsa(pdist(x), d) for d in brains], abs=1e-5)
    assert result["rsa_mean"] == pytest.approx([np.mean(result["rsa"])])
    found = result["noise_ceiling"]
    assert [found["lower"], found["upper"]] == pytest.approx(ceiling(brains, range(3)), abs=1e-5)


def test_sessions_of_a_subject_are_left_out_together(x, brains):
    brains = np.round([*brains, brains[0] + brains[1] / 9])
    result = compare(x, squares(brains), "--subjects", "p,q,r,p", "--report", "r.svg")
    found = result["noise_ceiling"]
    assert [found["lower"], found["upper"]] == pytest.approx(ceiling(brains, [*"pqrp"]), abs=1e-5)
    assert result["rsa_mean"][0] == pytest.approx(
        np.average(result["rsa"][0], weights=[1, 2, 2, 1])
    )
    assert "noise ceiling" in Path("r.svg").read_text(encoding="utf-8")
    assert "noise ceiling is" in run("compare", "b.npy").stdout
    assert run_json("compare", "b.npy", "--subjects", "none")["noise_ceiling"] is None
    assert "each of the 4 columns" in refusal("compare", "b.npy", "--subjects", "p,q", status=2)


@pytest.mark.parametrize("kernel", [["gaussian"], ["linear", "--center-kernel"]])
def test_euclidean_distances_stand_for_their_features(kernel, rng, x):
    y = x + rng.normal(size=x.shape)
    words = ["--rank", 5, "--kernel", *kernel]
    plain, given = compare(x, y, *words), compare(x, squareform(pdist(y)), *words)
    for key in ["overlap", "cka", "rsa", "rsa_low"]:
        assert given[key][0] == pytest.approx(plain[key][0], abs=1e-4)


def test_recognition_can_be_overruled(rng, x, brains):
    square = squareform(brains[0])
    result = compare(x, square, "--rdms", "none")
    assert result["rsa"][0][0] == pytest.approx(rsa(pdist(x), pdist(square)), abs=1e-5)
    skewed = square + rng.random((N, N))
    assert compare(x, skewed)["column_is_rdm"] == [False]
    mean = squareform(skewed + skewed.T, checks=False)
    assert compare(x, skewed, "--rdms", "b")["rsa"][0][0] == pytest.approx(
        rsa(pdist(x), mean), 1e-5
    )
    brains = np.vstack([brains, brains**2])  # now enough rows to be samples
    assert "--rdms '*'" in compare(brains, brains)["notes"][0]
    assert compare(brains, brains, "--rdms", "*")["samples"] == N
    np.save("a.npy", x)
    assert "no dissimilarity" in refusal("compare", "a.npy", "--rdms", "a")


def test_a_matrix_for_each_sample_is_features(rng):
    connectivity = squares(rng.random((30, 15)))
    assert compare(connectivity, rng.normal(size=(30, 4)))["samples"] == 30


def test_other_conditions_are_refused(x, brains):
    np.savez("a.npz", few=x[:-1], small=squareform(pdist(x[:-1])), brain=squareform(brains[0]))
    assert "19 rows" in refusal("compare", "a.npz:brain", "a.npz:few")
    assert "19 conditions" in refusal("compare", "a.npz:brain", "a.npz:small")


def test_a_missing_condition(x, brains):
    square = squareform(brains[0])
    square[3] = square[:, 3] = np.nan
    rest = np.delete(np.arange(N), 3)
    expected = rsa(pdist(x[rest]), squareform(square[rest][:, rest]))
    assert compare(x, square, "--drop-missing")["rsa"][0][0] == pytest.approx(expected, abs=1e-5)
    assert "condition 4" in refusal("compare", "a.npy", "--with", "b.npy")


def test_trials_are_averaged_in_the_order_of_the_conditions(rng, x, brains):
    shown = rng.permutation(3 * N) % N
    np.save("shown.npy", shown)
    result = compare(x[shown], squareform(brains[0]), "--groups", "shown.npy")
    assert result["rsa"][0][0] == pytest.approx(rsa(pdist(x), brains[0]), abs=1e-5)


def test_tables_are_matched_by_their_headers(rng, brains):
    names, order = [f"image {i}" for i in range(N)], rng.permutation(N)
    first, second = (pd.DataFrame(square, names, names) for square in squares(brains[:2]))
    first.to_csv("a.csv")
    second.iloc[order, order].to_csv("b.csv")
    assert run_json("compare", "a.csv", "b.csv")["rsa"][0][1] == pytest.approx(
        rsa(*brains[:2]), 1e-5
    )


def test_structs_of_the_rsa_toolbox(brains):
    fields = [("RDM", "O"), ("name", "O"), ("color", "O")]
    wrapped = [(d, name, [0.0, 0, 1]) for d, name in zip(squares(brains), ["V1", "V4", "IT"])]
    savemat("a.mat", {"RDMs": np.array(wrapped, fields)})
    whole, by_key = run_json("compare", "a.mat"), run_json("compare", "a.mat:RDMs")
    assert whole["rows"] == ["V1", "V4", "IT"]
    assert whole["rsa"] == by_key["rsa"]
    assert whole["rsa"][0][2] == pytest.approx(rsa(brains[0], brains[2]), abs=1e-5)


def test_correlation_distance(rng):
    x = rng.normal(size=(N, 600)) + rng.normal(size=600) + 9 * rng.normal(size=(N, 1))
    y = x[:, :50]
    expected = rsa(pdist(x, "correlation"), pdist(y, "correlation"))
    assert compare(x, y, "--distance", "correlation")["rsa"][0][0] == pytest.approx(expected, 1e-4)
    scaled = rsa(*(pdist((z - z.mean(0)) / z.std(0), "correlation") for z in (x, y)))
    result = compare(x, y, "--distance", "correlation", "--standardize")
    assert result["rsa"][0][0] == pytest.approx(scaled, 1e-4)
    x[4] = 2
    np.save("a.npy", x)
    assert "row 5" in refusal("compare", "a.npy", "--distance", "correlation")


def test_the_interval_is_that_of_resampling_the_conditions(rng):
    x = rng.normal(size=(60, 5))
    model = squareform(pdist(x))
    brains = squares([pdist(x + rng.normal(size=x.shape)) for _ in range(2)])
    draws = []
    for chosen in rng.integers(0, 60, (500, 60)):
        i, j = (chosen[k] for k in np.triu_indices(60, 1))
        i, j = i[i != j], j[i != j]
        draws.append(np.corrcoef(rankdata([model[i, j], *brains[:, i, j]], axis=1))[0, 1:])
    result = compare(model, brains)
    for end, share in [("low", 0.025), ("high", 0.975)]:
        assert result[f"rsa_{end}"][0] == pytest.approx(np.quantile(draws, share, axis=0), abs=0.03)
        mean = np.quantile(np.mean(draws, axis=1), share)
        assert result[f"rsa_mean_{end}"][0] == pytest.approx(mean, abs=0.03)


@pytest.mark.skipif("LAYERWISE_DATA" not in os.environ, reason="LAYERWISE_DATA is not set")
def test_the_92_images():
    files = [Path(os.environ["LAYERWISE_DATA"], f"data/92_{x}RDMs.mat") for x in ["model", "brain"]]
    models, brains = (
        [squareform(entry["RDM"]) for entry in loadmat(file)[key].ravel("F")]
        for file, key in zip(files, ["Models", "RDMs"])
    )
    result = run_json("compare", files[0], "--with", files[1])
    expected = [[rsa(model, brain) for brain in brains] for model in models]
    np.testing.assert_allclose(result["rsa"], expected, atol=1e-4)
    found = result["noise_ceiling"]
    assert [found["lower"], found["upper"]] == pytest.approx(ceiling(brains, range(8)), abs=1e-4)
