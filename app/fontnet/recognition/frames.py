"""Finding the interior of a box around a character, such as a form field or an image's border."""

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.imaging.binarize import Coverage, get_border_pixels
from fontnet.models.runtime import FloatArray

_MIN_RECTANGULARITY = 0.93
"""The interior's area, as a fraction of its smallest enclosing rectangle's."""
_MIN_INTERIOR_FRACTION = 0.6
"""The interior's area, as a fraction of the bounding box of all the ink."""
_MIN_CONTENT_FRACTION = 0.25
"""The longer side of the ink in the interior, as a fraction of the interior's shorter side."""
_MIN_INTERIOR_SIZE = 16
_EDGE_WIDTH = 2
"""The pixels of the interior that may hold the frame's antialiased edge."""


def crop_to_frame_interior(darkness: FloatArray, coverage: Coverage) -> FloatArray | None:
    """Return the part of `darkness` inside a rectangular frame that encloses separate ink.

    `coverage` is the ink of `darkness`. The result is None if there is no such frame.
    """
    ink = coverage >= 0.5
    # A dark frame along the image's border is taken for the background, and its interior for ink.
    is_enclosed = ink.mean() > _MIN_INTERIOR_FRACTION and get_border_pixels(coverage).max() < 0.5
    if is_enclosed and darkness[ink].mean() < darkness[0].mean():
        ink = ~ink
    return _crop_to_interior(darkness, ink.view(np.uint8))


def _crop_to_interior(darkness: FloatArray, ink: NDArray[np.uint8]) -> FloatArray | None:
    contours, hierarchy = cv2.findContours(ink, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    holes = [contour for index, contour in enumerate(contours) if hierarchy[0, index, 3] >= 0]
    if not holes:
        return None
    hole = max(holes, key=cv2.contourArea)
    area, sides = cv2.contourArea(hole), cv2.minAreaRect(hole)[1]
    min_area = max(
        _MIN_RECTANGULARITY * sides[0] * sides[1],
        _MIN_INTERIOR_FRACTION * np.prod(cv2.boundingRect(ink)[2:]),
    )
    if area < min_area or min(sides) < _MIN_INTERIOR_SIZE:
        return None
    mask = np.zeros_like(ink)
    cv2.drawContours(mask, [hole], 0, 1, cv2.FILLED)
    cv2.drawContours(mask, [hole], 0, 0, 2 * _EDGE_WIDTH + 1)
    if max(cv2.boundingRect(ink & mask)[2:]) < _MIN_CONTENT_FRACTION * min(sides):
        return None
    background = np.median(darkness[mask > ink])
    left, top, width, height = cv2.boundingRect(mask)
    return np.where(mask, darkness, background)[top : top + height, left : left + width]
