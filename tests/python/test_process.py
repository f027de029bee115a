"""The package as a guest in a process: signals, threads, forks and other libraries."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import layerwise as lw
import numpy as np
import pytest
from program import ROOT

LONG = {"samples": 500, "repeats": 5000}  # minutes of work


@pytest.fixture
def task(rng):
    values = rng.normal(size=(600, 5))
    return values, values[:, 0] > 0


def test_ctrl_c_ends_a_job_while_other_threads_run(task):
    started = threading.Event()
    shares = []

    def note(stage, share):
        shares.append(share)
        started.set()

    def interrupt():
        started.wait()
        threading.Event().wait(0.1)
        os.kill(os.getpid(), signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        lw.analyze(*task, **LONG, progress=note)
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
    assert shares[-1] < 0.5


def test_what_a_progress_function_raises_ends_the_job(task):
    with pytest.raises(ZeroDivisionError):
        lw.analyze(*task, **LONG, progress=lambda stage, share: 1 / 0)


def test_progress_is_shown_only_on_request_or_a_terminal(task, capfd):
    lw.analyze(*task, rank=5)
    assert capfd.readouterr() == ("", "")
    lw.analyze(*task, rank=5, progress=True)
    assert "analysing" in capfd.readouterr().err


def test_threads_may_analyse_at_once(task):
    def curve(seed):
        return lw.analyze(*task, samples=200, seed=seed, threads=2)[0].curve

    with ThreadPoolExecutor(3) as pool:
        np.testing.assert_array_equal(list(pool.map(curve, range(3))), list(map(curve, range(3))))


def test_only_numpy_is_imported():
    code = "import sys, layerwise; print({'torch', 'pandas', 'matplotlib'} & set(sys.modules))"
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "python")}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment) == b"set()\n"


@pytest.mark.parametrize("order", ["layerwise sklearn.cluster", "sklearn.cluster layerwise"])
def test_any_order_of_imports_and_a_forked_child(order):
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "python")}
    command = [sys.executable, ROOT / "tests" / "guest.py", *order.split()]
    assert subprocess.check_output(command, env=environment, timeout=120) == b"good\n"
