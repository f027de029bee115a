"""The rules of docs/architecture.md, held against the sources and the compiled objects."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from program import BUILD, ROOT

PAGE = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
FOLDERS = re.findall(r"^\| `([a-z/]+/)` \|", PAGE, re.MULTILINE)

# Neither of a pair uses the other, whichever stands higher.
STRANGERS = [
    {job, folder}
    for job in ("src/analysis/", "src/compare/", "src/reliability/")
    for folder in ("src/graph/", "src/model/", "src/chem/")
]
# These show and store what others computed.
COMPUTE_NOTHING = {"src/report/": {"include/", "src/base/", "src/data/", "src/io/"}}

BLAS = re.compile(r"cblas_.*|openblas_.*|gotoblas_.*|LAPACKE_.*|[a-z0-9]+_")
PRINTS_OR_EXITS = re.compile(
    r"(__)?(stdout|stderr|v?printf|puts|putchar|perror|v?(err|warn)x?|error|v?syslog"
    r"|_?exit|_Exit|quick_exit|abort|raise|assert_fail|signal|sigaction)(_chk)?"
)
SHARES_STATE = {"rand", "srand", "drand48", "strtok", "setlocale", "lgamma", "localtime", "chdir"}
# HDF5 is not safe for threads, so all of them must share one lock.
GLOBALS = {("src/io/formats/optional/guard.c", "lock")}


def folder_of(path):
    [folder] = [folder for folder in FOLDERS if path.startswith(folder)]
    return folder


def family_of(path):
    """The folder within src/model/, or None for what all families share."""
    parts = Path(path).parts
    inside = parts[:2] == ("src", "model") and len(parts) > 3
    return parts[2] if inside and parts[2] not in ("input", "train") else None


def may_use(user, used):
    own, other = folder_of(user), folder_of(used)
    if own == other:
        return family_of(used) in (None, family_of(user)) or family_of(user) == "kinds"
    if {own, other} in STRANGERS or other not in COMPUTE_NOTHING.get(own, FOLDERS):
        return False
    return FOLDERS.index(other) < FOLDERS.index(own)


def includes():
    """Each source with each of the project's files that it includes."""
    tops = {folder.split("/")[0] for folder in FOLDERS}
    for source in (path for top in tops for path in (ROOT / top).rglob("*.[ch]")):
        text = source.read_text(encoding="utf-8")
        for name in re.findall(r'^\s*#\s*include\s*["<](.*)[">]', text, re.MULTILINE):
            for place in (source.parent, ROOT / "include", ROOT / "src", ROOT):
                if (place / name).is_file():
                    used = (place / name).resolve()
                    yield str(source.relative_to(ROOT)), str(used.relative_to(ROOT))


@pytest.fixture(scope="module")
def symbols():
    """(source, name, nm's letter, section) for the objects of the library and the program."""
    sources = {}
    for step in json.loads((BUILD / "compile_commands.json").read_text()):
        source = Path(step["file"]).resolve().relative_to(ROOT)
        if source.parts[0] in ("src", "experiments", "cli"):
            sources[re.search(r" -o (\S+)", step["command"])[1]] = str(source)
    listing = subprocess.check_output(["nm", "-A", "-f", "sysv", *sources], cwd=BUILD, text=True)
    rows = [[cell.strip() for cell in line.split("|")] for line in listing.splitlines()]
    found = [(*row[0].split(":"), row[2], row[6]) for row in rows if len(row) == 7]
    return [(sources[made], *rest) for made, *rest in found]


def needs(symbols):
    return {(source, name) for source, name, letter, _ in symbols if letter == "U"}


def test_the_rule_tells_up_from_down():
    assert may_use("src/kernel/a.c", "src/base/a.h")
    assert may_use("src/model/kinds/a.c", "src/model/network/a.h")
    assert not may_use("src/base/a.c", "src/kernel/a.h")
    assert not may_use("src/model/a.c", "src/analysis/a.h")
    assert not may_use("src/model/a.c", "src/model/network/a.h")
    assert not may_use("src/report/a.c", "src/linalg/a.h")


def test_includes_point_up():
    pairs = list(includes())
    assert ("src/kernel/kpca.c", "src/linalg/blas.h") in pairs
    assert [pair for pair in pairs if not may_use(*pair)] == []


def test_calls_point_up(symbols):
    """A public header can be included from anywhere, so the includes alone do not show this."""
    homes = {name: source for source, name, letter, _ in symbols if letter in "TDRB"}
    calls = [(source, homes[name], name) for source, name in needs(symbols) if name in homes]
    assert ("src/kernel/kpca.c", "src/linalg/blas.c", "lw_multiply") in calls
    # The list of kinds, which the build makes, is the one way from the shared code to a family.
    wrong = [call for call in calls if not may_use(*call[:2])]
    assert [call for call in wrong if not call[2].startswith("lw_kind_")] == []


def test_only_linalg_calls_blas_and_lapack(symbols):
    callers = {folder_of(source) for source, name in needs(symbols) if BLAS.fullmatch(name)}
    assert callers == {"src/linalg/"}


def test_only_the_command_line_prints_or_exits(symbols):
    callers = {source for source, name in needs(symbols) if PRINTS_OR_EXITS.fullmatch(name)}
    assert {folder_of(source) for source in callers} == {"cli/"}, callers


def test_the_library_keeps_no_global_state(symbols):
    library = [symbol for symbol in symbols if symbol[0].startswith("src/")]
    writable = {
        (source, name)
        for source, name, _, section in library
        if re.match(r"\.t?bss|\.t?data(?!\.rel\.ro)|\*COM", section) and not name.startswith(".")
    }
    assert writable == GLOBALS
    assert [need for need in needs(library) if need[1] in SHARES_STATE] == []
