"""The built-in network that finds lines of text.

`ocr_format` defines its input and output. scripts/training/train_ocr.py trains it.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from fontnet.core.paths import get_package_path
from fontnet.models.ocr_format import compute_edge_features
from fontnet.models.runtime import FloatArray, OnnxModel


def predict_kernels(image: NDArray[np.uint8]) -> FloatArray:
    """Return the probability of a line's kernel for each KERNEL_STRIDE pixels of an RGB `image`."""
    logits = _load_model().run(compute_edge_features(image)[None])[0]
    _, height, width = logits.shape
    logits = logits.reshape(2, 2, height, width).transpose(2, 0, 3, 1).reshape(2 * height, -1)
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2), np.float32)


@cache
def _load_model() -> OnnxModel:
    return OnnxModel(get_package_path("data/text_detector.onnx"))
