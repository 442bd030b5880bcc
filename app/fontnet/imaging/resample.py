"""Resizing with the interpolation that suits the direction."""

import cv2
import numpy as np
from numpy.typing import NDArray


def resize_image[Sample: np.generic](
    image: NDArray[Sample], width: float, height: float
) -> NDArray[Sample]:
    """Resize to `width` × `height` pixels, each rounded and at least 1.

    Reduction averages areas, so that thin lines do not alias. Enlargement is bilinear.
    """
    size = max(1, round(width)), max(1, round(height))
    is_reduction = size[0] * size[1] < image.shape[0] * image.shape[1]
    interpolation = cv2.INTER_AREA if is_reduction else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(image, size, interpolation=interpolation), image.dtype)  # type: ignore[arg-type]
