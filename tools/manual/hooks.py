"""MkDocs hooks: they add the pages that lie outside docs/, and those made from the source."""

from __future__ import annotations

import re
from pathlib import Path

import json_keys
import references
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).resolve().parents[2]

# The pages link to these sources, which a reader of the repository can open. The site has the
# references that are made from them.
REFERENCES = {
    "../include/layerwise/": "reference/c.md",
    "../python/layerwise/__init__.py": "reference/python.md",
    "../tools/manual/json_keys.ini": "reference/json.md",
}


def on_files(files: Files, config: MkDocsConfig) -> Files:
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    generated = {
        "index.md": re.sub(r'(\]\(|src=")docs/', r"\1", readme),
        "reference/commands.md": references.commands(),
        "reference/json.md": json_keys.reference(),
        "reference/python.md": references.python(),
        "reference/c.md": references.c(ROOT / "include" / "layerwise"),
    }
    for name, content in generated.items():
        files.append(File.generated(config, name, content=content))
    for pattern in "CHANGELOG.md", "NOTICES.md", "CITATION.cff", "LICENSE", "examples/*/*.*":
        for path in ROOT.glob(pattern):
            name = path.relative_to(ROOT).as_posix()
            files.append(File.generated(config, name, abs_src_path=str(path)))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    """In the site, what lies beside docs/ lies within it."""
    if page.file.src_uri.startswith("reference/"):
        return markdown
    for source, reference in REFERENCES.items():
        markdown = markdown.replace(f"]({source})", f"]({reference})")
    return re.sub(r"\]\((\.\./|docs/)", "](", markdown)
