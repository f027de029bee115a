"""The references of flags, Python names and C functions, as Markdown."""

from __future__ import annotations

import html
import os
import re
import subprocess
import textwrap
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / os.environ.get("BUILD", "build") / "layerwise"


def public(name: str) -> list[str]:
    """The lines of a list in tests/public/, which the tests hold equal to what is built."""
    return (ROOT / "tests" / "public" / f"{name}.txt").read_text().splitlines()


def plain(text: str) -> str:
    """Text as it is to be shown, whatever it would mean in Markdown."""
    return re.sub(r"([\\`*_|\[\]])", r"\\\1", html.escape(re.sub(r"\s+", " ", text), quote=False))


def describe_command(title: str) -> Iterator[str]:
    words = [str(PROGRAM), *title.split()[1:], "--help"]
    text = subprocess.check_output(words, encoding="utf-8")
    opening, _, rest = text.partition("\nOptions:\n")
    options, _, example = rest.partition("\nExample:\n")
    usage, _, summary = opening.removeprefix("Usage: ").partition("\n\n")
    yield f"## {title}\n\n```text\n{usage}\n```\n\n{plain(summary.strip())}.\n"
    yield "| Option | Meaning |\n|---|---|"
    for option in re.split(r"^  (?=--)", options, flags=re.MULTILINE)[1:]:
        flag, meaning = re.split(r"\s{2,}", option, maxsplit=1)
        yield f"| `{flag}` | {plain(meaning)} |"
    if example:
        yield f"\n```sh\n{textwrap.dedent(example)}```\n"


def commands() -> str:
    titles = [line.partition(":")[0] for line in public("flags") if "--help" in line.split()]
    lines = [line for title in titles if " " in title for line in describe_command(title)]
    return "\n".join(["# Commands and flags\n", *lines])


def python() -> str:
    matches = (re.match(r"layerwise\.(molecules\.)?\w+", line) for line in public("python"))
    names = sorted({match[0] for match in matches if match} - {"layerwise.molecules"})
    entries = [f"::: {name}\n" for name in names]
    return "\n".join(["# Python names\n", *entries])


def describe_header(path: Path) -> Iterator[str]:
    """A header is a comment, and then paragraphs of declarations with a comment above."""
    yield f"## {path.name}\n"
    text = re.sub(r"(?m)^#(ifndef LAYERWISE|define LAYERWISE|include).*\n", "", path.read_text())
    for paragraph in re.split(r"\n\n+(?=\S)", text.removesuffix("#endif\n")):
        parts = re.fullmatch(r"(?:/\*(.*?)\*/)?(.*)", paragraph.strip(), re.DOTALL)
        assert parts
        comment, code = re.sub(r"(?m)^ \*", "", parts[1] or ""), parts[2].strip()
        if names := re.findall(r"^LW_API [^(;]*?(\w+)\(", code, re.MULTILINE):
            yield f"### {', '.join(f'`{name}`' for name in names)}\n"
        if code:
            yield f"```c\n{code.replace('LW_API ', '')}\n```\n"
        for part in comment.split("\n\n"):
            yield "`".join(s if i % 2 else plain(s) for i, s in enumerate(part.split("`")))
            yield ""


def c(folder: Path) -> str:
    lines = [line for path in sorted(folder.glob("*.h")) for line in describe_header(path)]
    return "\n".join(["# C functions\n", *lines])
