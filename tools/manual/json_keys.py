"""The reference of JSON keys: those that the commands print, with the meanings in json_keys.ini.

A key is named by its path from the top of the result, without the positions in lists:
`layers.score` is the `score` of each object in the list `layers`.
"""

from __future__ import annotations

import configparser
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from references import PROGRAM

MEANINGS = Path(__file__).with_suffix(".ini")
SHARED = "every command"
OPENING = """# JSON keys

These are the keys that `--json` prints. They are the attributes of a result in Python, and its
paths in C. `layers.score` stands for the `score` of each object in the list `layers`. A key that
ends in `_sd` is a standard deviation over the repeats, or over the folds. A figure that is
undefined is null, and one that was not asked for may be absent."""

# These need PyTorch, a server or several seconds. tests/pytorch/test_tutorial.py checks the first.
NOT_RUN = ["probe", "capture", "data fetch", "demo"]

# Objects whose keys are flags, are names that the user chose, or are those of another command.
OPEN = {"settings", "training", "shapes", "pooling", "capture", "numbers", "similarity"}

# Lists whose objects have keys of the whole result again.
REPEATING = {
    "analyze": ("tasks.",),
    "reliability": ("layers.",),
    "molecules cv": ("folds.", "learning_curve."),
}

BRIEFLY = "--steps 2 --batch 4"
COMMANDS = f"""
analyze a.npz --labels y.npy --measures all --refine --report a.html --out rows.npz
analyze a.npz b.npz --labels y.npy --baseline b --score-only
analyze a.npz --labels y.npy --labels t.npy --score-only
analyze a.npz --labels y.npy --test b.npz --test-labels y.npy --score-only
analyze images.npy --labels table.csv:a,b --task regress --layer-axis 1 --score-only
analyze a.npz --labels t.npy --measures suspects --samples 40 --repeats 2
analyze a.npz
compare a.npz --with b.npz
compare a.npz --solver nystrom --landmarks 20
reliability --train a.npz --labels y.npy --test b.npz --predictions y.npy --test-labels y.npy
reliability --train a.npz --labels y.npy --test b.npz
reliability --train table.csv --labels t.npy --test table.csv --drop-missing
train mlp --inputs table.csv --labels y.npy --drop-missing --patience 1 {BRIEFLY}
train cnn --inputs images.npy --labels y.npy --channels 2 --hidden 2 --log-analysis 20 {BRIEFLY}
train rnn --inputs images.npy --labels t.npy --hidden 2 {BRIEFLY}
train rbm --inputs bits.npy --labels y.npy --hidden 2 {BRIEFLY}
train stacked-rbm --inputs bits.npy --hidden 3,2 {BRIEFLY}
train dbm --inputs bits.npy --hidden 3,2 {BRIEFLY}
train gaussian-rbm --inputs images.npy --hidden 2 {BRIEFLY}
train mcrbm --inputs images.npy --hidden 2 {BRIEFLY}
train mpot --inputs images.npy --hidden 2 {BRIEFLY}
train ssrbm --inputs images.npy --hidden 2 {BRIEFLY}
train mrf --inputs bits.npy {BRIEFLY}
train autoencoder --inputs images.npy --hidden 3,2 {BRIEFLY}
train sparse-coding --inputs images.npy --hidden 2 {BRIEFLY}
train pca --inputs images.npy --hidden 2
train kpca --inputs images.npy --hidden 2
train ica --inputs images.npy --hidden 2
train ridge --inputs images.npy --labels t.npy
encode mlp --inputs table.csv --drop-missing --out layers.npz
predict mlp --inputs table.csv --drop-missing --probabilities
predict ridge --inputs images.npy --error-bars
score mlp --inputs table.csv --labels y.npy --drop-missing
score ridge --inputs images.npy --labels t.npy
score dbm --inputs bits.npy --estimator ais --runs 2 --steps 2
score rbm --inputs bits.npy --estimator pseudo
score mrf --inputs bits.npy
score mcrbm --inputs images.npy --runs 2 --steps 2
score sparse-coding --inputs images.npy
score pca --inputs images.npy
sample rbm --count 2 --steps 2 --out samples.npy
molecules cv water.xyz --target energy --folds 2 --held-out rows
molecules cv water.xyz --target energy --folds 2 --held-out rows --model network {BRIEFLY}
molecules train water.xyz --target energy --out kernel
molecules train water.xyz --target energy --model network {BRIEFLY} --out network
molecules predict kernel water.xyz --target energy --error-bars
molecules featurize water.xyz --out features.npz
molecules encode kernel water.xyz --out features.npz
data list --data .
reproduce list --data .
reproduce 2.1 --quick
"""

TYPES = {bool: "boolean", int: "number", float: "number", str: "text", dict: "object"}
Keys = dict[str, set[str]]  # from a path to the types that it was seen to have


