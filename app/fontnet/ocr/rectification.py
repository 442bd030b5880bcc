"""Resampling a rotated, curved or foreshortened line of text to a horizontal strip."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.imaging.resample import resize_image
from fontnet.models.runtime import FloatArray
from fontnet.ocr.protocols import RgbImage, TextRegion, join_edges

MARGIN = 0.14
"""Added on each side of a region, as a fraction of its height."""
_MIN_TEXT_HEIGHT, _MAX_TEXT_HEIGHT = 40, 60
"""Of a region in the rectified image, in pixels."""
_MAX_WIDTH = 6000
_MIN_SIDE = 8
_MAX_UNFILTERED_SCALE = 0.8
"""Below this scale, the source is reduced by area averaging before it is interpolated."""
_MIN_GAP_CONTRAST = 0.25
"""A row between stacked letters varies less than this fraction of a typical row of letters."""
_MIN_STACKED_HEIGHT = 0.45
"""Of a stacked letter, as a fraction of the column's width."""


class LineMesh(NamedTuple):
    """The map from a rectified line to the image. Each column is a straight segment there."""

    top: FloatArray
    bottom: FloatArray
    """(width + 1, 2): the image coordinates of the two ends of each column's left edge."""
    height: int
    is_stacked: bool = False
    """Whether the letters are one below another in the image, so that the map has jumps."""

    @property
    def width(self) -> int:
        return len(self.top) - 1

    @property
    def scale(self) -> float:
        """Pixels of the line for each pixel of the image."""
        return self.height / float(np.hypot(*(self.bottom - self.top).T).mean())

    def map_to_image(self, points: NDArray[Any]) -> FloatArray:
        """Map (..., 2) x, y coordinates in the line to the image. It extrapolates linearly."""
        x, y = points[..., :1], points[..., 1:] / self.height
        columns = np.clip(x[..., 0], 0, self.width - 1).astype(np.intp)
        fractions = x - columns[..., None]
        top, bottom = (
            edge[columns] + fractions * (edge[columns + 1] - edge[columns])
            for edge in (self.top, self.bottom)
        )
        return np.asarray(top + y * (bottom - top), np.float32)

    def transfer_positions(self, x: FloatArray, other: LineMesh) -> FloatArray:
        """Return the x coordinates in this line that are nearest to `x` in `other`."""
        points = other.map_to_image(np.column_stack([x, np.full_like(x, other.height / 2)]))
        distances = np.square(points[:, None] - (self.top + self.bottom) / 2).sum(axis=2)
        return np.asarray(distances.argmin(axis=1), np.float32)


class RectifiedLine(NamedTuple):
    image: RgbImage
    mesh: LineMesh


def rectify_region(pixels: RgbImage, region: TextRegion, margin: float = MARGIN) -> RectifiedLine:
    """Return the strip of `pixels` in `region` and within `margin` times its height of it."""
    text_height = np.clip(region.height, _MIN_TEXT_HEIGHT, _MAX_TEXT_HEIGHT)
    mesh = _make_mesh(region, text_height, margin)
    return RectifiedLine(_resample_line(pixels, mesh), mesh)


