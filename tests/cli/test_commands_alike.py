"""What holds for every command."""

import re
from pathlib import Path

import numpy as np
import pytest
from program import ROOT, refusal, run, run_json


def titles(*title):
    listed = re.findall(r"^  ([a-z][a-z-]*) +[A-Z]", run(*title, "--help").stdout, re.MULTILINE)
    return [below for name in listed for below in titles(*title, name)] or [title]


@pytest.fixture
def files(rng):
    np.savez("x.npz", x=rng.normal(size=(40, 3)))
    np.savez("y.npz", y=np.arange(40) % 2)


def test_help_names_each_option_and_its_default_once():
    every = titles()
    assert ("train", "mlp") in every
    for title in every:
        text = run(*title, "--help").stdout
        flags = re.findall(r"^  (--[a-z-]+)", text, re.MULTILINE)
        assert len(flags) == len(set(flags)), title
        assert {"--json", "--seed", "--threads", "--quiet", "--help"} <= set(flags), title
        assert not re.search(r"\(default.*\(default", text), title


@pytest.mark.parametrize(
    "words",
    [
        "analyze x.npz --labels y.npz --coordinates 2 --out x.npz",
        "analyze x.npz --labels y.npz:y --report ./y.npz",
        "analyze x.npz --labels y.npz --checkpoint x.npz",
        "compare x.npz --with y.npz --report y.npz",
        "reliability --train x.npz --labels y.npz --test x.npz --out x.npz",
        "train mlp --inputs x.npz --labels y.npz --out model --log y.npz",
    ],
)
def test_no_command_writes_over_what_it_reads(files, words):
    before = [Path(name).read_bytes() for name in ("x.npz", "y.npz")]
    assert "is read by the command" in refusal(*words.split(), status=2)
    assert [Path(name).read_bytes() for name in ("x.npz", "y.npz")] == before


def test_two_outputs_need_two_files(files):
    words = "train mlp --inputs x.npz --labels y.npz --out m.json --report m.json"
    assert "--out and --report need a file each" in refusal(*words.split(), status=2)


@pytest.mark.parametrize(
    "words",
    [
        "analyze x.npz --labels y.npz --coordinates 2",
        "reliability --train x.npz --labels y.npz --test x.npz --method parzen",
        "train pca --inputs x.npz",
    ],
)
def test_the_result_names_the_file_that_was_written(files, words):
    assert run_json(*words.split(), "--out", "out.npz")["written"] == "out.npz"
    assert Path("out.npz").exists()


def test_the_settings_keep_the_two_sides_of_a_comparison_apart(files):
    inputs = run_json("compare", "x.npz", "--with", "y.npz")["settings"]["inputs"]
    assert (inputs["operands"], inputs["with"]) == (["x.npz"], ["y.npz"])


@pytest.mark.parametrize("name", ["linear", "network"])
def test_a_model_of_molecules_is_sent_to_its_commands(files, name):
    model = ROOT / f"tests/stored/molecules-{name}.safetensors"
    assert "use 'layerwise molecules'" in refusal("predict", model, "--inputs", "x.npz")
