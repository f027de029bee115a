"""Arrays in memory get the same care as those in files."""

import layerwise as lw
import numpy as np
import pytest
from formats import study


def test_neurons_by_trials(rng):
    x, y = study(rng)
    with pytest.raises(ValueError, match=r"sample.axis"):
        lw.analyze({"brain": x.T}, y)
    turned = lw.analyze({"brain": x.T}, y, sample_axis=1)
    np.testing.assert_array_equal(turned["brain"].curve, lw.analyze({"brain": x}, y)["brain"].curve)


def test_unlabelled_rows_and_indicator_columns(rng):
    x, y = study(rng)
    assert lw.analyze(x, np.r_[-1, -1, y[2:]], unlabeled=-1).to_dict()["samples"] == 58
    assert lw.analyze(x, np.eye(3)[y].T).to_dict()["task"] == "classify"
