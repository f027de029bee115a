"""Results in JSON format 1, as the first release wrote them, beside the text that it printed."""

import json
import re
from collections import Counter

import pytest
from layerwise._result import Result, restore
from program import ROOT

FOLDER = ROOT / "tests/stored/results"


def figures(text):
    return Counter(map(float, re.findall(r"-?\d+(?:\.\d+)?", text)))


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.json")), ids=lambda path: path.stem)
def test_a_stored_result_still_prints_every_figure(path):
    result = Result(restore(path.stem.partition("-")[0], path.read_bytes()))
    assert result.to_dict() == json.loads(path.read_bytes())
    assert not figures(path.with_suffix(".txt").read_text("utf-8")) - figures(repr(result))
    result.save("report.html")
