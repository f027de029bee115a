"""docs/tutorial.md, with a small random model and made-up texts under the names that it uses."""

import configparser
import os
import sys
from pathlib import Path

import layerwise as lw
import pandas
import tiny_models as tiny
from pages import INSTALLS, SHELL, bash, blocks
from program import ROOT


def test_the_tutorial_leads_to_a_model_that_predicts(rng, monkeypatch):
    tiny.save("bert", Path("sentence-transformers/all-MiniLM-L6-v2"))
    texts = pandas.DataFrame(tiny.texts(rng, 120)).rename(columns={"label": "category"})
    texts.to_csv("train.csv", index=False)
    monkeypatch.setenv("LAYERWISE_PYTHON", sys.executable)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"), prepend=os.pathsep)

    printed, variables = "", {}
    for language, code in blocks(ROOT / "docs/tutorial.md"):
        if language == "sh" and not INSTALLS.search(code):
            printed += bash(SHELL + code)
        elif language == "py":
            exec(code, variables)

    assert all(column in printed for column in ["accuracy", "noise", "components", "best"])
    assert "Labels left unexplained" in Path("report.html").read_text()
    assert lw.analyze("layers.npz", "layers.npz:labels", score_only=True).best
    assert variables["model"].predict(["my old dog is here"]).tolist() == ["pet"]


def test_the_reference_explains_the_keys_that_probe_adds(rng):
    model = tiny.save("bert", Path("bert"))
    result = lw.probe(model, tiny.texts(rng, 120), score_only=True, export="small").to_dict()
    meanings = configparser.ConfigParser(interpolation=None, delimiters="=")
    meanings.read(ROOT / "tools/manual/json_keys.ini", encoding="utf-8")

    y = rng.integers(2, size=40)
    added = (
        result.keys() - lw.analyze({"layer": y[:, None] + rng.random((40, 3))}, y).to_dict().keys()
    )
    members = {f"{key}.{member}" for key in ["cut", "exported"] for member in result[key]}
    assert added | members == set(meanings["probe"])
