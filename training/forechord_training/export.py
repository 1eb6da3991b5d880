"""Writes a network as one ONNX file that explains itself, and reads its weights back."""

import io
import json
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from forechord.formats.files import write_new
from forechord.formats.model import MANIFEST_KEY, model_format
from forechord.theory.alphabet import HARTE
from forechord_training.packing import multiply_in_bytes, pack, round_weights

TOLERANCE = 1e-3
TOLERANCE_IN_BYTES = 0.1


def watched(module: nn.Module, examples: list[list[Tensor]]) -> Callable[..., list[np.ndarray]]:
    """It runs as the shipped file will, and keeps its inputs to check that file with."""

    def run(*inputs: np.ndarray) -> list[np.ndarray]:
        examples.append([torch.tensor(array) for array in inputs])
        return [output.detach().numpy() for output in module(*examples[-1])]

    return run


def export(
    module: nn.Module,
    examples: Sequence[Sequence[Tensor]],
    names: tuple[Sequence[str], Sequence[str]],
    manifest: Mapping[str, Any],
    path: Path,
    any_length: Sequence[str] = (),
    in_bytes: bool = False,
) -> None:
    """Round the large weights to eight bits, export, and check each example against torch.

    The inputs named in `any_length` may have any number of rows. With `in_bytes`, the largest
    layers are faster and a little less exact.
    """
    module.eval()
    packed = round_weights(module)
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            module,
            tuple(examples[0]),
            buffer,  # type: ignore[arg-type]
            input_names=list(names[0]),
            output_names=list(names[1]),
            dynamic_axes={name: {0: "rows"} for name in any_length},
            opset_version=17,
            do_constant_folding=False,  # so that weights keep their names
            dynamo=False,
        )
    model = _simplified(onnx.load_from_string(buffer.getvalue()), dict(module.named_parameters()))
    pack(model.graph, packed)
    described = {
        "format": model_format(manifest["kind"]),
        "labels": HARTE[: manifest.get("alphabet", 169)],
        **manifest,
    }
    helper.set_model_props(model, {MANIFEST_KEY: json.dumps(described)})
    _check(model, module, examples, TOLERANCE)
    if in_bytes:
        multiply_in_bytes(model.graph, packed)
        _check(model, module, examples, TOLERANCE_IN_BYTES)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_new(path, model.SerializeToString(), replace=True)


@torch.no_grad()
def _check(
    model: onnx.ModelProto,
    module: nn.Module,
    examples: Sequence[Sequence[Tensor]],
    tolerance: float,
) -> None:
    session = onnxruntime.InferenceSession(model.SerializeToString())
    for example in examples:
        expected = module(*example)
        inputs = {item.name: x.numpy() for item, x in zip(model.graph.input, example)}
        outputs = session.run(None, inputs)
        for got, wanted in zip(outputs, expected if isinstance(expected, tuple) else [expected]):
            np.testing.assert_allclose(got, wanted, rtol=tolerance, atol=tolerance)


def _simplified(model: onnx.ModelProto, weights: Mapping[str, Tensor]) -> onnx.ModelProto:
    """With its shape arithmetic worked out now, and not at every start of the daemon."""
    inputs = list(model.graph.input)
    # As inputs, the weights are spared from folding, and so keep their names for fine-tuning.
    model.graph.input.extend(
        helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims)
        for tensor in model.graph.initializer
        if tensor.name in weights
    )
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    with TemporaryDirectory() as folder:
        options.optimized_model_filepath = str(Path(folder, "model.onnx"))
        onnxruntime.InferenceSession(model.SerializeToString(), options)
        graph = onnx.load(options.optimized_model_filepath).graph
    for node in graph.node:
        node.ClearField("name")
        node.ClearField("doc_string")
    graph = helper.make_graph(graph.node, "forechord", inputs, graph.output, graph.initializer)
    return helper.make_model(graph, opset_imports=model.opset_import, ir_version=model.ir_version)


def load_weights(module: nn.Module, path: Path) -> None:
    """Set a module's weights from the file that `export` wrote for one like it."""
    graph = onnx.load(path, load_external_data=False).graph
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    # The exporter keeps one copy of weights that are equal.
    stored |= {
        node.output[0]: stored[node.input[0]]
        for node in graph.node
        if node.op_type == "Identity" and node.input[0] in stored
    }
    with torch.no_grad():
        for name, weight in module.named_parameters():
            if name in stored:
                weight.copy_(torch.tensor(stored[name]))
            else:
                weight.copy_(torch.tensor(stored[f"{name}:steps"] * stored[f"{name}:scale"]))
