"""Character boxes as training targets of a network that predicts one box for each column."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.models.ocr_format import BOX_UNIT, COLUMN_WIDTH, LINE_HEIGHT


def transform_boxes(boxes: NDArray[Any], homography: NDArray[Any]) -> NDArray[np.float64]:
    """Map (count, 4) left, top, right and bottom `boxes` by the midpoints of their sides."""
    left, top, right, bottom = boxes.T
    x, y = (left + right) / 2, (top + bottom) / 2
    midpoints = np.stack([left, y, x, top, right, y, x, bottom], axis=1).reshape(-1, 1, 2)
    mapped = cv2.perspectiveTransform(midpoints, homography).reshape(-1, 8)
    return np.asarray(mapped[:, [0, 3, 4, 7]], np.float64)


def assign_columns(
    boxes: NDArray[Any], line_width: int
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Return for each column the index of the box that it is in, or -1, and its box target."""
    x = np.arange(COLUMN_WIDTH / 2, line_width, COLUMN_WIDTH)[:, None]
    box_widths = (boxes[:, 2] - boxes[:, 0]).clip(0)
    offsets = abs(x - (boxes[:, 0] + boxes[:, 2]) / 2) / (box_widths + COLUMN_WIDTH)
    nearest = offsets.argmin(axis=1)
    centres = x * [1, 0, 1, 0] + [0, LINE_HEIGHT / 2] * 2
    return np.where(offsets.min(axis=1) <= 0.5, nearest, -1), (boxes[nearest] - centres) / BOX_UNIT
