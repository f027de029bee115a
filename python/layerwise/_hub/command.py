"""`layerwise probe`. The program has checked the flags, and passes NAME=VALUE... -- MODEL..."""

from __future__ import annotations

import json
import os
import re
import signal
import sys
from typing import Any

from .._errors import ArgumentError, Error
from .._probe import probe
from .._result import Result
from . import outputs

_USAGE, _SIGNAL = 2, 128


def _with_flags(text: str) -> str:
    """`drop_missing` becomes --drop-missing, and a user's control characters become escapes."""
    text = re.sub(r"`([a-z_]+)`", lambda word: "--" + word[1].rstrip("_").replace("_", "-"), text)
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _run(words: list[str]) -> None:
    divide = words.index("--")
    pairs = (word.partition("=") for word in words[:divide])
    options: dict[str, Any] = {
        name.replace("-", "_"): value if equals else True for name, equals, value in pairs
    }
    for name in ("samples", "seed", "threads"):
        if options.get(name, "all") != "all":
            options[name] = (
                int(float(options[name])) if "e" in options[name] else int(options[name])
            )
    as_json, folder = options.pop("json", False), options.pop("export", None)
    outputs.check([options["data"]], folder, options.get("save_layers"), options.get("report"))
    result = probe(words[divide + 1 :], **options)
    try:
        if folder:
            result.export(folder)
    finally:  # a failed export does not lose the figures
        text = f"{Result.__repr__(result)}\n\n{_with_flags(result._conclusion())}".rstrip()
        print(json.dumps(result.to_dict(), indent=2) if as_json else text, flush=True)


def main() -> int:
    try:
        _run(sys.argv[1:])
    except (Error, ImportError) as error:
        print(f"layerwise: {_with_flags(str(error))}", file=sys.stderr)
        return _USAGE if isinstance(error, ArgumentError) else 1
    except KeyboardInterrupt:
        return _SIGNAL + signal.SIGINT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _SIGNAL + signal.SIGPIPE
    return 0
