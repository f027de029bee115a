"""`layerwise probe` on real models: its exports on unseen rows, and against transformer-ranker.

    python bench/bench_probe.py [CASE...]

It needs LAYERWISE_DATA, layerwise[probe] and scikit-learn. The case `ranker` also needs
transformer-ranker, here or in the Python that RANKER_PYTHON names. OMP_NUM_THREADS limits both.
"""

from __future__ import annotations

import csv
import gzip
import json
import os
import random
import resource
import sys
import tarfile
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import Any

from timing import DATA, PEERS, PROGRAM, ROOT, run_once

os.environ["LAYERWISE_PYTHON"] = sys.executable
os.environ["PYTHONPATH"] = os.pathsep.join([str(ROOT / "python"), os.getenv("PYTHONPATH", "")])
sys.path.insert(0, str(ROOT / "python"))
lw, np = import_module("layerwise"), import_module("numpy")

THREADS = int(os.getenv("OMP_NUM_THREADS") or len(os.sched_getaffinity(0)))
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
RANKED = [
    MINILM,
    "sentence-transformers/all-MiniLM-L12-v2",
    "intfloat/e5-small-v2",
    "distilbert/distilbert-base-uncased",
]

Rows = list[dict[str, Any]]
Split = tuple[Path, list[Any], list[Any]]  # the data to probe, and other inputs with their labels


def source(name: str) -> Path:
    assert DATA
    return DATA / "data" / name


def split(rows: Sequence[Any], unseen: int, known: int | None = None) -> tuple[Any, Any]:
    """Two random parts, each in the order of the file. By default the known rows are all others."""
    order = random.Random(0).sample(range(len(rows)), len(rows))
    parts = order[unseen:][:known], order[:unseen]
    return [rows[i] for i in sorted(parts[0])], [rows[i] for i in sorted(parts[1])]


def questions() -> Rows:
    with gzip.open(source("banking77.csv.gz"), "rt", newline="") as file:
        return list(csv.DictReader(file))


