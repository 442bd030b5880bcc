"""Evenly spaced samples of glyphs' outlines, with the direction and stroke width at each.

Lengths are relative to a face's cap height, so that the samples of all glyphs and faces compare.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.core.jit import kernel
from fontnet.glyphs.codec import decode_shapes
from fontnet.glyphs.model import SIZE, Glyph, compute_ink_boxes

SAMPLES_PER_CAP_HEIGHT = 64
_MIN_STEP_PIXELS = 2.0
_MIN_CONTOUR_POINTS = 6
_SMOOTHING_RADIUS = 3
_X, _Y, _DIRECTION, _WIDTH = range(4)


class OutlineSamples(NamedTuple):
    """The samples of all contours of some glyphs, contour after contour."""

    contour_lengths: NDArray[np.intp]
    """The number of samples on each closed contour. The other fields have one value a sample."""
    glyph: NDArray[np.intp]
    """The index of the sample's glyph."""
    x: NDArray[np.float32]
    """From 0 to 1 across the glyph's ink, as is `y` from top to bottom."""
    y: NDArray[np.float32]
    direction: NDArray[np.float32]
    """The angle of the tangent in radians."""
    stroke_width: NDArray[np.float32]
    """The distance through the ink along the normal, in cap heights."""


def sample_outlines(glyphs: Sequence[Glyph], cap_height: float) -> OutlineSamples:
    """Sample `glyphs`, of a face whose capitals are `cap_height` ems high."""
    bitmaps = decode_shapes([glyph.shape for glyph in glyphs]).view(np.uint8)
    metrics = np.array([glyph.metrics for glyph in glyphs], np.float32)
    offsets, sizes = compute_ink_boxes(metrics)
    ink_ems = (metrics[:, 2:4] - metrics[:, :2]).max(axis=1)
    cap_pixels = SIZE * cap_height / np.maximum(ink_ems, cap_height / SAMPLES_PER_CAP_HEIGHT)
    steps = np.maximum(cap_pixels / SAMPLES_PER_CAP_HEIGHT, _MIN_STEP_PIXELS)
    contours = [
        (index, contour[:, 0])
        for index, bitmap in enumerate(bitmaps)
        for contour in cv2.findContours(bitmap, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
        if len(contour) >= _MIN_CONTOUR_POINTS
    ]
    owners = np.array([index for index, _ in contours], np.intp)
    points = np.concatenate([np.empty((0, 2), np.int32), *(points for _, points in contours)])
    point_starts = np.cumsum([0, *(len(points) for _, points in contours)])
    # A step is longer than a diagonal of a pixel, so there are fewer samples than points.
    table, counts = np.empty((len(points), 4), np.float32), np.empty(len(owners), np.intp)
    smoothed = np.empty((len(points), 3))
    _fill_samples(points, point_starts, owners, steps, bitmaps, smoothed, table, counts)
    glyph = np.repeat(owners, counts)
    x, y, direction, width = np.ascontiguousarray(table[: len(glyph)].T)
    (left, top), (ink_width, ink_height) = offsets.T, sizes.T
    return OutlineSamples(
        counts,
        glyph,
        ((x - left[glyph]) / ink_width[glyph]).clip(0, 1),
        ((y - top[glyph]) / ink_height[glyph]).clip(0, 1),
        direction,
        width / cap_pixels[glyph],
    )


@kernel
def _fill_samples(
    points: NDArray[np.int32],
    point_starts: NDArray[np.intp],
    owners: NDArray[np.intp],
    steps: NDArray[np.float32],
    bitmaps: NDArray[np.uint8],
    smoothed: NDArray[np.float64],
    table: NDArray[np.float32],
    counts: NDArray[np.intp],
) -> None:
    """Fill a row of `table` for each sample, in pixels, and `counts` for each contour."""
    row = 0
    for contour in range(len(owners)):
        start, glyph = point_starts[contour], owners[contour]
        size = point_starts[contour + 1] - start
        # A triangular filter removes the staircase. The third column is the length of each side.
        for point in range(size):
            x = y = 0.0
            for offset in range(-_SMOOTHING_RADIUS, _SMOOTHING_RADIUS + 1):
                source = point + offset
                source += start + (size if source < 0 else -size if source >= size else 0)
                weight = (_SMOOTHING_RADIUS + 1 - abs(offset)) / (_SMOOTHING_RADIUS + 1) ** 2
                x, y = x + weight * points[source, 0], y + weight * points[source, 1]
            smoothed[point, 0], smoothed[point, 1] = x + 0.5, y + 0.5
        perimeter = 0.0
        for point in range(size):
            following = point + 1 if point + 1 < size else 0
            dx = smoothed[following, 0] - smoothed[point, 0]
            dy = smoothed[following, 1] - smoothed[point, 1]
            smoothed[point, 2] = math.sqrt(dx * dx + dy * dy) + 1e-9
            perimeter += smoothed[point, 2]
        counts[contour] = count = max(3, int(perimeter / steps[glyph] + 0.5))
        point, along = 0, 0.0
        for sample in range(row, row + count):
            while along > smoothed[point, 2] and point + 1 < size:
                along -= smoothed[point, 2]
                point += 1
            following, fraction = (point + 1) % size, along / smoothed[point, 2]
            for axis in range(2):
                change = smoothed[following, axis] - smoothed[point, axis]
                table[sample, axis] = smoothed[point, axis] + fraction * change
            along += perimeter / count
        for sample in range(count):
            before, after = row + (sample + count - 1) % count, row + (sample + 1) % count
            dx, dy = table[after, _X] - table[before, _X], table[after, _Y] - table[before, _Y]
            length = math.sqrt(dx * dx + dy * dy) + 1e-9
            table[row + sample, _DIRECTION] = math.atan2(dy, dx)
            # OpenCV traces with the ink on the left.
            normal_x, normal_y = dy / length, -dx / length
            x, y, width = table[row + sample, _X], table[row + sample, _Y], 1
            while width < SIZE:
                column, line = int(x + width * normal_x), int(y + width * normal_y)
                if not (0 <= column < SIZE and 0 <= line < SIZE and bitmaps[glyph, line, column]):
                    break
                width += 1
            table[row + sample, _WIDTH] = width
        row += count
