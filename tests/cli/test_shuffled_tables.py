"""Shuffling the named rows and columns of every input changes no result of any command."""

import numpy as np
import pandas as pd
import pytest
from program import run, run_json

ROWS = 48
X, Y, NEW, NEW_Y = "x.csv", "y.csv", "new.csv", "new-y.csv"
STEPS = "--steps 20 --hidden 4"
FIT = f"--inputs {X} --out m"
UNSUPERVISED = f"--inputs {X} --ignore site --out m"

COMMANDS = {
    "analyze": [f"analyze {X} other.npz --labels {Y}:kind --samples 40 --groups {Y}:subject"],
    "analyze tasks": [f"analyze {X} --labels {Y}:u,v --test {NEW} --test-labels {NEW_Y}:u,v"],
    "analyze targets": [f"analyze {X} --labels {Y}:u,v --task regress"],
    "analyze rows": [f"analyze {X} --labels {Y}:kind --coordinates 1 --out out.csv"],
    "analyze kernel": [f"analyze kernel.csv --kernel precomputed --labels {Y}:kind"],
    "analyze unlabelled": [f"analyze {X} other.npz --samples 40"],
    "compare": [f"compare {X} --with other.npz --samples 40"],
    "compare dissimilarities": [f"compare {X} --with rdm.csv"],
    "compare groups": [f"compare {X} other.npz --groups {Y}:subject"],
    "reliability": [
        f"reliability --train {X} --labels {Y}:u,v --test {NEW} --test-labels {NEW_Y}:u,v "
        "--predictions guesses.csv --out out.csv"
    ],
    "ridge": [
        f"train ridge {FIT} --labels {Y}:u,v",
        f"score m --inputs {NEW} --labels {NEW_Y}:u,v",
    ],
    "mlp": [
        f"train mlp {FIT} --labels {Y}:kind {STEPS} --batch 8 --curriculum {Y}:u "
        f"--validation 0.2 --groups {Y}:subject",
        f"score m --inputs {NEW} --labels {NEW_Y}:kind",
        f"predict m --inputs {NEW} --probabilities --out out.csv",
    ],
    **{
        kind: [
            f"train {kind} {UNSUPERVISED} {options}",
            f"encode m --inputs {NEW} --no-input --out out.csv",
        ]
        for kind, options in [
            ("pca", "--hidden 2"),
            ("kpca", "--hidden 2 --samples 30"),
            ("autoencoder", STEPS),
        ]
    },
}

# These draw random numbers for each input column by its position, so their training table keeps the
# order of its columns. The tables that they are used on do not.
SAMPLERS = {
    "ica": "--hidden 2",
    "sparse-coding": STEPS,
    "rbm": f"{STEPS} --scale range",
    "gaussian-rbm": STEPS,
    "mrf": "--steps 20 --scale range",
    "dbm": "--steps 20 --hidden 4,3 --scale range",
    "stacked-rbm": "--steps 20 --hidden 4,3 --scale range",
    "ssrbm": STEPS,
    "mcrbm": STEPS,
    "mpot": STEPS,
    "rnn": f"{STEPS} --shape 2,2 --labels {Y}:kind",
    "cnn": f"--steps 20 --shape 2,2 --channels 2 --kernel 1 --pool 1 --labels {Y}:kind",
}
for kind, options in SAMPLERS.items():
    COMMANDS[kind] = [
        f"train {kind} {UNSUPERVISED} {options}",
        f"encode m --inputs {NEW} --no-input --out out.csv",
    ]


def tables():
    rng = np.random.default_rng(5)
    made = {}
    for features, labels, start in (X, Y, 0), (NEW, NEW_Y, ROWS):
        ids = pd.Index([f"s{start + i}" for i in range(ROWS)], name="id")
        kind = np.arange(ROWS) // 2 % 2
        x = pd.DataFrame(rng.normal(size=(ROWS, 4)) + kind[:, None], ids, list("abcd"))
        y = pd.DataFrame({"u": x.a - x.b, "v": x.c**2, "kind": np.array(["p", "q"])[kind]})
        made[features] = x.assign(site=rng.choice(["east", "west", "north"], ROWS))
        made[labels] = y.assign(subject=np.arange(ROWS) // 2)
    numbers = made[X][list("abcd")]
    made["guesses.csv"] = made[NEW_Y][["u", "v"]] + 0.5
    made["kernel.csv"] = (numbers @ numbers.T + 1) ** 2
    made["rdm.csv"] = 1 - numbers.T.corr()
    made["other.npz"] = np.tanh(numbers)
    return made


def write(rng=None, fixed=None):
    for name, table in tables().items():
        if rng:
            table = table.sample(frac=1, random_state=rng)
        if name.endswith(".npz"):
            np.savez(name, hidden=table.to_numpy(), names=table.index.to_numpy(str))
            continue
        table = table.reset_index()
        if rng and name != fixed:
            table = table.sample(frac=1, axis=1, random_state=rng)
        table.to_csv(name, index=False)


def leaves(value, path=""):
    """Every figure by its path. What lists rows or columns in the order given is compared apart."""
    ordered = {"notes", "settings", "seconds", "column_names", "classes", "categories"}
    ordered |= {"target_scores", "target_penalties", "target_best", "target_names", "label_names"}
    ordered |= {"ids", "mean", "variance", "distrust", "far", "warnings", "steps_per_second"}
    ordered |= {"lambdas", "kernel_shares"}
    if isinstance(value, dict):
        items = [(key, item) for key, item in value.items() if key not in ordered]
    elif isinstance(value, list):
        named = all(isinstance(item, dict) and "name" in item for item in value)
        items = [(item["name"], item) for item in value] if named else enumerate(value)
    else:
        return {path: value}
    return {k: v for key, item in items for k, v in leaves(item, f"{path}/{key}").items()}


def outcome(commands):
    found = leaves([run_json(*command.split(), "--threads", 1) for command in commands])
    if "out.csv" in commands[-1]:
        written = pd.read_csv("out.csv", index_col="id").drop(columns="rows", errors="ignore")
        found.update(written.stack().to_dict())
    return found


@pytest.mark.parametrize("name", COMMANDS)
def test_shuffling_changes_nothing(name):
    write()
    expected = outcome(COMMANDS[name])
    for seed in range(2):
        write(np.random.default_rng(seed), X if name in SAMPLERS else None)
        assert outcome(COMMANDS[name]) == {
            path: pytest.approx(value, rel=1e-3, abs=1e-4) if isinstance(value, float) else value
            for path, value in expected.items()
        }


def test_every_kind_of_model_is_covered():
    kinds = run("train", "--help").stdout.split("\n\n")
    listed = {line.split()[0] for part in kinds for line in part.splitlines() if line[:2] == "  "}
    assert {"ridge", "dbm"} <= listed
    assert {kind for kind in listed if kind[0] != "-" and kind != "layerwise"} <= set(COMMANDS)