def written(rows: Rows, folder: Path) -> Path:
    with open(folder / "known.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return folder / "known.csv"


def banking(folder: Path) -> Split:
    known, unseen = split(questions(), 1000)
    return written(known, folder), [r["text"] for r in unseen], [r["category"] for r in unseen]


def treebank(folder: Path) -> Split:
    text = gzip.decompress(source("ewt-dev.conllu.gz").read_bytes()).decode()
    known, unseen = split(text.strip().split("\n\n"), 200)
    (folder / "known.conllu").write_text("\n\n".join(known))
    lines = [[line.split("\t") for line in sentence.split("\n")] for sentence in unseen]
    words = [[cells for cells in sentence if cells[0].isdigit()] for sentence in lines]
    inputs = [[cells[1] for cells in sentence] for sentence in words]
    return folder / "known.conllu", inputs, [cells[3] for sentence in words for cells in sentence]


def files(archive: str, pattern: str, label: Callable[[Path], object], folder: Path) -> Split:
    with tarfile.open(source(archive)) as tar:
        tar.extractall(folder / "known", filter="data")
    _, unseen = split(sorted(folder.rglob(pattern)), 400)
    moved = [path.rename(folder / f"{k}{path.suffix}") for k, path in enumerate(unseen)]
    return folder / "known", moved, list(map(label, unseen))


def timed(command: Sequence[object]) -> tuple[float, float, str]:
    """Seconds by the clock and on the processor, and the output."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run = run_once(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    busy = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return run.seconds, busy, run.output


def probe(*words: object) -> tuple[float, float, Any]:
    seconds, busy, output = timed([PROGRAM, "probe", *words, "--json", "--threads", THREADS])
    return seconds, busy, json.loads(output)


def check_export(model: str, prepare: Callable[[Path], Split], folder: Path) -> None:
    data, inputs, truth = prepare(folder)
    seconds, busy, result = probe(model, "--data", data, "--export", folder / "small")
    hits = np.hstack(lw.load(folder / "small", threads=THREADS).predict(inputs)) == np.array(truth)
    done, layers = result["exported"], {layer["name"]: layer for layer in result["layers"]}
    best, own = layers[result["best"]], layers[done["layer"]]
    print(
        f"  {model}: {seconds:.0f} s, {busy:.0f} s of processor time; {result['notes']}\n"
        f"  {result['samples']} rows scored, {done['rows']} fitted, {len(hits)} unseen\n"
        f"  best {best['name']} of {len(layers) - 1}, {best['score']:.3f}; tied {result['tied']}\n"
        f"  cut at {own['name']}, {own['score']:.3f} ± {own['score_se']:.3f}; "
        f"unseen {hits.mean():.3f} ± {hits.std() / len(hits) ** 0.5:.3f}\n"
        f"  {done['parameters'] / 1e6:.1f} of {done['parameters_before'] / 1e6:.1f} million "
        f"weights, {done['speedup']:.1f}x as fast",
        flush=True,
    )


def judged(model: str, known: Rows, unseen: Rows) -> dict[str, float]:
    """The accuracy of logistic regression on each layer's mean token, and on the blocks' mean."""
    torch, transformers = import_module("torch"), import_module("transformers")
    tokens = transformers.AutoTokenizer.from_pretrained(model)([r["text"] for r in known + unseen])
    network = transformers.AutoModel.from_pretrained(model)
    pooled: dict[int, Any] = {}
    by_length = sorted(enumerate(tokens["input_ids"]), key=lambda pair: len(pair[1]))
    for _, same in groupby(by_length, lambda pair: len(pair[1])):
        rows, ids = zip(*same)
        with torch.no_grad():
            states = network(torch.tensor(ids), output_hidden_states=True).hidden_states
        pooled.update(zip(rows, torch.stack(states, 1).mean(2).numpy()))
    states = np.array([pooled[row] for row in range(len(pooled))])
    layers = {f"block {k}" if k else "embedding": states[:, k] for k in range(states.shape[1])}
    labels, n = np.array([row["category"] for row in known + unseen]), len(known)

    def accuracy(x: Any) -> float:
        x = import_module("sklearn.preprocessing").StandardScaler().fit(x[:n]).transform(x)
        probe = import_module("sklearn.linear_model").LogisticRegression(C=0.1, max_iter=300)
        return float(probe.fit(x[:n], labels[:n]).score(x[n:], labels[n:]))

    return {
        name: accuracy(x) for name, x in {**layers, "layer mean": states[:, 1:].mean(1)}.items()
    }


def ranker(folder: Path) -> None:
    if not (os.getenv("RANKER_PYTHON") or find_spec("transformer_ranker")):
        print("  skipped, as transformer-ranker is not installed")
        return
    known, unseen = split(questions(), 1000, 2000)
    data, python = written(known, folder), os.getenv("RANKER_PYTHON", sys.executable)
    *theirs, their_output = timed([python, PEERS / "ranker.py", data, *RANKED])
    *ours, result = probe(*RANKED, "--data", data, "--score-only")
    for clock, their, our in zip(("clock", "processor"), theirs, ours):
        print(f"  {clock}: transformer-ranker {their:.1f} s, ours {our:.1f} s: {their / our:.2f}x")
    print("  " + ", ".join(f"{m['best']} {m['score']:.3f}" for m in result["models"]), flush=True)
    name, _, layer = result["best"].rpartition("/")
    our_model = next(model for model in RANKED if model.endswith(name))
    choices = {"theirs": (their_output.split()[-1], "layer mean"), "ours": (our_model, layer)}
    scores = {model: judged(model, known, unseen) for model in {m for m, _ in choices.values()}}
    for who, (model, layer) in choices.items():
        own, best = scores[model][layer], max(scores[model].values())
        print(f"  {who}: {model}, {layer}: {own:.3f} on unseen rows; at its best layer {best:.3f}")


clothing = partial(files, "clothing.tar.gz", "*.jpg", lambda path: path.parent.name)
digits = partial(files, "fsdd.tar.gz", "*.wav", lambda path: int(path.name[0]))

CASES: dict[str, Callable[[Path], None]] = {
    "distilgpt2": partial(check_export, "distilbert/distilgpt2", treebank),
    "minilm": partial(check_export, MINILM, banking),
    "onnx": partial(check_export, "Xenova/all-MiniLM-L6-v2/onnx/model.onnx", banking),
    "resnet18": partial(check_export, "resnet18", clothing),
    "dinov2": partial(check_export, "facebook/dinov2-small", clothing),
    "whisper": partial(check_export, "openai/whisper-tiny", digits),
    "ranker": ranker,
}

if __name__ == "__main__":
    if not DATA:
        print("probe: skipped, as LAYERWISE_DATA is not set")
        sys.exit()
    if not find_spec("torch") and (python := os.environ.pop("TORCH_PYTHON", "")):
        os.execvp(python, [python, *sys.argv])
    for case in sys.argv[1:] or CASES:
        print(case, flush=True)
        with tempfile.TemporaryDirectory() as temporary:
            CASES[case](Path(temporary))
