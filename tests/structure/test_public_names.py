"""Public names are kept for good, so each is listed in tests/public/.

After adding one, `make public-names` writes the lists again. A name may be added to them, but
never removed.
"""

import inspect
import re
import subprocess

import layerwise as lw
import pytest
from program import BUILD, ROOT, run


def symbols():
    listing = subprocess.check_output(["nm", "-D", "--defined-only", BUILD / "liblayerwise.so"])
    return [line.split()[-1] for line in listing.decode().splitlines()]


def flags():
    """A line for each command with its flags, and for each flag with the words that it offers."""
    table = re.search(r"table='\n(.*?)'", run("completion", "bash").stdout, re.DOTALL)[1]
    return [f"layerwise{line}" for line in table.splitlines()]


def with_keywords(title, function):
    parameters = inspect.signature(function).parameters.values()
    named = [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    return " ".join([f"{title}:", *(name for name in named if name != "self")])


def describe(title, thing):
    if inspect.ismodule(thing):
        names = thing.__all__
    elif inspect.isclass(thing) and not issubclass(thing, Exception):
        names = [name for name in dir(thing) if not name.startswith("_")]
    else:
        return [with_keywords(title, thing) if inspect.isfunction(thing) else title]
    # Results are made by the library alone.
    is_made_by_users = inspect.isclass(thing) and not hasattr(thing, "to_dict")
    lines = [with_keywords(title, thing) if is_made_by_users else title]
    # What an estimator has from Model, or a result from Result, is listed there.
    bases = [base for base in (lw.Model, lw.Result) if base in getattr(thing, "__mro__", ())[1:]]
    for name in names:
        member = getattr(thing, name)
        if not any(member is getattr(base, name, None) for base in bases):
            lines += describe(f"{title}.{name}", member)
    return lines


def python():
    return describe("layerwise", lw)


LISTS = [symbols, flags, python]


def path_of(listing):
    return ROOT / "tests/public" / f"{listing.__name__}.txt"


def names_in(lines):
    """A line "rbm: --hidden --rate" gives "rbm", "rbm --hidden" and "rbm --rate"."""
    parts = [line.partition(":") for line in lines]
    return {f"{key} {word}".strip() for key, _, words in parts for word in ["", *words.split()]}


@pytest.mark.parametrize("listing", LISTS)
def test_the_public_names_are_those_listed(listing):
    found, listed = names_in(listing()), names_in(path_of(listing).read_text().splitlines())
    assert sorted(listed - found) == [], "users rely on these"
    assert sorted(found - listed) == [], "hide these, or run `make public-names`"


def test_the_headers_declare_what_the_library_exports():
    text = "".join(path.read_text() for path in ROOT.glob("include/**/*.h"))
    assert set(re.findall(r"^LW_API [^(]*?(\w+)\(", text, re.MULTILINE)) == set(symbols())


def test_the_package_shows_no_other_name():
    shown = {name for name in dir(lw) if not name.startswith("_")}
    assert shown == set(lw.__all__)


if __name__ == "__main__":
    for each in LISTS:
        path_of(each).write_text("".join(f"{line}\n" for line in sorted(set(each()))))
