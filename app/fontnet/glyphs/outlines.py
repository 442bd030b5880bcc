"""Glyph outlines as SVG path data, and their tracing from stored glyphs."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy import cv2

from fontnet.glyphs.model import Glyph, compute_bitmap_to_em
lazy from fontnet.glyphs.codec import iterate_outlines

UNITS_PER_EM = 1000
_MIN_CORNER_SIDE = 3
"""Two sides of this many pixels meet at a corner. Shorter ones are steps of a slope."""
_TOLERANCE_PIXELS = 0.4
MAX_PIXEL_SIZE = 5
"""A bitmap may be an enlargement of a coarser one, whose pixels are up to this many across."""


class Outline(NamedTuple):
    """In units of 1/1000 em from the glyph's origin, y downwards."""

    path: str
    """SVG path data, to be filled by the non-zero rule."""
    box: tuple[float, float, float, float]
    """Left, top, right and bottom."""


def trace_outline(glyph: Glyph) -> Outline:
    """Return a polygon that follows the glyph's bitmap with its pixel steps smoothed out."""
    transform = compute_bitmap_to_em(glyph.metrics) * [[UNITS_PER_EM], [-UNITS_PER_EM]]
    outlines, subpaths = list(iterate_outlines(glyph.shape)), []
    pixel_size = min(math.gcd(*(np.gcd.reduce(sides) for *_, sides in outlines)), MAX_PIXEL_SIZE)
    for x, y, sides in outlines:
        points = _smooth_steps(x, y, sides, _MIN_CORNER_SIDE * pixel_size)
        polygon = cv2.approxPolyDP(points[:, None], _TOLERANCE_PIXELS * pixel_size, True)
        coordinates = cv2.transform(polygon, transform).round().astype(int).ravel().tolist()
        subpaths.append(f"M{' '.join(map(str, coordinates))}Z")
    left, bottom, right, top, _ = (ems * UNITS_PER_EM for ems in glyph.metrics)
    return Outline("".join(subpaths), (left, -top, right, -bottom))


def _smooth_steps(x: int, y: int, sides: NDArray[np.intp], corner_side: int) -> NDArray[np.float32]:
    """Return the middle of each side, and the vertices between sides of `corner_side` or more."""
    cyclic = np.concatenate([sides[-2:], sides, sides[:1]])
    is_long = np.abs(cyclic) >= corner_side
    # The end of a hairline is one short side between two long ones in opposite directions.
    is_straight = is_long[1:-1] | (is_long[:-2] & is_long[2:] & (cyclic[:-2] * cyclic[2:] < 0))
    steps = np.zeros((len(sides), 2), np.float32)
    steps[::2, 0], steps[1::2, 1] = sides[::2], sides[1::2]
    half_steps = (steps / 2).repeat(2, axis=0)
    points = half_steps.cumsum(axis=0) - half_steps + np.array([x, y], np.float32)
    is_kept = np.ones(len(points), np.bool_)
    is_kept[::2] = is_straight[:-1] & is_straight[1:]
    return np.asarray(points[is_kept], np.float32)
