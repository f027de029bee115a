"""Imports the modules named on the command line in that order, sets their threads to work, and
analyses in this process, its threads and a forked child. Prints the best layer: "good"."""

import importlib
import multiprocessing
import os
import sys
from concurrent.futures import ThreadPoolExecutor

os.environ["OMP_NUM_THREADS"] = "2"
modules = {name: importlib.import_module(name) for name in [*sys.argv[1:], "layerwise", "numpy"]}
lw, np = modules["layerwise"], modules["numpy"]

rng = np.random.default_rng(0)
labels = rng.integers(0, 3, 300)
layers = {"bad": rng.normal(size=(300, 20)), "good": rng.normal(size=(300, 20)) + labels[:, None]}


def analyze():
    return lw.analyze(layers, labels, threads=2)


def work():
    if "sklearn.cluster" in modules:
        modules["sklearn.cluster"].KMeans(3, n_init=1).fit(layers["good"])
    if "torch" in modules:
        modules["torch"].ones(500, 500).exp().matmul(modules["torch"].ones(500, 500))


work()
first = analyze()
work()
with multiprocessing.get_context("fork").Pool(1) as pool:
    forked = pool.apply_async(analyze).get(timeout=100)
work()
for _ in range(4):  # each on a thread that then ends
    with ThreadPoolExecutor(1) as threads:
        assert threads.submit(analyze).result().to_dict() == first.to_dict()
assert first.to_dict() == forked.to_dict() == analyze().to_dict()
print(forked.best)
