"""The convolutional network that classifies Han characters.

scripts/training/train_han_classifier.py trains it.
"""

from functools import cache

import numpy as np

from fontnet.core.paths import get_package_path
from fontnet.glyphs.model import LETTERS_AND_DIGITS
from fontnet.models.han_input import normalize_character
from fontnet.models.runtime import FloatArray, OnnxModel, log_softmax

CLASSES_PATH = get_package_path("data/han_classes.tsv")
MODEL_PATH = get_package_path("data/han_classifier.onnx")


class HanClassifier:
    """The network and its classes.

    Attributes
    ----------
    labels
        The Han characters and kana, then the Latin letters and digits, then "" for anything else:
        another character, a word or a scribble.
    han_count
        The number of Han characters and kana.
    frequencies : (han_count,) array
        As `read_han_classes` returns them.
    """

    def __init__(self, model: OnnxModel, han_labels: list[str], frequencies: FloatArray) -> None:
        self._model = model
        self.labels = [*han_labels, *LETTERS_AND_DIGITS, ""]
        self.han_count = len(han_labels)
        self.frequencies = frequencies

    def predict_log_probs(self, coverage: FloatArray) -> FloatArray:
        """Return the log probability of each of `labels` for a coverage image of any size."""
        return log_softmax(self._model.run(normalize_character(coverage)[None, None])[0])


def read_han_classes() -> tuple[list[str], FloatArray]:
    """Return the Han labels, and the log10 of each one's occurrences in 10^9 characters of text."""
    cells = CLASSES_PATH.read_text("utf-8").split()
    return cells[::2], np.array(cells[1::2], np.float32)


@cache
def load_han_classifier() -> HanClassifier:
    return HanClassifier(OnnxModel(MODEL_PATH), *read_han_classes())
