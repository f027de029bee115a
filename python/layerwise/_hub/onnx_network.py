"""An ONNX model, which ONNX Runtime runs with its layers for outputs."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch

from .._errors import ArgumentError, DataError, FormatError
from .examples import Kind
from .inputs import Inputs
from .network import Arrays, Network, Take, first_line, usual_layout
from .onnx_graph import find_layers

_CUDA = "CUDAExecutionProvider"


def _ending_in(model: Any, tensors: list[str]) -> Any:
    """The nodes and weights that these tensors need, and no others."""
    needed, nodes = set(tensors), []

    def read_by(node: Any) -> Iterator[str]:
        yield from node.input
        for attribute in node.attribute:  # the branches of If read from the graph around them
            for inner in attribute.g.node:
                yield from read_by(inner)

    for node in reversed(model.graph.node):
        if needed.intersection(node.output):
            needed.update(read_by(node))
            nodes.append(node)
    graph = onnx.helper.make_graph(
        nodes[::-1],
        model.graph.name,
        [value for value in model.graph.input if value.name in needed],
        [onnx.ValueInfoProto(name=name) for name in tensors],
        [tensor for tensor in model.graph.initializer if tensor.name in needed],
    )
    return onnx.helper.make_model(
        graph,
        ir_version=model.ir_version,
        opset_imports=model.opset_import,
        functions=model.functions,
    )


def _fed(model: Any) -> list[Any]:
    """The inputs that are no weights."""
    weights = {tensor.name for tensor in model.graph.initializer}
    return [value for value in model.graph.input if value.name not in weights]


class OnnxNetwork(Network):
    library = "onnx"

    def __init__(self, model: Any, inputs: Inputs, kind: Kind, threads: int) -> None:
        super().__init__(inputs, kind)
        self._model, self._threads = model, threads
        names, example = [value.name for value in _fed(model)], self.example()
        self._given = next(iter(example))  # the processor's name for the main input
        self._main = self._given if self._given in names else names[0]
        self._known = {*example, self._main, "attention_mask", "token_type_ids", "position_ids"}
        self._session: tuple[object, Any, list[Any]] = (None, None, [])

    @cached_property
    def layers(self) -> dict[str, str]:  # type: ignore[override]
        if not (layers := find_layers(self._model.graph, self._main)):
            raise DataError("no layer was found in this ONNX graph")
        return layers

    def _start(self, tensors: list[str]) -> tuple[Any, list[Any]]:
        """A session that gives these tensors, and its inputs. The last one is kept."""
        if self._session[0] != (tensors, self.device):
            model = _ending_in(self._model, tensors)
            if unknown := [value.name for value in _fed(model) if value.name not in self._known]:
                raise DataError(
                    f"this ONNX model also needs the input {unknown[0]!r}, which its processor "
                    "does not make; export it for feature extraction, without a cache or a decoder"
                )
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads, options.log_severity_level = self._threads, 4
            # Its threads would spin on while ours pool and analyse.
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
            providers: list[Any] = ["CPUExecutionProvider"]
            if self.device.type == "cuda" and _CUDA in onnxruntime.get_available_providers():
                providers.insert(0, (_CUDA, {"device_id": self.device.index or 0}))
            try:
                session = onnxruntime.InferenceSession(
                    model.SerializeToString(), options, providers
                )
            except Exception as error:  # its errors share no base
                raise FormatError(f"cannot start this ONNX model: {first_line(error)}") from error
            self._session = ((tensors, self.device), session, _fed(model))
        return self._session[1:]

    def _outputs(self, tensors: list[str], arrays: Arrays) -> list[Any]:
        session, wanted = self._start(tensors)
        main = arrays[self._given]
        axes = next(v for v in wanted if v.name == self._main).type.tensor_type.shape.dim
        if axes and axes[0].dim_value == 1 < len(main):  # exported for one row at a time
            rows = ({name: x[k : k + 1] for name, x in arrays.items()} for k in range(len(main)))
            return list(map(np.concatenate, zip(*(self._outputs(tensors, row) for row in rows))))
        given = {
            "attention_mask": np.ones(main.shape[:2]),
            "token_type_ids": np.zeros(main.shape[:2]),
            "position_ids": np.indices(main.shape[:2])[1],
            **arrays,
            self._main: main,
        }
        as_numpy = onnx.helper.tensor_dtype_to_np_dtype
        feed = {
            v.name: given[v.name].astype(as_numpy(v.type.tensor_type.elem_type)) for v in wanted
        }
        return list(session.run(None, feed))

    @contextmanager
    def _passes(self, layers: list[str]) -> Iterator[Callable[[Arrays, Take], None]]:
        tensors = [self.layers[name] for name in layers]

        def run(arrays: Arrays, take: Take) -> None:
            for name, values in zip(layers, self._outputs(tensors, arrays)):
                take(name, torch.from_numpy(values).float(), usual_layout(values.shape))

        yield run

    def untrained(self) -> Network:
        raise ArgumentError(
            "an ONNX file does not say how its weights began; leave out `untrained`"
        )

    def shortened(self, layers: list[str]) -> Iterator[Callable[[], Network]]:
        model = _ending_in(self._model, [self.layers[name] for name in layers])
        yield lambda: OnnxNetwork(model, self.inputs, self.kind, self._threads)

    def parameters(self) -> int:
        return sum(int(np.prod(tensor.dims)) for tensor in self._model.graph.initializer)

    def save(self, folder: Path) -> None:
        """The outputs get their type, which checkers ask for."""
        model = copy.deepcopy(self._model)
        outputs = self._outputs([value.name for value in model.graph.output], self.example())
        for value, output in zip(model.graph.output, outputs):
            element = onnx.helper.np_dtype_to_tensor_dtype(output.dtype)
            value.type.CopyFrom(onnx.helper.make_tensor_type_proto(element, [None] * output.ndim))
        onnx.save(model, folder / "model.onnx")
        self.inputs.save(folder)
