"""The convolutional network that embeds a symbol of any script, for few-shot classification.

scripts/training/train_symbol_embedder.py trains it.
"""

from functools import cache

import numpy as np

from fontnet.core.paths import get_package_path
from fontnet.models.han_input import normalize_character
from fontnet.models.runtime import FloatArray, OnnxModel

MODEL_PATH = get_package_path("data/symbol_embedder.onnx")


def embed_symbol(coverage: FloatArray) -> FloatArray:
    """Return a unit vector. Two copies of one symbol have a cosine similarity near 1."""
    embedding: FloatArray = _load_model().run(normalize_character(coverage)[None, None])[0]
    return embedding / np.linalg.norm(embedding)


@cache
def _load_model() -> OnnxModel:
    return OnnxModel(MODEL_PATH)
