"""The built-in network that reads a line of Latin text, and locates its characters and its ink.

`ocr_format` defines its input and output. scripts/training/train_ocr.py trains it.
"""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.core.paths import get_package_path
from fontnet.imaging.resample import resize_image
from fontnet.models.ocr_format import (
    BOX_CHANNELS,
    BOX_UNIT,
    CLASS_COUNT,
    COLUMN_WIDTH,
    LINE_HEIGHT,
    LINE_PADDING,
    MASK_CHANNELS,
    standardize_line,
)
from fontnet.models.runtime import FloatArray, OnnxModel, log_softmax

_MIN_COLUMN_COUNT, _MAX_COLUMN_COUNT = 3, 1000


class LineAnalysis(NamedTuple):
    """The network's predictions, in the pixels of the image that it was given."""

    probabilities: FloatArray
    """(column_count, CLASS_COUNT)."""
    boxes: FloatArray
    """(column_count, 4): left, top, right and bottom of the character that a column is in."""
    centres: FloatArray
    """(column_count,) x coordinates."""
    column_width: float
    mask: FloatArray
    """Height × width probabilities that a pixel is in one of the line's characters."""

    def crop_columns(self, left: int, right: int) -> LineAnalysis:
        """Return the analysis of the image's columns from `left` to `right`."""
        columns = (left <= self.centres) & (self.centres < right)
        return self._replace(
            probabilities=self.probabilities[columns],
            boxes=self.boxes[columns] - np.array([left, 0, left, 0], np.float32),
            centres=self.centres[columns] - np.float32(left),
            mask=self.mask[:, left:right],
        )


def analyze_line(image: NDArray[np.uint8], stretch: float, is_inverted: bool) -> LineAnalysis:
    """Run the network on an RGB `image` of one line, its aspect ratio multiplied by `stretch`.

    `is_inverted` reverses the polarity that `standardize_line` guesses.
    """
    height, width = image.shape[:2]
    column_count = round(stretch * width * LINE_HEIGHT / height / COLUMN_WIDTH)
    column_count = min(max(column_count, _MIN_COLUMN_COUNT), _MAX_COLUMN_COUNT)
    line = standardize_line(resize_image(image, column_count * COLUMN_WIDTH, LINE_HEIGHT))
    line[0] *= -1 if is_inverted else 1
    padded = np.pad(line, ((0, 0), (0, 0), (LINE_PADDING, LINE_PADDING)))
    padding_columns = LINE_PADDING // COLUMN_WIDTH
    outputs = _load_model().run(padded[None])[0, :, 0, padding_columns:-padding_columns].T

    x = (np.arange(column_count, dtype=np.float32) + 0.5) * COLUMN_WIDTH
    centres = np.column_stack([x, np.full_like(x, LINE_HEIGHT / 2)])
    scale = np.array([width / line.shape[2], height / LINE_HEIGHT], np.float32)
    boxes = (outputs[:, BOX_CHANNELS] * BOX_UNIT + np.tile(centres, 2)) * np.tile(scale, 2)
    logits = outputs[:, MASK_CHANNELS].reshape(column_count, 2, COLUMN_WIDTH, LINE_HEIGHT // 2)
    mask = 0.5 + 0.5 * np.tanh(logits.transpose(3, 1, 0, 2).reshape(LINE_HEIGHT, -1) / 2)
    return LineAnalysis(
        np.exp(log_softmax(outputs[:, :CLASS_COUNT])),
        boxes,
        x * scale[0],
        width / column_count,
        np.asarray(cv2.resize(mask, (width, height)), np.float32),
    )


@cache
def _load_model() -> OnnxModel:
    return OnnxModel(get_package_path("data/line_recognizer.onnx"))
