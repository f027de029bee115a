"""The blocks of an ONNX graph, found from its structure, since exporters name nodes as they like.

A tensor is *carried* if it follows from the main input through learnt weights; masks and shapes are
not. Where only one carried tensor is still needed, the graph can be cut. A layer is the last such
cut before the next weights are applied, so it takes in the norm or activation that ends a block.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

_PRODUCTS = ("MatMul", "Gemm", "Conv", "Attention", "LSTM", "GRU", "RNN", "EmbedLayerNorm")
_SHAPES = ("Shape", "Size")
_POOLS = ("Gather", "Slice", "ReduceMean", "ReduceSum", "GlobalAveragePool", "Flatten")


@dataclass
class _Stretch:
    """The nodes from one use of weights to the next that can be cut off."""

    attends: bool = False
    cuts: list[Any] = field(default_factory=list)  # the node and its tensor


def _applies_weights(node: Any, varying: set[str]) -> bool:
    if node.op_type == "Gather":  # a table of embeddings
        return node.input[0] not in varying
    is_product = any(word in node.op_type for word in _PRODUCTS)
    return is_product and any(name and name not in varying for name in node.input[1:3])


def _stretches(graph: Any, main: str) -> list[_Stretch]:
    weights = {tensor.name for tensor in graph.initializer}
    varying = {value.name for value in graph.input} - weights
    derived, nodes = {main}, []
    carried: set[str] = set()
    for node in graph.node:
        if node.op_type in _SHAPES:
            continue
        if varying.intersection(node.input):
            varying.update(node.output)
        if derived.intersection(node.input):
            derived.update(node.output)
            if carried.intersection(node.input) or _applies_weights(node, varying):
                carried.update(node.output)
                nodes.append(node)

    last_use = {name: i for i, node in enumerate(nodes) for name in node.input}
    last_use.update({nodes[-1].output[0]: len(nodes)} if nodes else {})
    stretches: list[_Stretch] = []
    needed: set[str] = set()
    for i, node in enumerate(nodes):
        if _applies_weights(node, varying) and (not stretches or stretches[-1].cuts):
            stretches.append(_Stretch())
        stretches[-1].attends |= node.op_type == "Softmax" or "Attention" in node.op_type
        needed = {name for name in (*needed, *node.output) if last_use.get(name, -1) > i}
        if len(needed) == 1:
            stretches[-1].cuts.append((node, *needed))
    return [stretch for stretch in stretches if stretch.cuts]


def find_layers(graph: Any, main: str) -> dict[str, str]:
    """The tensor of each layer, by the layer's name."""
    stretches = _stretches(graph, main)
    # A classifier's softmax follows a cut, and that of attention does not.
    starts = [
        i
        for i, stretch in enumerate(stretches)
        if stretch.attends and all(node.op_type != "Softmax" for node, _ in stretch.cuts)
    ]
    if starts and starts[0] > 0:
        period = starts[-1] - starts[-2] if len(starts) > 1 else 2
        ends = [start - 1 for start in starts] + [min(starts[-1] + period, len(stretches)) - 1]
        stretches = [stretches[end] for end in ends]
        # What follows the last block, a final norm or a pooling, is no part of it.
        cuts = stretches[-1].cuts
        pooled = next((k for k, (node, _) in enumerate(cuts) if k and node.op_type in _POOLS), None)
        del cuts[len(stretches[-2].cuts) if len(starts) > 1 else pooled or len(cuts) :]
    return {
        f"block {k}" if k else "embedding": stretch.cuts[-1][1]
        for k, stretch in enumerate(stretches)
    }
