"""`cmake --install` and the .deb, tried outside the checkout. tools/matrix.sh tries pip's ways."""

import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from program import BUILD, ROOT, save


def output(*command, **environment):
    kept = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "BUILD")}
    words = [str(word) for word in command]
    return subprocess.check_output(words, text=True, env={**kept, **environment})


def check_command(program):
    labels = np.arange(100) % 2
    noise = np.random.default_rng(0).normal(size=(100, 3))
    words = save({"bad": noise, "good": noise + 5 * labels[:, None]}, labels)
    assert json.loads(output(program, "analyze", *words, "--json"))["best"] == "good"


def check_example(program, **environment):
    printed = output(program, **environment)
    found = dict(re.findall(r"(\w+): noise \S+ with (\d+) components", printed))
    assert int(found["radii"]) < int(found["points"])


def check_prefix(prefix):
    check_command(prefix / "bin" / "layerwise")
    assert list(prefix.glob("share/man/man1/layerwise.1*"))
    assert (prefix / "share/bash-completion/completions/layerwise").stat().st_size > 0

    [description] = prefix.glob("**/layerwise.pc")
    search = {"PKG_CONFIG_PATH": str(description.parent)}
    flags = output("pkg-config", "--cflags", "--libs", "layerwise", **search).split()
    output("cc", "-Wall", "-Werror", ROOT / "examples/c/analyze.c", *flags, "-lm", "-o", "example")
    check_example("./example", LD_LIBRARY_PATH=str(description.parent.parent))


def test_cmake_install(tmp_path):
    output("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    check_prefix(prefix)

    output(
        "cmake", "-GNinja", "-S", ROOT / "examples/c", "-B", "b", f"-DCMAKE_PREFIX_PATH={prefix}"
    )
    output("cmake", "--build", "b")
    check_example("b/analyze")


@pytest.fixture
def dist():
    if not os.environ.get("LAYERWISE_DIST"):
        pytest.skip("make test-matrix runs this")
    return Path(os.environ["LAYERWISE_DIST"])


def newest(folder, pattern):
    return max(folder.glob(pattern), key=lambda path: path.stat().st_mtime)


def test_deb(dist, tmp_path):
    package = newest(dist, "*.deb")
    needs = output("dpkg-deb", "--field", package, "Depends")
    assert "libjansson" in needs
    assert "mpi" not in needs
    output("dpkg-deb", "--extract", package, tmp_path / "root")
    check_prefix(tmp_path / "root" / "usr")


def test_the_conda_recipe_keeps_up_with_the_version_and_the_libraries():
    recipe = (ROOT / "cmake/package/recipe.yaml").read_text()
    assert f"version: {output(BUILD / 'layerwise', '--version').split()[1]}\n" in recipe
    libraries = re.findall(r"^(\w\S*) .* library$", (ROOT / "tools/conda.txt").read_text(), re.M)
    assert set(libraries) - set(re.findall(r"- (\S+)", recipe)) == {"libcurl"}
