"""Tiny ONNX models with PP-OCR's inputs and outputs, in the layout that `download ocr` takes."""

import numpy as np
import onnx
import yaml
from onnx import helper, numpy_helper

from fontnet.downloads.ocr_models import TEST_LINE

ALPHABET = [*"0123456789~=Fenot永和"]


def write_ocr_models(directory, text=TEST_LINE):
    """Write a detector of rows of dark pixels, and a recognizer that always reads `text`."""
    for name in ("det", "rec"):
        (directory / name).mkdir(parents=True, exist_ok=True)
    _write_model(
        directory / "det/inference.onnx",
        [
            helper.make_node("Conv", ["x", "weight"], ["darkness"], kernel_shape=[1, 1]),
            helper.make_node(
                "MaxPool", ["darkness"], ["rows"], kernel_shape=[1, 31], pads=[0, 15] * 2
            ),
            helper.make_node("Sigmoid", ["rows"], ["y"]),
        ],
        weight=np.full((1, 3, 1, 1), -5, np.float32),
    )
    classes = [index for char in text for index in ([*ALPHABET, " "].index(char) + 1, 0)]
    _write_model(
        directory / "rec/inference.onnx",
        [
            helper.make_node("Conv", ["x", "weight"], ["zeros"], kernel_shape=[1, 1]),
            helper.make_node("GlobalAveragePool", ["zeros"], ["pooled"]),
            helper.make_node("Reshape", ["pooled", "shape"], ["zero"]),
            helper.make_node("Add", ["zero", "probabilities"], ["y"]),
        ],
        weight=np.zeros((1, 3, 1, 1), np.float32),
        shape=np.array([1, 1, 1]),
        probabilities=np.eye(len(ALPHABET) + 2, dtype=np.float32)[None, [*classes, 0]],
    )
    configuration = {"PostProcess": {"character_dict": ALPHABET}}
    (directory / "rec/inference.yml").write_bytes(
        yaml.safe_dump(configuration, allow_unicode=True, encoding="utf-8")
    )
    return directory


def _write_model(path, nodes, **arrays):
    graph = helper.make_graph(
        nodes,
        path.parent.name,
        [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, [1, 3, "height", "width"])],
        [helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)],
        [numpy_helper.from_array(array, name) for name, array in arrays.items()],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)]), path)