def rectify_stacked_letters(pixels: RgbImage, region: TextRegion) -> RectifiedLine | None:
    """Cut a vertical `region` of upright letters at its gaps, and set them side by side.

    Returns None if no part of the region is high enough to be a letter.
    """
    downwards = region if region.top[0, 1] < region.top[-1, 1] else region.reverse_direction()
    strip, strip_mesh = rectify_region(pixels, downwards)
    inner = strip[round(len(strip) * MARGIN / 2) : round(len(strip) * (1 - MARGIN / 2))]
    variation = np.ptp(inner, axis=0).max(axis=1).astype(float)
    low, high = np.percentile(variation, [3, 80])
    has_ink = variation > low + _MIN_GAP_CONTRAST * (high - low)
    spans = np.flatnonzero(np.diff(has_ink, prepend=False, append=False)).reshape(-1, 2)
    spans = spans[np.diff(spans)[:, 0] > _MIN_STACKED_HEIGHT * len(strip) / (1 + 2 * MARGIN)]
    if not len(spans):
        return None
    half_height = (0.5 + MARGIN) * np.median(np.diff(spans))
    width = min(round(len(strip) * _MAX_TEXT_HEIGHT / 2 / half_height), _MAX_WIDTH // len(spans))
    y = np.linspace(len(strip), 0, max(width, _MIN_SIDE))
    top, bottom = (
        strip_mesh.map_to_image(np.dstack(np.meshgrid(x, y, indexing="ij"))).reshape(-1, 2)
        for x in (spans.mean(axis=1) - half_height, spans.mean(axis=1) + half_height)
    )
    mesh = LineMesh(top, bottom, _MAX_TEXT_HEIGHT, is_stacked=True)
    return RectifiedLine(_resample_line(pixels, mesh), mesh)


def map_band_to_image(
    mesh: LineMesh, x: NDArray[Any], top: NDArray[Any] | float, bottom: NDArray[Any] | float
) -> TextRegion:
    """Return the region of the image between heights `top` and `bottom` at `x` in a line."""
    top_edge, bottom_edge = (
        mesh.map_to_image(np.column_stack(np.broadcast_arrays(x, y))) for y in (top, bottom)
    )
    return join_edges(top_edge, bottom_edge)


def estimate_border_colour(image: RgbImage) -> list[float]:
    border = np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])
    return [*np.median(border, axis=0).tolist()]


def _make_mesh(region: TextRegion, text_height: float, margin: float) -> LineMesh:
    top, bottom = region.top.astype(float), region.bottom.astype(float)
    heights = np.hypot(*(bottom - top).T).clip(1)
    lengths = np.hypot(*np.diff(top + bottom, axis=0).T).clip(1) / 2
    # Where a line in perspective is half as high, its letters are also half as wide.
    knots = np.linspace(0, len(top) - 1, 16 * (len(top) - 1) + 1)
    knot_heights = np.interp(knots, range(len(top)), heights)
    steps = lengths.repeat(16) / 8 / (knot_heights[1:] + knot_heights[:-1])
    distances = np.append(0, steps.cumsum())
    extent = distances[-1] + 2 * margin
    text_height = min(text_height, _MAX_WIDTH / extent)
    width = max(_MIN_SIDE, round(extent * text_height))
    targets = np.linspace(-margin, distances[-1] + margin, width + 1)
    indices = np.interp(targets, distances, knots)
    indices += (targets - targets.clip(0, distances[-1])) / steps[np.where(targets > 0, -1, 0)] / 16
    points = np.column_stack([indices, np.full_like(indices, -margin)])
    band = LineMesh(region.top, region.bottom, 1)
    return LineMesh(
        band.map_to_image(points),
        band.map_to_image(points + np.array([0, 1 + 2 * margin])),
        max(_MIN_SIDE, round(text_height * (1 + 2 * margin))),
    )


def _resample_line(pixels: RgbImage, mesh: LineMesh) -> RgbImage:
    corners, size = np.concatenate([mesh.top, mesh.bottom]), np.array(pixels.shape[1::-1])
    start = (corners.min(axis=0) - 2).clip(0, size - 1).astype(int)
    end = (corners.max(axis=0) + 3).clip(start + 1, size).astype(int)
    source = pixels[start[1] : end[1], start[0] : end[0]]
    if (scale := mesh.scale) < _MAX_UNFILTERED_SCALE:
        source = resize_image(source, *(end - start) * scale)
    reduction = np.divide(source.shape[1::-1], end - start)
    step_fraction = 0 if mesh.is_stacked else 0.5  # Between stacked letters, the mesh jumps.
    # OpenCV's coordinates are those of pixel centres, and the mesh's are those of pixel corners.
    top, bottom = (
        ((edge[:-1] + step_fraction * np.diff(edge, axis=0) - start) * reduction - 0.5)
        for edge in (mesh.top, mesh.bottom)
    )
    fractions = (np.arange(mesh.height, dtype=np.float32) + 0.5) / mesh.height
    coordinates = (top + fractions[:, None, None] * (bottom - top)).astype(np.float32)
    line = cv2.remap(
        source, coordinates, None, cv2.INTER_CUBIC, borderValue=estimate_border_colour(source)
    )
    return np.asarray(line, np.uint8)
