"""What the estimators of arrays and of molecules share: parameters, the fitted model, its file."""

from __future__ import annotations

import copy
import inspect
import os
import sys
import tempfile
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import numpy as np

from ._errors import NotFittedError
from ._library import HANDLE, OUT, TEXT, Function, Handle, declare, encode_path
from ._result import Result

_Self = TypeVar("_Self", bound="Estimator")


class ModelType:
    """A type of model in the library, such as lw_model, with its functions to load and save."""

    def __init__(self, name: str) -> None:
        self._load = Function(f"{name}_load", TEXT, OUT)
        self._free = declare(f"{name}_free", None, HANDLE)
        self.save = Function(f"{name}_save", HANDLE, TEXT)

    def own(self, pointer: int | None) -> Handle:
        return Handle(pointer, self._free)

    def load(self, path: str | os.PathLike[str]) -> Handle:
        return self.own(self._load.create(encode_path(path)))


def _not_fitted(name: str) -> Exception:
    """The error is also scikit-learn's, for a caller who has that loaded."""
    theirs = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", None)
    error: type[Exception] = NotFittedError
    if theirs:
        error = type("NotFittedError", (NotFittedError, theirs), {"__module__": "layerwise"})
    return error(f"this {name} is not fitted yet; call fit first")


def seed_from(state: Any) -> int:
    """scikit-learn's `random_state`: a number, a generator, or None for NumPy's own."""
    if isinstance(state, (int, np.integer)):
        return int(state)
    source = np.random if state is None else state
    return int.from_bytes(source.bytes(4), "little")


class Estimator:
    """Keywords become attributes, as scikit-learn expects, and then the library's options."""

    _type: ClassVar[ModelType]
    _handle: Handle
    training_: Result

    def __init__(self, **options: Any) -> None:
        vars(self).update(options)
        self._more = list(options)

    @classmethod
    def _signature(cls) -> dict[str, Any]:
        parameters = list(inspect.signature(cls.__init__).parameters.values())[1:]
        return {p.name: p.default for p in parameters if p.kind != p.VAR_KEYWORD}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in [*self._signature(), *self._more]}

    def set_params(self: _Self, **params: Any) -> _Self:
        self._more = self._more + [name for name in params if name not in self.get_params()]
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        defaults = {name: repr(value) for name, value in self._signature().items()}
        shown = {name: repr(value) for name, value in self.get_params().items()}
        words = [f"{name}={text}" for name, text in shown.items() if text != defaults.get(name)]
        return f"{type(self).__name__}({', '.join(words)})"

    def __sklearn_clone__(self: _Self) -> _Self:
        """A fitted `init` stays fitted, where scikit-learn would clone that too."""
        params = self.get_params()
        twin = type(self)(**{k: v if k == "init" else copy.deepcopy(v) for k, v in params.items()})
        if "_output" in vars(self):
            vars(twin)["_output"] = vars(self)["_output"]
        return twin

    def __sklearn_is_fitted__(self) -> bool:
        return "_handle" in vars(self)

    def _training_options(self) -> dict[str, Any]:
        """The library's options for these parameters; a subclass may rename or add some."""
        options = self.get_params()
        if options.get("random_state") is not None:
            options["seed"] = seed_from(options["random_state"])
        options.pop("random_state", None)
        return options

    @property
    def _model(self) -> Handle:
        if not self.__sklearn_is_fitted__():
            raise _not_fitted(type(self).__name__)
        return self._handle

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model file that the command line and `layerwise.load` read."""
        self._type.save(self._model, encode_path(path))

    def __getstate__(self) -> dict[str, Any]:
        state = dict(vars(self))
        if "_handle" in state:
            with tempfile.TemporaryDirectory() as folder:
                self.save(Path(folder, "model"))
                state["_handle"] = Path(folder, "model").read_bytes()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_handle" in state:
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "model").write_bytes(state["_handle"])
                self._handle = self._type.load(Path(folder, "model"))
