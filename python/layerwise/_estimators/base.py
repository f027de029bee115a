"""What the estimators of arrays and of molecules share: parameters, the fitted model, its file."""

from __future__ import annotations

import copy
import functools
import inspect
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, TypeVar, Union

import numpy as np

from .._errors import ArgumentError, NotFittedError
from .._library import HANDLE, OUT, TEXT, Function, Handle, declare, encode_path
from .._result import Result

_Self = TypeVar("_Self", bound="Estimator")

Request = Union[bool, str, None]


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


def _noting_given(init: Callable[..., None]) -> Callable[..., None]:
    """Makes `init` record in `_given` which parameters the caller named."""
    names = list(inspect.signature(init).parameters)[1:]

    @functools.wraps(init)
    def noting(self: Estimator, *values: Any, **keywords: Any) -> None:
        init(self, *values, **keywords)
        self._given = frozenset([*names[: len(values)], *keywords])

    return noting


class Estimator:
    """Keywords become attributes, as scikit-learn expects, and then the library's options.

    A signature shows the library's defaults. They are passed on only if the caller named them, as
    on the command line, because `init`, a recipe or the data may change what is left open.
    """

    _type: ClassVar[ModelType]
    _handle: Handle
    _given: frozenset[str] = frozenset()
    training_: Result

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "__init__" in vars(cls):
            cls.__init__ = _noting_given(cls.__init__)  # type: ignore[method-assign]

    def __init__(self, **options: Any) -> None:
        vars(self).update(options)
        self._more = list(options)

    def _keep(self, arguments: dict[str, Any]) -> None:
        """The whole body of a subclass's `__init__`, which hands over its `locals()`."""
        Estimator.__init__(self, **arguments.pop("options"))
        vars(self).update({k: v for k, v in arguments.items() if k not in ("self", "__class__")})

    @classmethod
    def _signature(cls) -> dict[str, Any]:
        parameters = list(inspect.signature(cls.__init__).parameters.values())[1:]
        return {p.name: p.default for p in parameters if p.kind != p.VAR_KEYWORD}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters by name.

        Args:
            deep: Not used; scikit-learn passes it.
        """
        return {name: getattr(self, name) for name in [*self._signature(), *self._more]}

    def set_params(self: _Self, **params: Any) -> _Self:
        """Changes parameters for the next `fit`.

        Args:
            **params: Keywords of the constructor, and their new values.
        """
        self._more = self._more + [name for name in params if name not in self.get_params()]
        self._given |= set(params)
        vars(self).update(params)
        return self

    def _changed(self) -> dict[str, Any]:
        """The parameters that differ from the signature's defaults."""
        defaults = {name: repr(value) for name, value in self._signature().items()}
        return {k: v for k, v in self.get_params().items() if repr(v) != defaults.get(k)}

    def __repr__(self) -> str:
        words = [f"{name}={value!r}" for name, value in self._changed().items()]
        return f"{type(self).__name__}({', '.join(words)})"

    def __sklearn_clone__(self: _Self) -> _Self:
        """A fitted `init` stays fitted, where scikit-learn would clone that too."""
        params = self.get_params()
        twin = type(self)(**{k: v if k == "init" else copy.deepcopy(v) for k, v in params.items()})
        kept: dict[str, Any] = {
            k: v for k, v in vars(self).items() if k in {"_output", "_requests"}
        }
        vars(twin).update(kept, _given=self._given)
        return twin

    def _metadata(self) -> dict[str, dict[str, Request]]:
        """For each method, what it takes besides X and y, and whether routers pass that on."""
        return {"fit": {"groups": True}, "predict": {"return_std": None}, "score": {}}

    def get_metadata_routing(self) -> Any:
        """What scikit-learn's pipelines and searches pass on, where their routing is enabled."""
        from sklearn.utils.metadata_routing import MetadataRequest

        routing = MetadataRequest(owner=type(self).__name__)
        for method, requests in vars(self).get("_requests", self._metadata()).items():
            for name, request in requests.items():
                getattr(routing, method).add_request(param=name, alias=request)
        return routing

    def _request(self: _Self, method: str, requests: dict[str, Request]) -> _Self:
        known = vars(self).get("_requests", self._metadata())
        if unknown := sorted(set(requests) - set(known[method])):
            raise ArgumentError(f"{type(self).__name__}.{method} takes no `{unknown[0]}`")
        vars(self)["_requests"] = {**known, method: {**known[method], **requests}}
        return self

    def set_fit_request(self: _Self, **requests: Request) -> _Self:
        """Whether routers pass `groups` to `fit`: True (the default), False, or an alias.

        Args:
            **requests: True, False, or the name under which the router gets the argument.
        """
        return self._request("fit", requests)

    def set_predict_request(self: _Self, **requests: Request) -> _Self:
        """The same for `return_std` of `predict`, which is not passed by default.

        Args:
            **requests: True, False, or the name under which the router gets the argument.
        """
        return self._request("predict", requests)

    def set_score_request(self: _Self, **requests: Request) -> _Self:
        """The same for `sample_weight` of `score`, which is not passed by default.

        Args:
            **requests: True, False, or the name under which the router gets the argument.
        """
        return self._request("score", requests)

    def __sklearn_is_fitted__(self) -> bool:
        return "_handle" in vars(self)

    def _training_options(self) -> dict[str, Any]:
        """The library's options for these parameters; a subclass may rename or add some."""
        params = self.get_params()
        options = {k: v for k, v in params.items() if k in self._given} | self._changed()
        options.pop("random_state", None)
        if options.get("seed") is None and "random_state" in params:
            options["seed"] = seed_from(params["random_state"])
        return options

    @property
    def _model(self) -> Handle:
        if not self.__sklearn_is_fitted__():
            raise _not_fitted(type(self).__name__)
        return self._handle

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model file that the command line and `layerwise.load` read.

        Args:
            path: The file, which is in safetensors format under any name.
        """
        self._type.save(self._model, encode_path(path))

    def __getstate__(self) -> dict[str, Any]:
        state = dict(vars(self))
        if "_handle" in state:
            with tempfile.TemporaryDirectory() as folder:
                self.save(Path(folder, "model"))
                state["_handle"] = Path(folder, "model").read_bytes()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(self._signature(), **state)
        if "_handle" in state:
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "model").write_bytes(state["_handle"])
                self._handle = self._type.load(Path(folder, "model"))
