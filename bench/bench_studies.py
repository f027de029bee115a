"""Studies against other tools: what they cost, and whether the figures agree.

Arguments pick parts: tasks, targets, rsa, dimension, transfer. All but `targets` need
LAYERWISE_DATA. The layers of MiniLM are made once, by the Python that TORCH_PYTHON names.
"""

from __future__ import annotations

import importlib
import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.io import loadmat
from scipy.spatial.distance import pdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from timing import BUILD, DATA, PROGRAM, ROOT, fastest, peer, print_ratio, run_once


def data(name: str) -> Path:
    assert DATA
    return DATA / "data" / name


def minilm(name: str) -> Path:
    path = BUILD / "studies" / f"{name}.npz"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        python = os.environ.get("TORCH_PYTHON", sys.executable)
        run_once([python, ROOT / "bench/study_layers.py", data(""), path.parent])
    return path


def result_of(*words: object) -> Any:
    return json.loads(run_once([PROGRAM, *words, "--json"]).output)


def column(result: Any, key: str) -> Any:
    return np.array([layer[key] for layer in result["layers"]], dtype=float)


def tasks(_: Path) -> None:
    table, names = data("ewt-words.csv.gz"), ["pos", "relation", "entity", "depth"]
    command = [PROGRAM, "analyze", minilm("words"), "--groups", f"{table}:sentence", "--json"]
    for options in [], ["--score-only"]:
        print("Four tasks on the words of EWT, seven layers", *options)
        alone = [fastest([*command, *options, "--labels", f"{table}:{name}"]) for name in names]
        together = fastest([*command, *options, "--labels", f"{table}:{','.join(names)}"])
        mean = float(np.mean([run.seconds for run in alone]))
        for name, run, task in zip(names, alone, json.loads(together.output)["tasks"], strict=True):
            gap = np.abs(column(json.loads(run.output), "score") - column(task, "score")).max()
            print_ratio(name, run.seconds, mean, f"scores differ by {gap:.1g} among the four")
        print_ratio("all four, against the mean of those", together.seconds, mean)


def write_encoding_study(folder: Path) -> list[Path]:
    """A random network of six layers. A target reads one layer, with a signal of 0 to 80%."""
    rng = np.random.default_rng(0)
    x, layers = rng.normal(size=(6000, 24)), {}
    for i in range(6):
        x = layers[f"layer{i}"] = np.tanh(
            1.5 * x @ rng.normal(size=(x.shape[1], 384)) / x.shape[1] ** 0.5
        )
    parts = zip(layers.values(), np.array_split(range(5000), 6), strict=True)
    signal = np.hstack([x @ rng.normal(size=(384, len(part))) for x, part in parts])
    share = rng.uniform(0, 0.8, 5000)
    y = signal / signal.std(0) * share**0.5 + rng.normal(size=signal.shape) * (1 - share) ** 0.5
    paths = [folder / name for name in ["layers.npz", "y.npy", "test.npz", "test-y.npy"]]
    for rows, (layer_path, y_path) in (slice(2000), paths[:2]), (slice(2000, None), paths[2:]):
        np.savez(layer_path, **{name: x[rows].astype("f4") for name, x in layers.items()})
        np.save(y_path, y[rows].astype("f4"))
    return paths


def targets(folder: Path) -> None:
    print("5000 targets, 2000 rows, six layers; the test set has 4000 rows")
    paths = write_encoding_study(folder)
    # A child inherits this process's peak memory, so that is reset.
    Path("/proc/self/clear_refs").write_text("5")
    words = ["analyze", paths[0], "--labels", paths[1], "--unscaled"]
    ours = fastest([PROGRAM, *words, "--score-only", "--json"], 2)
    default = run_once([PROGRAM, *words[:-1], "--json"])
    theirs = run_once(peer("encoding_models.py", *paths, folder / "theirs.npy"))
    for name, run in ("--score-only", ours), ("with the spectrum", default):
        print_ratio(f"layerwise, {name}", run.seconds, ours.seconds, f"{run.megabytes:.0f} MB")
    print_ratio("himalaya", float(theirs.output), ours.seconds, f"{theirs.megabytes:.0f} MB")
    tested = result_of(*words, "--score-only", "--test", paths[2], "--test-labels", paths[3])
    expected = np.load(folder / "theirs.npy")
    for key in "test_score", "score":
        gap = np.abs(column(tested, key) - expected.mean(axis=1)).max()
        print(f"  {key} is within {gap:.4f} of himalaya's mean R² on the test set")
    gaps = column(tested, "target_scores") - expected
    print(
        f"  a target's held-out R² differs from its test R² by {np.abs(gaps).mean():.4f} on average"
    )


