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
from threadpoolctl import threadpool_limits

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


# Nearly all of this job is one call of LAPACK, which takes seconds.
ONE_LONG_STEP = """
import os, signal, threading, time, layerwise as lw, numpy as np
signal.signal(signal.SIGINT, signal.default_int_handler)
values = np.random.default_rng(0).standard_normal((3000, 3000), dtype=np.float32)
ticks = []
def interrupt():
    while not ticks or time.process_time() - ticks[-1] < 0.5:
        time.sleep(0.01)
    os.kill(os.getpid(), signal.SIGINT)
threading.Thread(target=interrupt, daemon=True).start()
try:
    lw.PCA(2500, threads=1, progress=lambda *_: ticks.append(time.process_time())).fit(values)
finally:
    spent = time.process_time()
    time.sleep(0.3)
    print("still computing" if time.process_time() - spent > 0.001 else "ended", flush=True)
"""


def test_ctrl_c_does_not_wait_for_the_end_of_a_long_step():
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "python")}
    command = [sys.executable, "-c", ONE_LONG_STEP]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stdout) == (-signal.SIGINT, "still computing\n")


def test_threadpoolctl_limits_a_job(task):
    lw.analyze(*task, samples=50)  # loads the library
    with threadpool_limits(1):
        assert lw.analyze(*task, samples=50).settings["threads"] == 1


def test_progress_is_told_on_the_calling_thread(task):
    told = set()
    lw.analyze(*task, samples=50, progress=lambda *_: told.add(threading.current_thread()))
    assert told == {threading.current_thread()}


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


def test_threads_may_do_different_jobs_and_share_a_model(task):
    values, labels = task
    shared = lw.MLPClassifier(8, steps=20, threads=1).fit(values, labels)
    machine = lw.RBM(8, steps=20, threads=1).fit(values > 0)
    jobs = [
        lambda: shared.predict_proba(values),
        lambda: shared.predict_proba(values[::-1]),
        lambda: machine.transform(values > 0),
        lambda: lw.RBM(8, steps=50, threads=1).fit_transform(values > 0),
        lambda: lw.analyze(values, labels, samples=100, threads=2)[0].curve,
        lambda: lw.reliability(values, values[:, 1], values[:9], method="parzen").variance,
    ] * 3
    alone = [job().tobytes() for job in jobs]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda job: job().tobytes(), jobs)) == alone


# Python ignores the signal that ends a process at the limit, unless it is told otherwise.
SAVE_PAST_A_LIMIT = """
import resource, signal, layerwise
model = layerwise.load("new")
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
try:
    model.save("out/model")
except layerwise.FileError as error:
    print(error, flush=True)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
model.save("out/model")
"""


def test_a_save_that_fails_or_is_killed_leaves_the_earlier_model(task):
    os.mkdir("out")
    earlier = lw.PCA(2).fit(task[0])
    earlier.save("out/model")
    lw.PCA(3).fit(task[0]).save("new")
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "python")}
    command = [sys.executable, "-c", SAVE_PAST_A_LIMIT]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.stdout == "out/model: cannot write the file: File too large\n"
    assert done.returncode == -signal.SIGXFSZ
    assert (lw.load("out/model").components_ == earlier.components_).all()
    assert len(os.listdir("out")) == 2
    earlier.save("out/model")
    assert os.listdir("out") == ["model"]


def test_only_numpy_is_imported():
    code = "import sys, layerwise; print({'torch', 'pandas', 'matplotlib'} & set(sys.modules))"
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "python")}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment) == b"set()\n"


@pytest.mark.parametrize("order", ["layerwise sklearn.cluster", "sklearn.cluster layerwise"])
def test_any_order_of_imports_and_a_forked_child(order):
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "python")}
    command = [sys.executable, ROOT / "tests" / "guest.py", *order.split()]
    assert subprocess.check_output(command, env=environment, timeout=120) == b"good\n"


# Four threads, before and after a fork, in room for the buffers of one or two.
UNDER_A_CAP = """
import os, resource, time, layerwise as lw, numpy as np
from concurrent.futures import ThreadPoolExecutor
values = np.random.default_rng(0).normal(size=(400, 5))
def attempt(_):
    try:
        return lw.analyze(values, values[:, 0] > 0, threads=2).best
    except lw.OutOfMemoryError:
        return "refused"
with ThreadPoolExecutor(4) as pool:
    list(pool.map(time.sleep, [0.05] * 4))
    mapped = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    for room in (100, 400, 1500):
        resource.setrlimit(resource.RLIMIT_AS, (mapped + (room << 20), -1))
        print(attempt(0) != "refused", set(pool.map(attempt, range(4))) != {"refused"})
        if os.fork() == 0:
            os._exit(attempt(0) == "refused")
        print(os.wait()[1] == 0)
"""


def test_a_memory_cap_raises_and_never_hangs():
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "python")}
    command = [sys.executable, "-W", "ignore", "-c", UNDER_A_CAP]
    printed = subprocess.check_output(command, env=environment, text=True, timeout=60)
    assert printed.split() == ["False"] * 3 + ["True"] * 6


def test_jobs_with_different_thread_counts_do_not_disturb_each_other(rng):
    values = rng.normal(size=(400, 150))

    def components(threads):
        return lw.PCA(5, threads=threads).fit(values).components_

    alone = components(1)
    with ThreadPoolExecutor(3) as pool:
        for found in pool.map(components, [4, 2, 3] * 2):
            np.testing.assert_allclose(found, alone, atol=1e-3)
