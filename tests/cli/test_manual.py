"""The manual page and the completion scripts, which must keep up with --help."""

import re
import shlex
import shutil
import subprocess

import pytest
from program import run


def test_the_manual_has_every_command_and_option():
    groff = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=500n", "-k"]
    page = subprocess.run(groff, input=run("manual").stdout, capture_output=True, text=True)
    assert page.stderr == ""
    for command in re.findall(r"^  (\w+)  ", run("--help").stdout, re.MULTILINE):
        assert f"layerwise {command}" in page.stdout
        for option in re.findall(r"^  (--\S+)", run(command, "--help").stdout, re.MULTILINE):
            assert option in page.stdout


def complete(shell, line):
    words = " ".join(map(shlex.quote, line.split(" ")))
    ask = {
        "bash": f"COMP_WORDS=({words}); COMP_CWORD={line.count(' ')}; _layerwise; "
        'echo "${COMPREPLY[@]}"',
        "zsh": f"words=({words}); CURRENT=$#words; PREFIX=$words[-1]; _files() {{ }}; "
        "compadd() { shift; echo ${(M)@:#$PREFIX*} }; _layerwise",
        "fish": f"complete -C {shlex.quote(line)}",
    }[shell]
    script = run("completion", shell).stdout + ask
    done = subprocess.run([shell, "-c", script], capture_output=True, text=True, check=True)
    return set(done.stdout.split())


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion(shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    assert complete(shell, "layerwise ana") == {"analyze"}
    assert complete(shell, "layerwise completion ") == {"bash", "zsh", "fish"}
    assert complete(shell, "layerwise analyze a.npz --json --quan") == {"--quantiles"}
    assert complete(shell, "layerwise analyze --precision ") == {"auto", "double"}
    assert complete(shell, "layerwise analyze --labels ") == set()  # left to the shell's file names
