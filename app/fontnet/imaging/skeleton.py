"""Thinning a binary image to lines one pixel wide (Guo and Hall, 1989)."""

from itertools import cycle

import cv2
import numpy as np
from numpy.typing import NDArray

NEIGHBOR_OFFSETS = ((-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1))
"""A pixel's 8 neighbours as (dy, dx), clockwise from the one above."""

_NEIGHBOR_BITS = np.array([[128, 1, 2], [64, 0, 4], [32, 16, 8]], np.float32)
"""Bit `i` stands for the neighbour at `NEIGHBOR_OFFSETS[i]`."""


def _build_retention_tables() -> NDArray[np.uint8]:
    """Return 2 sub-iterations × 256 neighbourhood codes: 1 if the pixel stays, 0 if it goes."""
    n, ne, e, se, s, sw, w, nw = (np.arange(256) >> bit & 1 for bit in range(8))
    component_count = (~n & (ne | e)) + (~e & (se | s)) + (~s & (sw | w)) + (~w & (nw | n))
    side_count = np.minimum(
        (nw | n) + (ne | e) + (se | s) + (sw | w), (n | ne) + (e | se) + (s | sw) + (w | nw)
    )
    is_simple = (component_count == 1) & (side_count >= 2) & (side_count <= 3)
    is_boundary = np.array([(s | sw | ~nw) & w == 0, (n | ne | ~se) & e == 0])
    return np.asarray(~(is_simple & is_boundary), np.uint8)


_RETENTION_TABLES = _build_retention_tables()


def encode_neighborhoods(mask: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Return a code for each pixel of a 0/1 `mask`: bit `i` is its `NEIGHBOR_OFFSETS[i]` pixel."""
    codes = cv2.filter2D(mask, -1, _NEIGHBOR_BITS, borderType=cv2.BORDER_CONSTANT)
    return np.asarray(codes, np.uint8)


def skeletonize(ink: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return the centre lines of a height × width mask, with its components and holes preserved."""
    skeleton = ink.astype(np.uint8)
    pixel_counts = [-1, np.count_nonzero(skeleton)]
    for table in cycle(_RETENTION_TABLES):
        skeleton &= cv2.LUT(encode_neighborhoods(skeleton), table).view(np.uint8)
        pixel_counts.append(np.count_nonzero(skeleton))
        if pixel_counts[-1] == pixel_counts[-3]:  # Neither sub-iteration removes a pixel.
            break
    return skeleton.view(np.bool_)


def estimate_stroke_width(ink: NDArray[np.bool_]) -> float:
    """Return twice the area of a non-empty mask over its perimeter, in pixels."""
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    interior = cv2.erode(ink.view(np.uint8), cross, borderValue=0)
    return float(2 * np.count_nonzero(ink) / np.count_nonzero(ink > interior))
