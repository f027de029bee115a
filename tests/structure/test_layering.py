"""The rules of docs/architecture.md, held against the sources and the compiled objects."""

import json
import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pytest
from program import BUILD, ROOT
from scipy.sparse.csgraph import connected_components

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
# HDF5 is not safe for threads, so all of them must share one lock. OpenBLAS has one pool of
# buffers for the process, and shares out one call at a time.
GLOBALS = {
    ("src/io/formats/optional/library.c", "lock"),
    ("src/base/system/threads.c", "process"),
    ("src/base/system/threads.c", "caller"),
    ("src/linalg/private_openblas.c", "lock"),
}
MOST_FILES = 25


def refuse(offences, between="\n"):
    """Fails with every offence in full, where an assertion would shorten the list."""
    if offences:
        pytest.fail(between.join(sorted(offences)), pytrace=False)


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
        made = re.search(r" -o (\S+)", step["command"])[1]
        if re.match(r"CMakeFiles/(layerwise_(objects|program)|loops_\w+)\.dir/", made):
            sources[made] = str(Path(step["file"]).resolve().relative_to(ROOT))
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


def module_of(path):
    """A source and its header count as one."""
    return str(Path(path).with_suffix(""))


def cycles(edges):
    """The groups of modules that reach one another: the strongly connected components."""
    names = sorted({name for edge in edges for name in edge})
    index = {name: position for position, name in enumerate(names)}
    matrix = np.zeros((len(names), len(names)), dtype=bool)
    for user, used in edges:
        matrix[index[user], index[used]] = True
    count, labels = connected_components(matrix, connection="strong")
    groups = [{names[i] for i in np.flatnonzero(labels == label)} for label in range(count)]
    return [group for group in groups if len(group) > 1]


def is_registered(user, used):
    """Whether `user` reaches `used` through a list that cmake/registries.cmake generates."""
    script = (ROOT / "cmake/registries.cmake").read_text()
    folders = re.findall(r"^layerwise_registry\((\w+) (\S+)\)", script, re.MULTILINE)
    lists = [f'"{name}.inc"' for name, folder in folders if Path(used).parent == Path(folder)]
    return any(name in (ROOT / user).read_text(encoding="utf-8") for name in lists)


def test_the_search_finds_a_cycle():
    assert cycles({("a", "b"), ("b", "c"), ("c", "a"), ("c", "d"), ("d", "d")}) == [set("abc")]


def test_no_files_form_a_cycle(symbols):
    homes = {name: source for source, name, letter, _ in symbols if letter in "TDRB"}
    uses = [(user, used, "#include") for user, used in includes()]
    uses += [(user, homes[name], name) for user, name in needs(symbols) if name in homes]
    edges = defaultdict(set)
    for user, used, reason in uses:
        if module_of(user) != module_of(used) and not is_registered(user, used):
            edges[module_of(user), module_of(used)].add(reason)
    offences = [
        "\n".join(
            f"{user} -> {used}: {' '.join(sorted(reasons))}"
            for (user, used), reasons in sorted(edges.items())
            if {user, used} <= group
        )
        for group in cycles(edges)
    ]
    refuse(offences, "\n\n")


def test_no_folder_is_crowded():
    counts = Counter(path.parent for path in (ROOT / "src").rglob("*") if path.is_file())
    refuse([f"{path.relative_to(ROOT)}: {n} files" for path, n in counts.items() if n > MOST_FILES])


def type_names(text):
    """The types that a source defines. `typedef struct a a;` only declares one."""
    text = re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)
    text = re.sub(r"^typedef (struct|union) (\w+) \2;", "", text, flags=re.MULTILINE)
    forms = [
        r"^(?:typedef )?(?:struct|union|enum) (\w+) \{",
        r"^typedef [^;{]*\{(?:.*|(?s:.*?)\n)\} (\w+);",
        r"^typedef [^;{(]*\(\*(\w+)\)",
        r"^typedef [^;{(]*?(\w+) ?(?:;|\[|\((?!\*)|__attribute__)",
    ]
    return {name for form in forms for name in re.findall(form, text, re.MULTILINE)}


def test_the_search_finds_every_form_of_type():
    text = "typedef struct {\n    int x;\n} a;\ntypedef enum { X } b;\ntypedef int (*c)(int);\n"
    text += "struct d {\n    int x;\n};\ntypedef float e;\ntypedef struct f f;\n"
    assert type_names(text) == set("abcde")


def test_no_type_name_is_defined_twice():
    homes = defaultdict(list)
    for path in sorted((ROOT / "src").rglob("*.[ch]")):
        for name in type_names(path.read_text(encoding="utf-8")):
            homes[name].append(str(path.relative_to(ROOT)))
    refuse([f"{name}: {' '.join(paths)}" for name, paths in homes.items() if len(paths) > 1])
