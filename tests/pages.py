"""Running the examples of README.md and docs/.

A page's blocks run in order, in one folder of made-up files. The word after ``` decides how:

    c       is saved under the name that opens its first comment, and compiled
    python  is executed; on a page whose Python has a `loader`, by `make test-torch`
    sh      or no word: goes to bash, with `--steps 20` for what would train, anneal or sample
    others  are not examples

Two kinds of shell block are not run: those that match INSTALLS or NEEDS_REAL_DATA. Their flags
and targets are checked, as are all those in the text (tests/docs/test_references.py).
"""

import os
import re
import subprocess
from pathlib import Path

from program import PROGRAM, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
INSTALLS = re.compile(r"\b(make|sudo|pip) ")
NEEDS_REAL_DATA = re.compile(r"--data\b|data fetch|reproduce gather|-ubyte|DATA|TRAIN")

SHELL = r"""
set -euo pipefail
SLURM_CPUS_PER_TASK=1
mpirun() { while [ "$1" != layerwise ]; do shift; done; "$@"; }
layerwise() {
    case "$*" in
    *--epochs* | "train pca "* | "train ica "* | "train ridge "*) "$PROGRAM" "$@" ;;
    "train "* | "score "*bm.* | "sample "*bm.*) "$PROGRAM" "$@" --steps 20 ;;
    *) "$PROGRAM" "$@" ;;
    esac
}
"""


def blocks(page):
    """Pairs of a language and its code."""
    text = page.read_text(encoding="utf-8")
    return [(language or "sh", code) for language, code in FENCE.findall(text)]


def needs_torch(page):
    return any(language == "python" and "loader" in code for language, code in blocks(page))


def bash(script):
    environment = {**os.environ, "PROGRAM": str(PROGRAM)}
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True, env=environment)
    assert done.returncode == 0, f"{script}\n{done.stderr}"
    return done.stdout


def run_block(page, language, code, variables):
    if language == "python":
        exec(compile(code, f"an example of {page.name}", "exec"), variables)
    elif language == "c":
        name = re.match(r"/\* (\w+\.c):", code)[1]
        Path(name).write_text(code, encoding="utf-8")
        checks = ["-fsyntax-only", "-Wall", "-Wextra", "-Wno-missing-field-initializers", "-Werror"]
        subprocess.run(["cc", *checks, f"-I{ROOT}/include", f"-I{ROOT}/src", name], check=True)
    elif language == "sh" and not INSTALLS.search(code) and not NEEDS_REAL_DATA.search(code):
        bash(SHELL + code)
