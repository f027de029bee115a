"""One array as a layer for each index of an axis."""

import itertools

import layerwise as lw
import numpy as np
import pytest
from program import refusal, run_json


@pytest.fixture
def trials(rng):
    """Trials by channels by time, where the classes differ at time 7 alone."""
    labels = rng.permutation(60) % 2
    x = rng.normal(size=(60, 4, 12))
    x[:, :, 7] += 3 * labels[:, None]
    return x, labels


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_slices_are_those_of_numpy(rng, save):
    x = np.asfortranarray(rng.normal(size=(3, 4, 2, 5)).astype(">f4"))
    save("a.npz", x=x)
    for axis, samples in itertools.permutations(range(4), 2):
        found = lw.load("a.npz", layer_axis=axis - 4, sample_axis=samples)
        assert list(found) == [f"x.{i}" for i in range(x.shape[axis])]
        np.testing.assert_array_equal(list(found.values()), np.moveaxis(x, (axis, samples), (0, 1)))
    np.testing.assert_array_equal(lw.load("a.npz", layer_axis=0)["x.2"], x[2])


def test_a_time_course_beside_a_plain_layer(trials):
    x, labels = trials
    np.savez("a.npz", before=x[:, :, 0], eeg=x, y=labels)
    words = "analyze", "a.npz", "--labels", "a.npz:y", "--score-only", "--layer-axis"
    result = run_json(*words, 2)
    names = [f"eeg.{i:02}" for i in range(12)]
    assert [layer["name"] for layer in result["layers"]] == ["before", *names]
    assert result["best"] == "eeg.07"
    assert result["layer_axis"] == [
        {"array": "eeg", "axis": 2, "layers": names, "indices": list(range(12))}
    ]
    assert any("'eeg.00' to 'eeg.11'" in note for note in result["notes"])
    assert run_json(*words, "eeg=2", "--layers", "eeg.1*")["layer_axis"][0]["indices"] == [10, 11]
    assert "has 3 axes" in refusal(*words, 3)
    assert "both name axis 1" in refusal(*words, 1, "--sample-axis", 1, status=2)
    assert "--layer-axis takes" in refusal(*words, "time", status=2)


def test_arrays_in_memory(trials):
    x, labels = trials
    apart = lw.analyze({str(i): x[:, :, i] for i in range(12)}, labels, score_only=True)
    result = lw.analyze({"eeg": x.T}, labels, layer_axis=0, sample_axis=2, score_only=True)
    assert result.best == "eeg.07"
    assert [layer.score for layer in result.layers] == [layer.score for layer in apart.layers]
    chosen = lw.analyze(x, labels, layer_axis=-1, layers=["layer.07", "layer.00"], score_only=True)
    assert [layer.name for layer in chosen.layers] == ["layer.07", "layer.00"]
