"""On the real files, the worked examples of docs/studies.md print what the page shows.

test_examples.py runs the same commands on made-up files.
"""

import os
import re
from pathlib import Path

import pytest
from pages import SHELL, bash, blocks
from program import BUILD, ROOT

pytestmark = pytest.mark.skipif(
    "LAYERWISE_DATA" not in os.environ, reason="LAYERWISE_DATA is not set"
)
NUMBER = re.compile(r"-?\d+\.\d+")


def check_example(index, files, tolerance):
    for name, source in files.items():
        Path(name).symlink_to(Path(os.environ["LAYERWISE_DATA"], "data", source))
    (_, command), (_, shown) = blocks(ROOT / "docs/studies.md")[2 * index : 2 * index + 2]
    printed = bash(SHELL + command)
    assert NUMBER.search(shown)
    for line in filter(NUMBER.search, shown.splitlines()):
        found = re.search(rf"^{line.split()[0]} .*", printed, re.MULTILINE)[0]
        numbers, expected = ([float(x) for x in NUMBER.findall(text)] for text in (found, line))
        assert numbers == pytest.approx(expected, abs=tolerance)


def test_language():
    layers = BUILD / "studies/words.npz"
    if not layers.exists():
        pytest.skip("MiniLM's layers are missing; `make bench BENCH=studies` makes them")
    check_example(0, {"words.npz": layers, "words.csv.gz": "ewt-words.csv.gz"}, 0.35)


def test_brain():
    check_example(1, {name: name for name in ["92_modelRDMs.mat", "92_brainRDMs.mat"]}, 0.0015)