def rsa(_: Path) -> None:
    print("92 images, against rsatoolbox")
    toolbox = importlib.import_module("rsatoolbox")
    files = [data("92_modelRDMs.mat"), data("92_brainRDMs.mat")]
    models, brains = (
        toolbox.rdm.RDMs(np.stack([entry["RDM"] for entry in loadmat(file)[key].ravel("F")]))
        for file, key in zip(files, ["Models", "RDMs"], strict=True)
    )
    expected = toolbox.rdm.compare(models, brains, "spearman")
    for title, subjects in ("8 sessions", [*range(8)]), ("4 subjects", [0, 1, 2, 3] * 2):
        listed = ",".join(map(str, subjects))
        result = result_of("compare", files[0], "--with", files[1], "--subjects", listed)
        brains.rdm_descriptors["subject"] = subjects
        theirs = toolbox.inference.boot_noise_ceiling(brains, "spearman", "subject")
        ours = [result["noise_ceiling"][end] for end in ["lower", "upper"]]
        print(f"  noise ceiling of {title}: {np.round(ours, 4)}, against {np.round(theirs, 4)}")
    print(f"  RSA differs by at most {np.abs(result['rsa'] - expected).max():.1g}")


def dimension(folder: Path) -> None:
    print("Intrinsic dimension of 2000 rows, against scikit-dimension's TwoNN")
    two_nn = importlib.import_module("skdim").id.TwoNN
    rng = np.random.default_rng(0)
    states = np.load(minilm("words"))
    rows = rng.choice(np.unique(states["block1"], axis=0, return_index=True)[1], 2000, False)
    layers = {name: states[name][rows] for name in ["block1", "block3", "block6"]}
    layers["cube of 5"] = rng.random((2000, 5)) @ rng.normal(size=(5, 40))
    np.savez(folder / "unlabelled.npz", **layers)
    ours = column(result_of("analyze", folder / "unlabelled.npz"), "intrinsic_dimension")
    for (name, x), found in zip(layers.items(), ours, strict=True):
        theirs = two_nn().fit(x.astype(float)).dimension_
        print(f"  {name:<10} {found:7.3f} against {theirs:7.3f}: {found / theirs - 1:+.3%}")


def refit(x: Any, y: Any, new: Any) -> Any:
    """The classes that the score's regression gives to `new`."""
    gamma = 1 / np.median(pdist(x, "sqeuclidean"))
    ridge = KernelRidge(0.1, kernel="precomputed").fit(rbf_kernel(x, x, gamma) + 1, y - y.mean())
    return ridge.predict(rbf_kernel(new, x, gamma) + 1) + y.mean() > 0.5


def transfer(folder: Path) -> None:
    print("Truth, fitted on plain statements and tested on negated ones")
    table, states = pd.read_csv(data("statements.csv.gz")), dict(np.load(minilm("statements")))
    y, negated = table["true"].to_numpy(int), table["negated"].to_numpy(bool)
    for name, rows in ("plain", ~negated), ("negated", negated):
        np.savez(folder / f"{name}.npz", **{k: x[rows] for k, x in states.items()}, y=y[rows])
    plain, test = folder / "plain.npz", folder / "negated.npz"
    words = [
        "analyze",
        plain,
        "--labels",
        f"{plain}:y",
        "--test",
        test,
        "--test-labels",
        f"{test}:y",
    ]
    default = result_of(*words, "--score-only")
    same = result_of(*words, "--score-only", "--unscaled", "--samples", "all")
    print("  layer      held out  test, default  all rows, unscaled  KernelRidge  logistic")
    for i, (name, x) in enumerate(states.items()):
        fitted, new = (x[~negated].astype(float), y[~negated]), x[negated].astype(float)
        logistic = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)).fit(*fitted)
        print(
            f"  {name:<10} {column(default, 'score')[i]:8.4f} "
            f"{column(default, 'test_score')[i]:14.4f} {column(same, 'test_score')[i]:19.4f} "
            f"{np.mean(refit(*fitted, new) == y[negated]):12.4f} "
            f"{logistic.score(new, y[negated]):9.4f}"
        )


def main() -> None:
    parts = {part.__name__: part for part in [tasks, targets, rsa, dimension, transfer]}
    for name in sys.argv[1:] or parts:
        if name != "targets" and not DATA:
            print(f"{name}: skipped, as LAYERWISE_DATA is not set")
            continue
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
