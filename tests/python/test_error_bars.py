import pickle

import layerwise as lw
import numpy as np
import pandas as pd
import pytest
from program import run_json


@pytest.fixture
def blobs(rng):
    y = rng.integers(3, size=150)
    return 3 * np.eye(3)[y] + 0.5 * rng.normal(size=(150, 3)), y


def test_it_equals_the_command(blobs):
    x, y = blobs
    np.savez("train.npz", x=x[:100], y=y[:100])
    np.savez("test.npz", x=x[100:], y=y[100:])
    words = ["--train", "train.npz", "--labels", "train.npz:y", "--test", "test.npz"]
    expected = run_json("reliability", *words, "--method", "gp", "--lambda", 0.1)
    del expected["settings"]["inputs"]
    from_memory = lw.reliability({"x": x[:100]}, y[:100], {"x": x[100:]}, "gp", lambda_=0.1)
    from_files = lw.reliability("train.npz", "train.npz:y", "test.npz", "gp", lambda_=0.1)
    assert from_memory.to_dict() == from_files.to_dict() == expected


def test_estimates_are_arrays_for_every_layer(blobs):
    x, y = blobs
    train, test = ({"one": v[:, :1], "all": v} for v in (x[:100], x[100:]))
    result = lw.reliability(train, y[:100], test, test_labels=y[100:], predictions=y[100:])
    assert (result.mean.shape, result.variance.shape) == ((50, 3), (50,))
    assert result.best == "all"
    np.testing.assert_array_equal(result.predicted, y[100:])
    assert result["one"].distrust.mean() > 10 * result[1].distrust.mean()
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(result)).p_value, result.p_value)
    with pytest.raises(KeyError, match="one, all"):
        result["two"]


def test_frames_go_by_their_columns_and_classes_keep_their_names(blobs):
    x, y = blobs
    frame, names = pd.DataFrame(x, columns=[*"abc"]), np.array(["007", "1", "2"])[y]
    result = lw.reliability(frame[:100], names[:100], frame[100:][[*"cab"]], report="page.html")
    np.testing.assert_array_equal(result.predicted, names[100:])
    assert not hasattr(result, "distrust")
    with pytest.raises(lw.DataError, match="the column 'c', which is not here"):
        lw.reliability(frame, y, frame[[*"ab"]])
