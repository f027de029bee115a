"""Choosing a layer of a pretrained model: how good the choice is, and how long it takes.

    python bench/bench_pretrained.py [TASK...] [--part choice|timing] [--folder DIR] [--threads N]

A chooser sees 2000 rows. It loses the points by which the best tuned probe on its layer falls short
of that on the best layer, on other rows. The first run computes the layers and the probes from
LAYERWISE_DATA and keeps them in the folder. The models run in the Python that TORCH_PYTHON names,
if it has transformers and timm, or else in one that is installed in the folder.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
from joblib import Parallel, cpu_count, delayed, parallel_config
from pretrained_probes import best_probe, metric_of
from pretrained_tasks import TASKS, Array, Rows, load, task_file
from scipy.stats import spearmanr
from threadpoolctl import threadpool_limits
from timing import BUILD, DATA, PEERS, ROOT, print_ratio

sys.path += [str(ROOT / "python"), str(PEERS)]
lw, search = import_module("layerwise"), import_module("layer_search")
logme = import_module("logme").logme

# The widest layers and the narrowest: a linear peer's time grows faster with the width than ours.
TIMED_TASKS = ["distilgpt2-pos", "resnet18-clothing"]

# A chooser names a layer, and scores all layers unless it does not rank them.
Choice = tuple[str, list[float]]
Chooser = Callable[[Rows], Choice]


def torch_python(folder: Path) -> Path:
    given, environment = os.environ.get("TORCH_PYTHON") or sys.executable, folder / "environment"
    check = [given, "-c", "import scipy, timm, transformers"]
    if subprocess.run(check, capture_output=True).returncode == 0:
        return Path(given)
    if not (environment / "ready").exists():
        setup = ROOT / "tools" / "torch-environment.sh"
        subprocess.run([setup, environment, "scipy", "timm", "transformers"], check=True)
        (environment / "ready").touch()
    return environment / "bin" / "python"


def store_layers(folder: Path, tasks: Sequence[str]) -> bool:
    """Whether the folder holds the tasks afterwards."""
    if all(task_file(folder, task).exists() for task in tasks):
        return True
    if DATA is None:
        return False
    folder.mkdir(parents=True, exist_ok=True)
    script = ROOT / "bench" / "pretrained_layers.py"
    subprocess.run([torch_python(folder), script, DATA / "data", folder, *tasks], check=True)
    return True


def truths(folder: Path, task: str, choosing: Rows, unseen: Rows) -> dict[str, float]:
    path = folder / f"{task}.truth.json"
    if not path.exists() or path.stat().st_mtime < task_file(folder, task).stat().st_mtime:
        with threadpool_limits(1):  # the products are too small to share
            probes = {layer: best_probe(choosing, unseen, layer) for layer in choosing.layers}
        path.write_text(json.dumps(probes))
    return {layer: score for layer, (score, _) in json.loads(path.read_text()).items()}


def by_layerwise(rows: Rows, threads: int) -> Choice:
    task = "regress" if metric_of(rows.labels) == "r2" else None  # depths would pass for classes
    result = lw.analyze(rows.layers, rows.labels, groups=rows.groups, task=task, threads=threads)
    if result.best is None:
        sys.exit("layerwise found no signal in a task that has some")
    return result.best, [result[name].score for name in rows.layers]


def by_logme(rows: Rows) -> Choice:
    scores = [logme(values, rows.labels, np.float64) for values in rows.layers.values()]
    return list(rows.layers)[np.argmax(scores)], scores


def last_layer(rows: Rows) -> Choice:
    return list(rows.layers)[-1], []


def cell(lost: float, correlation: float) -> str:
    return f"{lost:10.2f} " + (" " * 5 if np.isnan(correlation) else f"{correlation:5.2f}")


def compare_choices(folder: Path, tasks: Sequence[str], choosers: dict[str, Chooser]) -> None:
    print("Points lost against the best layer's probe, and rank correlation with the probes")
    header = f"  {'task':<20} {'metric':<17} {'unseen':>6}  {'best layer':<10} {'probe':>5}"
    print(header + "".join(f"{who:>16}" for who in choosers))
    figures = []
    for task in tasks:
        choosing, unseen = load(folder, task)
        truth = truths(folder, task, choosing, unseen)
        best = max(truth, key=lambda layer: truth[layer])
        row = []
        for choose in choosers.values():
            layer, scores = choose(choosing)
            correlation = spearmanr(scores, list(truth.values()))[0] if scores else np.nan
            row.append((100 * (truth[best] - truth[layer]), correlation))
        figures.append(row)
        about = f"  {task:<20} {metric_of(choosing.labels):<17} {len(unseen.labels):6}  {best:<10}"
        print(f"{about} {100 * truth[best]:5.1f}" + "".join(cell(*f) for f in row), flush=True)

    lost, correlations = np.transpose(figures, (2, 0, 1))
    overall = map(cell, lost.mean(axis=0), np.median(correlations, axis=0))
    print("  mean loss, median correlation".ljust(len(header)) + "".join(overall))
    print("  worst loss".ljust(len(header)) + "".join(cell(x, np.nan) for x in lost.max(axis=0)))


def seconds(job: Callable[[], object], runs: int) -> float:
    """The fastest of some runs."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def across_layers(score: Callable[[Array], float], rows: Rows, threads: int) -> None:
    """A layer for each process, whose BLAS has one thread."""
    with parallel_config("loky", inner_max_num_threads=1), threadpool_limits(1):
        Parallel(threads)(delayed(score)(values) for values in rows.layers.values())


