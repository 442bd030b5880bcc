"""Interpolate between the weights of the Han classifier before and after fine-tuning.

    python -m scripts.training.average_han_classifiers INITIAL.onnx TUNED.onnx OUTPUT.onnx

A short fine-tuning run adds noise as well as knowledge, and averaging removes much of the noise
(Wortsman et al., 2022).
"""

import sys
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import numpy_helper

TUNED_FRACTION = 0.7

type Layer = tuple[NDArray[np.float32], NDArray[np.float32]]
"""Weights, with the output channel first, and biases."""


def read_layers(path: Path) -> list[Layer]:
    """Return the dequantized parameters of each layer, with batch normalization folded in."""
    graph = onnx.load(path).graph
    arrays = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    layers: list[Layer] = []
    for node in graph.node:
        inputs = [arrays[name] for name in node.input if name in arrays]
        if node.op_type == "DequantizeLinear":
            quantized, scale = inputs
            axis = node.attribute[0].i
            arrays[node.output[0]] = (quantized.swapaxes(axis, -1) * scale).swapaxes(axis, -1)
        elif node.op_type in ("Conv", "Gemm"):
            layers.append((inputs[0], inputs[1]))
        elif node.op_type == "MatMul":
            unnormalized = inputs[0].T
        elif node.op_type == "BatchNormalization":
            gain, bias, mean, variance = inputs
            gain = gain / np.sqrt(variance + 1e-5)
            layers.append((unnormalized * gain[:, None], bias - gain * mean))
    return layers


def main(initial_path: Path, tuned_path: Path, output_path: Path) -> None:
    """Write the result into a copy of the initial graph, which has no batch normalization."""
    model = onnx.load(initial_path)
    arrays: list[NDArray[np.generic]] = []
    for layers in zip(read_layers(initial_path), read_layers(tuned_path), strict=True):
        weight, bias = (
            initial + np.float32(TUNED_FRACTION) * (tuned - initial)
            for initial, tuned in zip(*layers, strict=True)
        )
        scale = np.abs(weight).max(axis=tuple(range(1, weight.ndim)), keepdims=True) / 127
        arrays += [(weight / scale).round().astype(np.int8), scale.ravel(), bias]
    for tensor, array in zip(model.graph.initializer, arrays, strict=True):
        tensor.CopyFrom(numpy_helper.from_array(array, tensor.name))
    onnx.save(model, output_path)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]))
