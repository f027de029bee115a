"""What a job returns."""

from __future__ import annotations

import base64
import copy
import html
import json
import os
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from ._arrays import Layers, to_dict
from ._errors import Error
from ._library import HANDLE, OUT, TEXT, Function, Handle, declare, encode, encode_path, take_text

_free = declare("lw_result_free", None, HANDLE)
_arrays = declare("lw_result_arrays", HANDLE, HANDLE)
_render = Function("lw_result_render", HANDLE, TEXT, OUT)
_save = Function("lw_result_save", HANDLE, TEXT)
_kind = declare("lw_result_kind", TEXT, HANDLE)
_restore = Function("lw_result_restore", TEXT, TEXT, HANDLE, OUT)


def restore(kind: str, text: bytes, arrays: Layers | None = None) -> int:
    """An lw_result from its JSON. It borrows `arrays`."""
    return _restore.create(encode(kind), text, arrays)


class Record:
    """A JSON object whose keys are attributes."""

    _json: dict[str, Any]

    def __getattr__(self, key: str) -> Any:
        if key.startswith("_") or key not in self._json:
            raise AttributeError(f"{type(self).__name__} has no {key!r}")
        return self._json[key]

    def __dir__(self) -> Iterable[str]:
        return {*super().__dir__(), *self._json}

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with --json."""
        return copy.deepcopy(self._json)


class Result(Record):
    """The result of a job. It prints as the command's table, and its JSON keys are attributes."""

    settings: dict[str, Any]
    notes: list[str]

    def __init__(self, pointer: int) -> None:
        """Takes over an lw_result. Results come from functions such as `analyze`."""
        self._handle = Handle(pointer, _free)
        self._json = json.loads(self._render("json"))

    def _extend(self, **keys: Any) -> None:
        """Adds keys to the JSON, for all that is printed or saved."""
        state = self.__getstate__()
        self.__setstate__({**state, "_json": {**self._json, **keys}})

    def _render(self, form: str) -> str:
        return take_text(_render.create(self._handle, encode(form)))

    @cached_property
    def arrays(self) -> dict[str, NDArray[Any]]:
        """The arrays that came with the result, perhaps none."""
        return to_dict(_arrays(self._handle))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the report (.html), the table (.txt, .csv), the first figure (.svg), `to_dict()`
        (.json) or the arrays (.npz, .safetensors).

        Args:
            path: The file; its extension chooses the format.
        """
        _save(self._handle, encode_path(path))

    def __repr__(self) -> str:
        return self._render("text").rstrip("\n")

    def _repr_html_(self) -> str:
        view = f"<pre>{html.escape(repr(self))}</pre>"
        try:
            figure = base64.b64encode(encode(self._render("svg"))).decode()
        except Error:  # not every result has a figure
            return view
        # As an image, the figure's styles and ids stay out of the notebook's.
        source = f"data:image/svg+xml;base64,{figure}"
        return f'{view}<img alt="the result as a figure" style="max-width:100%" src="{source}">'

    def __getstate__(self) -> dict[str, Any]:
        state = {**vars(self), "arrays": self.arrays, "_handle": _kind(self._handle)}
        return {key: value for key, value in state.items() if key != "_borrowed"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._borrowed = Layers(self.arrays)
        text = json.dumps(self._json).encode()
        self._handle = Handle(restore(state["_handle"].decode(), text, self._borrowed), _free)
