"""Each way to install, tried outside the checkout on the main job."""

import json
import os
import re
import subprocess
import sys
import zipfile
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
        pytest.skip("make test-packages runs this")
    return Path(os.environ["LAYERWISE_DIST"])


def newest(folder, pattern):
    return max(folder.glob(pattern), key=lambda path: path.stat().st_mtime)


def check_pip_install(requirement, folder):
    output(sys.executable, "-m", "venv", folder)
    python = folder / "bin" / "python"
    output(python, "-m", "pip", "install", "-q", "--no-compile", requirement)
    check_command(folder / "bin" / "layerwise")
    assert output(python, ROOT / "tests" / "guest.py") == "good\n"


def test_deb(dist, tmp_path):
    package = newest(dist, "*.deb")
    needs = output("dpkg-deb", "--field", package, "Depends")
    assert "libjansson" in needs
    assert "mpi" not in needs
    output("dpkg-deb", "--extract", package, tmp_path / "root")
    check_prefix(tmp_path / "root" / "usr")


def test_wheel(dist, tmp_path):
    wheel = newest(dist, "*.whl")
    check_pip_install(wheel, tmp_path / "venv")
    assert any(name.endswith("libjansson4.txt") for name in zipfile.ZipFile(wheel).namelist())
    [library] = tmp_path.glob("venv/lib/**/liblayerwise.so")
    loaded = re.findall(r"(\S+) => (\S+)", output("ldd", library))
    outside = {name.split(".")[0] for name, path in loaded if not path.startswith(str(tmp_path))}
    assert outside <= {"libc", "libm", "libz", "libgcc_s", "libstdc++", "libpthread", "libdl"}


@pytest.mark.usefixtures("dist")
def test_pip_install_from_git(tmp_path):
    check_pip_install(f"git+{ROOT.as_uri()}", tmp_path / "venv")
