"""Keeps a network's large weights as bytes in its ONNX graph, and can multiply them as bytes."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import onnx
import torch
from onnx import TensorProto, numpy_helper
from onnx.helper import make_node
from torch import nn

_SMALLEST_PACKED = 4096
_SMALLEST_MULTIPLIED = 20_000  # weights: for fewer, rounding the input costs more than it saves
_OFFSET = 128  # signed bytes can overflow in a product, on processors that have only AVX2


class Packed(NamedTuple):
    steps: np.ndarray
    scale: np.ndarray  # for each row


@torch.no_grad()
def round_weights(module: nn.Module) -> dict[str, Packed]:
    """The module is left with the rounded values."""
    packed = {}
    for name, weight in module.named_parameters():
        if weight.ndim == 2 and weight.numel() >= _SMALLEST_PACKED:
            scale = weight.abs().amax(1, keepdim=True).clamp(min=1e-8) / 127
            steps = (weight / scale).round()
            weight.copy_(steps * scale)
            packed[name] = Packed(steps.to(torch.int8).numpy(), scale.numpy())
    return packed


def pack(graph: onnx.GraphProto, packed: Mapping[str, Packed]) -> None:
    """Store each rounded weight as bytes and a scale. They are multiplied out on loading."""
    unpacking = []
    for tensor in [tensor for tensor in graph.initializer if tensor.name in packed]:
        name = tensor.name
        graph.initializer.remove(tensor)
        for part, array in packed[name]._asdict().items():
            graph.initializer.append(numpy_helper.from_array(array, f"{name}:{part}"))
        unpacking += [
            make_node("Cast", [f"{name}:steps"], [f"{name}:wide"], to=TensorProto.FLOAT),
            make_node("Mul", [f"{name}:wide", f"{name}:scale"], [name]),
        ]
    _set_nodes(graph, [*unpacking, *graph.node])


def multiply_in_bytes(graph: onnx.GraphProto, packed: Mapping[str, Packed]) -> None:
    """In a packed graph, the largest layers round their input too, and read a quarter as much.

    With one row of input, the time goes in fetching the weights, and not in the arithmetic.
    """
    large = {name for name, each in packed.items() if each.steps.size >= _SMALLEST_MULTIPLIED}
    constants: dict[str, np.ndarray] = {
        "offset": np.array(_OFFSET, np.uint8),
        "wide offset": np.array(_OFFSET, np.int32),
        "flat": np.array([-1]),
    }
    graph.initializer.extend(numpy_helper.from_array(x, name) for name, x in constants.items())
    nodes: list[onnx.NodeProto] = []
    for node in graph.node:
        is_large = node.op_type == "Gemm" and node.input[1] in large
        nodes += _layer_in_bytes(node) if is_large else [node]
    _set_nodes(graph, _needed(nodes, [output.name for output in graph.output]))


def _layer_in_bytes(layer: onnx.NodeProto) -> list[onnx.NodeProto]:
    """Onnxruntime works out the first five on loading, and fuses the rest into one."""
    (values, weight, bias), (result,) = layer.input, layer.output

    def node(kind: str, inputs: list[str], *outputs: str, **options: int) -> onnx.NodeProto:
        own = [result + name if name.startswith(":") else name for name in inputs]
        return make_node(kind, own, [result + name for name in outputs], **options)  # type: ignore[arg-type]

    return [
        node("Cast", [f"{weight}:steps"], ":signed", to=TensorProto.INT32),
        node("Add", [":signed", "wide offset"], ":unsigned"),
        node("Cast", [":unsigned"], ":rows", to=TensorProto.UINT8),
        node("Transpose", [":rows"], ":columns"),
        node("Reshape", [f"{weight}:scale", "flat"], ":scales"),
        node("DynamicQuantizeLinear", [values], ":bytes", ":step", ":zero"),
        node("MatMulInteger", [":bytes", ":columns", ":zero", "offset"], ":sums"),
        node("Cast", [":sums"], ":real", to=TensorProto.FLOAT),
        node("Mul", [":step", ":scales"], ":units"),
        node("Mul", [":real", ":units"], ":product"),
        node("Add", [":product", bias], ""),
    ]


def _needed(nodes: list[onnx.NodeProto], outputs: Iterable[str]) -> list[onnx.NodeProto]:
    """Or the weights would still be multiplied out on loading, for nothing."""
    wanted, kept = set(outputs), []
    for node in reversed(nodes):
        if not wanted.isdisjoint(node.output):
            wanted.update(node.input)
            kept.append(node)
    return kept[::-1]


def _set_nodes(graph: onnx.GraphProto, nodes: list[onnx.NodeProto]) -> None:
    del graph.node[:]
    graph.node.extend(nodes)