def write_inputs(folder: Path) -> None:
    rng = np.random.default_rng(0)
    y = np.arange(90) % 3
    x = rng.normal(size=(90, 16)) + 2 * np.eye(16)[y]
    for name in "ab":
        np.savez(folder / name, early=rng.normal(size=x.shape), middle=x, late=x[:, :3])
    mistaken = np.where(np.arange(90) % 20, y, (y + 1) % 3)
    target = x[:, 0] + 9 * (np.arange(90) == 5)
    arrays = {"y": mistaken, "t": target, "images": x.reshape(-1, 4, 4), "bits": x[:, :6] > 0}
    for name, array in arrays.items():
        np.save(folder / name, array)
    rows = [f"r{k},{a},{b},{c if k else ''},{'uv'[k % 2]}\n" for k, (a, b, c, *_) in enumerate(x)]
    (folder / "table.csv").write_text("".join(["id,a,b,c,colour\n", *rows]))
    water = "3\nenergy={0}\nO 0 0 0\nH {0} 0.59 0\nH -0.76 0.59 0\n"
    (folder / "water.xyz").write_text("".join(map(water.format, rng.uniform(0.7, 0.8, 20))))


def runs() -> Iterator[list[str]]:
    """The words of each command. A model is named after its kind, and is then inspected."""
    for words in map(str.split, COMMANDS.strip().splitlines()):
        if words[0] == "train" and "--out" not in words:
            yield [*words, "--out", words[1]]
            yield ["inspect", words[1], *["--filters", "filters.npy"] * (words[1] == "rbm")]
        else:
            yield words


def type_of(value: Any) -> str:
    return "list" if isinstance(value, list) else TYPES.get(type(value), "")


def collect(value: Any, keys: Keys, path: str = "") -> None:
    """Adds the paths of all keys within `value`, which stands at `path`."""
    if isinstance(value, list):
        for item in value:
            collect(item, keys, path)
    elif isinstance(value, dict) and path.rpartition(".")[2] not in OPEN:
        for key, member in value.items():
            inner = f"{path}.{key}" if path else key
            keys.setdefault(inner, set()).add(type_of(member))
            collect(member, keys, inner)


def printed_keys() -> dict[str, Keys]:
    found: dict[str, Keys] = {}
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder))
        for words in runs():
            command = " ".join(words[: 2 if words[0] in ("molecules", "data") else 1])
            line = [str(PROGRAM), *words, "--json", "--threads", "1"]
            text = subprocess.check_output(line, cwd=folder)
            collect(json.loads(text), found.setdefault(command, {}))
    return found


def sections() -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(interpolation=None, delimiters="=")
    parser.read(MEANINGS, encoding="utf-8")
    return {name: dict(parser[name]) for name in parser.sections()}


def meanings(command: str) -> dict[str, str]:
    own = [lines for name, lines in sections().items() if command in name.split(", ")]
    return {path: text for lines in own for path, text in lines.items()}


def unexplained(command: str, keys: Keys) -> list[str]:
    """The keys without a meaning. Spreads and repeated keys have that of another."""
    known = meanings(command).keys() | meanings(SHARED).keys()
    lists = REPEATING.get(command, ())

    def is_known(path: str) -> bool:
        repeated = path.startswith(lists) and is_known(path.partition(".")[2])
        return path in known or path.removesuffix("_sd") in known or repeated

    return [path for path in keys if not is_known(path)]


def check(printed: dict[str, Keys]) -> None:
    faults = [
        f"`{command}` prints {path}, which has no meaning"
        for command, keys in printed.items()
        for path in unexplained(command, keys)
    ]
    for name, lines in sections().items():
        commands = [*printed] if name == SHARED else name.split(", ")
        seen = {path for command in commands for path in printed.get(command, ())}
        if name not in NOT_RUN:
            faults += [f"no run prints {path} of [{name}]" for path in lines if path not in seen]
    if faults:
        raise ValueError("\n".join([f"{MEANINGS} does not match the commands:", *faults]))


def describe(command: str, keys: Keys) -> Iterator[str]:
    yield f"\n## {command}\n\n| Key | Type | Meaning |\n|---|---|---|"
    lines = {path: text for path, text in meanings(command).items() if path in keys}
    order = list(lines)

    def place(path: str) -> list[int]:
        """Members follow their object, also where another section explains them."""
        return [order.index(key) for key in order if f"{path}.".startswith(f"{key}.")]

    for path in sorted(lines, key=place):
        spread = f", `{path}_sd`" if f"{path}_sd" in keys.keys() - lines.keys() else ""
        yield f"| `{path}`{spread} | {' or '.join(sorted(keys[path] - {''}))} | {lines[path]} |"


def reference() -> str:
    printed = printed_keys()
    check(printed)
    everywhere = {path: types for keys in printed.values() for path, types in keys.items()}
    others = {name: {path: {""} for path in meanings(name)} for name in NOT_RUN}
    tables = {SHARED: everywhere, **printed, **others}
    return "\n".join([OPENING, *(line for item in tables.items() for line in describe(*item))])
