"""Running the command line as a user does. Every test works in a folder of its own."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("BUILD", "build")
PROGRAM = BUILD / "layerwise"


def run(*words, status=0, env=None, **popen):
    """The finished process, which must have exited with `status`."""
    done = subprocess.run(
        [PROGRAM, *map(str, words)],
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, **(env or {})},
        **popen,
    )
    assert done.returncode == status, done.stderr
    return done


def run_json(*words, **how):
    return json.loads(run(*words, "--json", **how).stdout)


def refusal(*words, status=1, **how):
    """The message of a command that must fail, and print no result."""
    done = run(*words, status=status, **how)
    assert done.stdout == ""
    return done.stderr


def save(layers, labels):
    """Writes an array, or a dict of them, and the labels; returns the words that name them."""
    np.savez("layers.npz", **(layers if isinstance(layers, dict) else {"layer": layers}))
    np.save("labels.npy", labels)
    return ["layers.npz", "--labels", "labels.npy"]


def analyze(layers, labels, *words, **how):
    return run_json("analyze", *save(layers, labels), *words, **how)


def analyze_unscaled(layers, labels, *words, **how):
    """With the thesis's plain distances."""
    return analyze(layers, labels, "--unscaled", *words, **how)


def with_groups(groups):
    np.save("groups.npy", groups)
    return ["--groups", "groups.npy"]
