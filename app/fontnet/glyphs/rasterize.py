"""Antialiased rendering of shape codes under affine transforms.

A rectilinear polygon is a signed sum of quadrants, one at each corner. So each corner adds bilinear
weights to four pixels, and the integral image of those is the exact area of ink in every pixel.
Under a shear or a rotation, each short piece of a side keeps its direction and moves with its
midpoint, which preserves the area.
"""

from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.glyphs.polygons import PackedShapes, Polygons, decode_polygons, subdivide_sides

_BATCH_SIZE = 250_000
"""Code bytes plus half the pixels. A batch's arrays fit the CPU cache."""
_MAX_SHEAR_OFFSET = 0.1
"""How far a shear may move the ends of a side's piece apart, in pixels."""
_MIN_PIECE_LENGTH, _MAX_PIECE_LENGTH = 2, 40
_SUBPIXEL_COUNT = 256
"""Coordinates are rounded to this grid, on which sums of float32 weights are exact."""
_MAX_COEFFICIENT = 1e6


def rasterize_shapes(
    shapes: PackedShapes,
    transforms: NDArray[np.float64],
    image_shape: tuple[int, ...],
    blur_sigma: float,
) -> NDArray[np.float32]:
    """Render a batch of images, each with the same number of glyphs.

    Parameters
    ----------
    shapes
        The glyphs of the first image, then those of the second, and so on.
    transforms : (images, glyphs, 2, 3) array
        The affine transform from each glyph's bitmap to its image, on (x, y) in pixels.
    image_shape
        (height, width) in pixels.
    blur_sigma
        The standard deviation of a Gaussian blur in pixels, or 0 for none. The images must have
        empty top and bottom margins as wide as the blur, since they are blurred as one.

    Returns
    -------
    (images, height, width) array of ink coverage from 0 to 1.
    """
    (image_count, glyph_count), (height, width) = transforms.shape[:2], image_shape
    transforms = np.nan_to_num(transforms).clip(-_MAX_COEFFICIENT, _MAX_COEFFICIENT)
    images = np.empty((image_count, height, width), np.float32)
    sizes = shapes.starts[:-1:glyph_count] + np.arange(image_count) * (height * width // 2)
    batch_starts = np.flatnonzero(np.diff(sizes // _BATCH_SIZE, prepend=-1)).tolist()
    for start, stop in pairwise([*batch_starts, image_count]):
        polygons = decode_polygons(shapes.slice_shapes(start * glyph_count, stop * glyph_count))
        weights = _accumulate_corners(polygons, transforms[start:stop], height, width)
        areas = cv2.integral(weights, sdepth=cv2.CV_32F)[1:, 1:]
        np.clip(
            areas.reshape(stop - start, -1, width + 2)[:, :height, :width], 0, 1, images[start:stop]
        )
        if blur_sigma:
            stacked = images[start:stop].reshape(-1, width)
            kernel_size = (2 * int(2.5 * blur_sigma + 0.7) + 1,) * 2
            cv2.GaussianBlur(
                stacked, kernel_size, blur_sigma, stacked, borderType=cv2.BORDER_CONSTANT
            )
    return images


def _accumulate_corners(
    polygons: Polygons, transforms: NDArray[np.float64], height: int, width: int
) -> NDArray[np.float32]:
    """Return the corners' weights in stacked images, each with two more rows and columns."""
    stride, image_count = width + 2, len(transforms)
    weights = np.zeros(image_count * (height + 2) * stride, np.float32)
    if len(polygons.x):
        polygons, x, y = _transform_sides(polygons, transforms.reshape(-1, 2, 3))
        (columns, right_weights), (rows, lower_weights) = (
            _split_coordinates(x, width),
            _split_coordinates(y, height),
        )
        vertex_counts = np.diff(polygons.shape_starts[:: transforms.shape[1]])
        columns += np.repeat(
            np.arange(image_count, dtype=np.float32) * (height + 2) * stride, vertex_counts
        )
        rows *= stride
        left_weights = 1 - right_weights
        firsts, lasts = polygons.outline_starts[:-1], polygons.outline_starts[1:] - 1
        left_weights[firsts] = right_weights[firsts] = 0
        # A vertical side runs from its own horizontal side to the next of its outline.
        next_rows, next_lower_weights = np.roll(rows, -1), np.roll(lower_weights, -1)
        next_rows[lasts], next_lower_weights[lasts] = rows[firsts + 1], lower_weights[firsts + 1]
        for operation, corner_rows, corner_weights in (
            (np.subtract, rows, lower_weights),
            (np.add, next_rows, next_lower_weights),
        ):
            indices = (corner_rows + columns).astype(np.intp)
            for offset, column_weights in enumerate((left_weights, right_weights)):
                lower = column_weights * corner_weights
                operation.at(weights[offset + stride :], indices, lower)
                operation.at(weights[offset:], indices, column_weights - lower)
    return weights.reshape(-1, stride)


def _transform_sides(
    polygons: Polygons, matrices: NDArray[np.float64]
) -> tuple[Polygons, NDArray[np.float32], NDArray[np.float32]]:
    """Return the polygons, subdivided if necessary, and for each vertex the transformed x of the
    vertical side and y of the horizontal side that lead to it. `matrices` has one for each shape.
    """
    shear = float(np.quantile(abs(matrices[:, (0, 1), (1, 0)]).max(axis=1), 0.9, method="higher"))
    if shear:
        piece_length = np.clip(_MAX_SHEAR_OFFSET / shear, _MIN_PIECE_LENGTH, _MAX_PIECE_LENGTH)
        polygons = subdivide_sides(polygons, int(piece_length))
    vertex_counts, coefficients = np.diff(polygons.shape_starts), matrices.astype(np.float32)

    def repeat_coefficient(row: int, column: int) -> NDArray[np.float32]:
        return np.repeat(coefficients[:, row, column], vertex_counts)

    x, y = polygons.x.astype(np.float32), polygons.y.astype(np.float32)
    previous_y = np.roll(y, 1)
    side_x = repeat_coefficient(0, 0) * x + repeat_coefficient(0, 2)
    side_y = repeat_coefficient(1, 1) * previous_y + repeat_coefficient(1, 2)
    if coefficients[:, (0, 1), (1, 0)].any():
        side_x += repeat_coefficient(0, 1) * (y + previous_y) / 2
        side_y += repeat_coefficient(1, 0) * (x + np.roll(x, 1)) / 2
    return polygons, side_x, side_y


def _split_coordinates(
    values: NDArray[np.float32], limit: int
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Clip `values` to the range from 0 to `limit`. Return their integer and fractional parts."""
    values = np.rint(values.clip(0, limit, out=values) * _SUBPIXEL_COUNT)
    values *= 1 / _SUBPIXEL_COUNT
    integers = np.floor(values)
    values -= integers
    return integers, values
