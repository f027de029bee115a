"""One line of progress on standard error."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Optional, Union

Report = Callable[[str, float], object]
# None shows a line on a terminal or in a notebook; a function is told the stage and its share done.
Progress = Optional[Union[bool, Report]]

_SECONDS_BEFORE_SHOWING = 0.5
_SECONDS_BETWEEN_LINES = 0.1


class _Line:
    def __init__(self, delay: float) -> None:
        self._stage = ""
        self._stage_began = time.monotonic()
        self._due = self._stage_began + delay
        self._width = 0

    def show(self, stage: str, share: float) -> None:
        now = time.monotonic()
        if stage != self._stage:
            self._stage, self._stage_began = stage, now
        if now < self._due:
            return
        self._due = now + _SECONDS_BETWEEN_LINES
        text = stage
        if share > 0:
            minutes, seconds = divmod(round((now - self._stage_began) * (1 - share) / share), 60)
            text += f" {share:4.0%}, {minutes}:{seconds:02} left"
        self._width = max(self._width, len(text))
        print(f"\r{text:{self._width}}", end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)


def _someone_watches() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


@contextmanager
def reporting(progress: Progress) -> Iterator[Report]:
    """The function to tell of progress while a job runs."""
    if callable(progress):
        yield progress
    elif progress or (progress is None and _someone_watches()):
        line = _Line(0 if progress else _SECONDS_BEFORE_SHOWING)
        try:
            yield line.show
        finally:
            line.erase()
    else:
        yield lambda stage, share: None