def quick_peer_seconds(score: Callable[[Array], float], rows: Rows, threads: int) -> float:
    """The best of three uses of the cores: BLAS's threads, or a layer for a thread or a process."""
    jobs = [delayed(score)(values) for values in rows.layers.values()]
    times = [seconds(partial(across_layers, score, rows, threads), 2)]
    for workers in {1, threads}:
        with threadpool_limits(threads // workers):
            times.append(seconds(partial(Parallel(workers, backend="threading"), jobs), 2))
    return min(times)


def compare_times(task: str, rows: Rows, threads: int) -> None:
    if metric_of(rows.labels) == "r2":
        print(f"{task}: not timed, as the peers are classifiers")
        return
    labels = np.unique(rows.labels, return_inverse=True)[1]
    analyze = partial(lw.analyze, rows.layers, labels, groups=rows.groups, threads=threads)
    score_only, default = seconds(partial(analyze, score_only=True), 3), seconds(analyze, 2)
    print(f"{task}: {len(rows.layers)} layers, {len(labels)} rows, {threads} threads")
    print(f"  {'layerwise, score only':<38} {score_only:8.3f} s")
    for name, peer in ("LogME in NumPy", logme), ("RidgeClassifierCV", search.ridge_search):
        theirs = quick_peer_seconds(partial(peer, labels=labels), rows, threads)
        print_ratio(name, theirs, score_only)
    print(f"  {'layerwise, defaults':<38} {default:8.3f} s")
    logistic = partial(search.logistic_search, labels=labels, groups=rows.groups)
    theirs = seconds(partial(across_layers, logistic, rows, threads), 1)  # the workers are warm
    print_ratio("cross-validated logistic search", theirs, default)


def main() -> None:
    parser = argparse.ArgumentParser(description="Choosing a layer of a pretrained model.")
    parser.add_argument("tasks", nargs="*", metavar="TASK", help=", ".join(TASKS))
    parser.add_argument("--part", choices=["choice", "timing"], help="only this part")
    parser.add_argument("--folder", type=Path, default=BUILD / "pretrained", help="the cache")
    parser.add_argument("--threads", type=int, default=cpu_count())
    given = parser.parse_args()
    if unknown := set(given.tasks) - set(TASKS):
        parser.error(f"no task {', '.join(sorted(unknown))}; there are {', '.join(TASKS)}")
    compared = [] if given.part == "timing" else given.tasks or TASKS
    timed = [] if given.part == "choice" else given.tasks or TIMED_TASKS
    if not store_layers(given.folder, [*compared, *timed]):
        print("The pretrained benchmark is skipped: it needs LAYERWISE_DATA")
        return

    if compared:
        ours: Chooser = partial(by_layerwise, threads=given.threads)
        choosers = {"layerwise": ours, "LogME": by_logme, "last layer": last_layer}
        compare_choices(given.folder, compared, choosers)
    for task in timed:
        compare_times(task, load(given.folder, task)[0], given.threads)


if __name__ == "__main__":
    main()
