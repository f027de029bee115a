import os
from pathlib import Path

import numpy as np
import pytest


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
