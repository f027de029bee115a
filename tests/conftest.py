import os
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import scipy.linalg  # noqa: F401 (loads its BLAS)
from threadpoolctl import threadpool_limits

os.environ.setdefault("MPLBACKEND", "agg")

# NumPy's and SciPy's idle threads spin, which starves the program on a machine with few cores.
threadpool_limits(1, user_api="blas")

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


# The processor's flags that each build of the hot loops needs, as in src/simd/isa.c.
ISA_FLAGS = {
    "portable": set(),
    "avx2": {"avx2", "fma"},
    "avx512": {"avx2", "fma", "avx512f", "avx512dq", "avx512bw", "avx512vl"},
}


@pytest.fixture(params=ISA_FLAGS)
def isa(request):
    """Each value of LAYERWISE_ISA. One that the processor lacks would test a narrower build."""
    if not ISA_FLAGS[request.param] <= set(Path("/proc/cpuinfo").read_text().split()):
        pytest.skip(f"this processor lacks {request.param}")
    return request.param
