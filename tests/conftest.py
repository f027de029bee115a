import os
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

os.environ.setdefault("MPLBACKEND", "agg")

# `make test-torch` runs these, in an environment that has PyTorch.
collect_ignore = [] if find_spec("torch") else ["pytorch"]


@pytest.fixture(scope="session")
def shared():
    """The folder of real data, which holds data/ and reference/."""
    if not os.environ.get("LAYERWISE_DATA"):
        pytest.skip("LAYERWISE_DATA does not name a folder with the real data")
    return Path(os.environ["LAYERWISE_DATA"]).resolve()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(autouse=True)
def _work_in_a_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
