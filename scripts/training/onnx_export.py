"""Exporting a PyTorch module as an ONNX file with 8-bit weights."""

import copy
import io
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import nn

_OPSET_VERSION = 17
_OUTPUT_AXES = {"Conv": 0, "Gemm": 0, "MatMul": 1}
"""For each operator, the axis of its weight that indexes the output channels."""


def export_onnx(
    module: nn.Module,
    example_input: torch.Tensor,
    path: Path,
    dynamic_axes: dict[int, str] | None = None,
) -> None:
    """Write `module` in inference mode, with batch normalization folded into the convolutions.

    `dynamic_axes` names the axes of the input whose length may differ from `example_input`'s.
    """
    stream = io.BytesIO()
    torch.onnx.export(
        copy.deepcopy(module).cpu().to(memory_format=torch.contiguous_format).eval(),
        (example_input.cpu(),),
        stream,
        input_names=["input"],
        output_names=["output"],
        dynamic_axes={"input": dynamic_axes or {}},
        opset_version=_OPSET_VERSION,
        dynamo=False,
    )
    model = onnx.load_from_string(stream.getvalue())
    _quantize_weights(model.graph)
    onnx.checker.check_model(model)
    onnx.save(model, path)


def _quantize_weights(graph: onnx.GraphProto) -> None:
    """Store each Conv, Gemm and MatMul weight as int8, with a scale for each output channel.

    OpenCV dequantizes them once, on loading, and computes in float32.
    """
    weighted_nodes = (node for node in graph.node if node.op_type in _OUTPUT_AXES)
    axes = {node.input[1]: _OUTPUT_AXES[node.op_type] for node in weighted_nodes}
    for tensor in [tensor for tensor in graph.initializer if tensor.name in axes]:
        name, weight = tensor.name, numpy_helper.to_array(tensor)
        input_axes = tuple(axis for axis in range(weight.ndim) if axis != axes[name])
        maxima = np.abs(weight).max(axis=input_axes, keepdims=True)
        scale = (np.maximum(maxima, 1e-12) / 127).astype(np.float32)
        inputs = [f"{name}_int8", f"{name}_scale"]
        quantized = (weight / scale).round().astype(np.int8)
        tensor.CopyFrom(numpy_helper.from_array(quantized, inputs[0]))
        graph.initializer.append(numpy_helper.from_array(scale.ravel(), inputs[1]))
        graph.node.insert(0, helper.make_node("DequantizeLinear", inputs, [name], axis=axes[name]))
