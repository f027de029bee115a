"""The manual names nothing that the program lacks, and its links lead somewhere."""

import inspect
import re
import shlex
from functools import cache

import layerwise as lw
import pytest
from pages import FENCE, NEEDS_REAL_DATA, PAGES, bash, blocks
from program import ROOT, run

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def public(name):
    """A list of tests/public/, which tests/structure/ holds equal to what is built."""
    lines = (ROOT / "tests/public" / f"{name}.txt").read_text().splitlines()
    return {key: words.split() for key, _, words in (line.partition(":") for line in lines)}


# From "layerwise train" to its kinds, from a command to its flags, and from a flag to its choices.
OFFERS = public("flags")
FLAGS = {word for words in OFFERS.values() for word in words if word.startswith("--")}


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def quoted(*pages):
    """What stands between backticks in the text."""
    return [" ".join(s.split()) for page in pages for s in re.findall(r"`([^`]+)`", prose(page))]


@cache
def experiments():
    return [line.split()[0] for line in run("reproduce", "list").stdout.splitlines()[1:]]


def public_callables():
    for module in lw, lw.molecules:
        for found in (getattr(module, name) for name in module.__all__):
            if inspect.isfunction(found):
                yield found
            elif inspect.isclass(found) and not issubclass(found, Exception):
                methods = inspect.getmembers(found, inspect.isfunction)
                yield from (method for name, method in methods if not name.startswith("_"))
                if found is lw.Monitor or (hasattr(found, "fit") and found is not lw.Model):
                    yield found


def docstrings(function):
    """A class explains its parameters in its own docstring, or in that of its constructor."""
    return f"{function.__doc__}\n{function.__init__.__doc__}"


def test_every_python_parameter_has_a_line_in_its_docstring():
    missing = {
        f"{function.__qualname__}: {name}"
        for function in public_callables()
        for name in inspect.signature(function).parameters
        if name != "self" and not re.search(rf"(?m)^ +\**{name}: ", docstrings(function))
    }
    assert missing == set()


def test_a_json_key_without_a_meaning_stops_the_manual(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools/manual")
    import json_keys

    keys = {}
    json_keys.collect({"tasks": [{"layers": [{"noise": 1, "noise_sd": 0, "best": 2}]}]}, keys)
    assert json_keys.unexplained("analyze", keys) == ["tasks.layers.best"]
    with pytest.raises(ValueError, match=r"`analyze` prints tasks\.layers\.best"):
        json_keys.check({"analyze": keys})


def test_the_table_of_the_papers_has_every_experiment():
    assert set(experiments()) - set(quoted(ROOT / "docs/papers.md")) == set()


def test_links_from_the_readme_reach_every_page():
    reached = [PAGES[0]]
    for page in reached:
        links = re.findall(r"\]\((?!http)([^)#]+\.md)", prose(page))
        reached += {(page.parent / link).resolve() for link in links} - set(reached)
    assert set(PAGES) - set(reached) == set()


def is_placeholder(word):
    return bool(re.search(r"[A-Z]{2}|[|…]|\.\.\.", word))


def check_command(words):
    """`words` follow "layerwise"."""
    command = "layerwise"
    while words and not words[0].startswith("-") and f"{command} {words[0]}" in OFFERS:
        command += f" {words.pop(0)}"
    is_whole = "--help" in OFFERS[command]
    if not is_whole:
        assert not words or words[0].startswith("-") or is_placeholder(words[0]), words
    for word, value in zip(words, [*words[1:], "ANY"], strict=False):
        if is_whole and word.startswith("--"):
            assert word in OFFERS[command], f"{command} has no {word}"
            choices = OFFERS.get(f"{command} {word}", [value])
            assert value in choices or is_placeholder(value), f"{command} {word} {value}"
    if command == "layerwise reproduce" and words[:1] != ["gather"]:
        known = {"all", "list", *experiments(), *(name[0] for name in experiments())}
        for name in " ".join(words).split("--")[0].split():
            assert name in known or is_placeholder(name), f"there is no experiment {name}"


@each_page
def test_commands_and_flags_exist(page):
    spans = [span.removeprefix("layerwise ") for span in quoted(page)]
    commands = [span for span in spans if span.split()[0] in OFFERS["layerwise"]]
    for language, code in blocks(page):
        if language == "sh" and NEEDS_REAL_DATA.search(code) and "make " not in code:
            commands += bash(f'layerwise() {{ echo "$@"; }}\n{code}').splitlines()
    for command in commands:
        check_command(shlex.split(re.sub(r"[][]", "", command)))
    for span in (span for span in spans if span.startswith("--")):
        assert set(re.findall(r"--[a-z-]+", span)) <= FLAGS | {"--version"}, span


@each_page
def test_make_targets_exist(page):
    rules = "".join(path.read_text() for path in [ROOT / "Makefile", *ROOT.glob("tools/*.mk")])
    code = "\n".join(quoted(page) + [code for language, code in blocks(page) if language == "sh"])
    for target in re.findall(r"\bmake ([a-z][\w-]*)", code):
        assert f"\n{target}:" in rules


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_links_and_paths_lead_somewhere(page):
    for link in re.findall(r"(?:\]\(|src=\")(?!http)([^)\"]+)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / (path or page.name)
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
    for span in quoted(page):
        if re.fullmatch(r"(bench|cli|examples|experiments|src|tests|tools)/[a-z_./-]*", span):
            assert (ROOT / span).exists(), span
