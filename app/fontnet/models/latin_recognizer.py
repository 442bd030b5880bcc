"""The convolutional network that classifies one Latin letter or digit.

It takes a grey image whose letter is brighter than the background.
scripts/training/train_latin_recognizer.py trains it.
"""

from collections.abc import Sequence
from enum import IntEnum
from functools import cache, cached_property

import cv2
import numpy as np

from fontnet.core.paths import get_package_path
from fontnet.glyphs.model import LETTERS_AND_DIGITS
from fontnet.imaging.resample import resize_image
from fontnet.models.runtime import FloatArray, OnnxModel, log_softmax

INPUT_HEIGHT = 32
LETTER_COUNT = len(LETTERS_AND_DIGITS)
OTHER_CASE_INDEX = np.array([*map(LETTERS_AND_DIGITS.index, LETTERS_AND_DIGITS.swapcase())])
"""For each of LETTERS_AND_DIGITS, the index of its other case. A digit maps to itself."""


class NonLetter(IntEnum):
    """The letter model's classes after LETTERS_AND_DIGITS."""

    INVERTED = LETTER_COUNT
    """A letter that is darker than its background."""
    HAN = LETTER_COUNT + 1
    BACKGROUND = LETTER_COUNT + 2


LETTER_CLASS_COUNT = LETTER_COUNT + len(NonLetter)


def make_letter_input(grey: FloatArray) -> FloatArray:
    """Return `grey` standardized and centred in a square of side INPUT_HEIGHT.

    The aspect ratio is reduced to its square root. Negating `grey` negates the result.
    """
    height, width = (INPUT_HEIGHT * (side / max(grey.shape)) ** 0.5 for side in grey.shape)
    content = _standardize_levels(resize_image(grey, width, height))
    square = np.zeros((INPUT_HEIGHT, INPUT_HEIGHT), np.float32)
    top, left = ((INPUT_HEIGHT - side) // 2 for side in content.shape)
    square[top : top + content.shape[0], left : left + content.shape[1]] = content
    return square


def _standardize_levels(grey: FloatArray) -> FloatArray:
    mean, deviation = cv2.meanStdDev(grey)
    return (grey - np.float32(mean[0, 0])) / np.float32(deviation[0, 0] + 1e-4)


class LatinRecognizer:
    """The model is loaded on first use."""

    def classify_letters(self, inputs: Sequence[FloatArray]) -> FloatArray:
        """Return log probabilities of shape (len(inputs), LETTER_CLASS_COUNT).

        Each of `inputs` is a result of `make_letter_input`.
        """
        logits = self._letter_model.run(np.array(inputs)[:, None])
        return log_softmax(logits.reshape(len(inputs), LETTER_CLASS_COUNT))

    @cached_property
    def _letter_model(self) -> OnnxModel:
        return OnnxModel(get_package_path("data/latin_letter.onnx"))


@cache
def load_latin_recognizer() -> LatinRecognizer:
    return LatinRecognizer()
