"""Interpolating between two glyphs.

Cross-fading signed distance fields alone erases any stroke that the two glyphs have in different
positions. So both are first stretched to one square and then warped towards each other, by
Thirion's demons from coarse to fine. The blend's outline is the level set that gives it the
interpolated area of ink.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.glyphs.codec import decode_shapes
from fontnet.glyphs.model import SIZE, Bitmap, Glyph, Metrics, compute_ink_boxes, find_ink_slices
from fontnet.glyphs.vectorize import Contour, format_svg_path, trace_field

type Field = NDArray[np.float32]

_MARGIN = 12
_FIELD_SIZE = SIZE + 2 * _MARGIN
_FIELD_BLUR_SIGMA = 0.9
_OUTSIDE_DISTANCE = -9
_PYRAMID_SIZES = (28, 56, 112)
_ITERATIONS_PER_LEVEL = 24
_BAND_PIXELS = 3
"""At each level, the distance from an outline beyond which the field is saturated."""
_STEP_DAMPING = 0.02
_TRACING_SHRINKAGE = np.float32(0.2)
"""Pixels by which tracing shrinks a shape."""
_PNG_SCALE = 4
_EXPORT_MARGIN = 10
_INVERSE_LINEAR = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


class Blend(NamedTuple):
    """An interpolated glyph."""

    field: Field
    """A SIZE × SIZE signed distance field, positive in ink."""
    contours: list[Contour]
    metrics: Metrics

    def png(self) -> bytes:
        """Return a PNG file, black on white, at four times the bitmap's size."""
        fine = cv2.resize(
            self.field, None, fx=_PNG_SCALE, fy=_PNG_SCALE, interpolation=cv2.INTER_CUBIC
        )
        grey = (255 * np.clip(0.5 - _PNG_SCALE * fine, 0, 1)).astype(np.uint8)
        padded = np.pad(grey, _PNG_SCALE * _EXPORT_MARGIN, constant_values=255)
        return cv2.imencode(".png", padded)[1].tobytes()

    def svg(self) -> bytes:
        """Return an SVG file."""
        start, size = -_EXPORT_MARGIN, SIZE + 2 * _EXPORT_MARGIN
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{start} {start} {size} {size}">'
            f'<path d="{self.to_svg_path()}"/></svg>\n'
        ).encode()

    def to_svg_path(self) -> str:
        """Return SVG path data in the bitmap's pixels."""
        return format_svg_path(self.contours)

    def __repr__(self) -> str:
        return f"<Blend of {len(self.contours)} contours>"

    def _repr_svg_(self) -> str:
        return self.svg().decode().replace("<svg ", '<svg width="110" fill="currentColor" ', 1)


class Morph:
    """The registration of two glyphs, from which any blend of them can be computed."""

    def __init__(self, first: Glyph, second: Glyph) -> None:
        self._metrics = np.array([first.metrics, second.metrics])
        self._fields = [*map(_compute_distance_field, decode_shapes([first.shape, second.shape]))]
        self._flow = _compute_midpoint_flow(*self._fields)

    def compute_blend(self, fraction: float) -> Blend:
        """Return the blend at `fraction`, from 0 for the first glyph to 1 for the second."""
        (first, second), fraction = self._fields, float(fraction)
        field = (1 - fraction) * _warp_field(first, -2 * fraction * self._flow)
        field += fraction * _warp_field(second, 2 * (1 - fraction) * self._flow)
        ink_fraction = (1 - fraction) * np.mean(first > 0) + fraction * np.mean(second > 0)
        field -= np.quantile(field, 1 - ink_fraction)
        metrics = Metrics(
            *((1 - fraction) * self._metrics[0] + fraction * self._metrics[1]).tolist()
        )
        fitted = _fit_to_metrics(field, metrics)
        return Blend(fitted, trace_field(fitted + _TRACING_SHRINKAGE), metrics)


def _fit_to_metrics(field: Field, metrics: Metrics) -> Field:
    """Stretch the ink of `field` over its box in a bitmap.

    Blending erodes the extremes, so fitting what remains keeps letters on their baseline.
    """
    (left, top), (width, height) = compute_ink_boxes(metrics)
    rows, columns = find_ink_slices(field >= 0)
    scale_x, scale_y = (columns.stop - columns.start) / width, (rows.stop - rows.start) / height
    bitmap_to_field = [
        [scale_x, 0, columns.start + (0.5 - left) * scale_x - 0.5],
        [0, scale_y, rows.start + (0.5 - top) * scale_y - 0.5],
    ]
    fitted = cv2.warpAffine(
        field,
        np.array(bitmap_to_field),
        (SIZE, SIZE),
        flags=_INVERSE_LINEAR,
        borderValue=[_OUTSIDE_DISTANCE],
    )
    return np.asarray(fitted, np.float32)


def _compute_distance_field(bitmap: Bitmap) -> Field:
    """Return the signed distances, positive inside, of the ink stretched to a square."""
    cropped = bitmap[find_ink_slices(bitmap)]
    ink = np.pad(cropped, 1).view(np.uint8)
    inside, outside = (
        cv2.distanceTransform(mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) for mask in (ink, 1 - ink)
    )
    field = cv2.GaussianBlur(np.where(ink, inside - 0.5, 0.5 - outside), (0, 0), _FIELD_BLUR_SIGMA)
    height, width = cropped.shape
    square_to_ink = [
        [width / SIZE, 0, 0.5 + (0.5 - _MARGIN) * width / SIZE],
        [0, height / SIZE, 0.5 + (0.5 - _MARGIN) * height / SIZE],
    ]
    square = cv2.warpAffine(
        field,
        np.array(square_to_ink),
        (_FIELD_SIZE, _FIELD_SIZE),
        flags=_INVERSE_LINEAR,
        borderMode=cv2.BORDER_REPLICATE,
    )
    centre_distances = np.abs(np.arange(_FIELD_SIZE) - (_FIELD_SIZE - 1) / 2)
    margin_depths = np.maximum(centre_distances - SIZE / 2 - 1, 0)
    return np.asarray(square - np.add.outer(margin_depths, margin_depths), np.float32)


def _warp_field(field: Field, flow: Field) -> Field:
    """Sample `field` at each pixel plus its displacement in `flow`, which is dx stacked on dy."""
    flags = cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP
    warped = cv2.remap(field, flow[0], flow[1], flags, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(warped, np.float32)


def _compute_midpoint_flow(first: Field, second: Field) -> Field:
    """Return each midpoint pixel's displacement to `second`, whose negative leads to `first`."""
    flow = np.zeros((2, _PYRAMID_SIZES[0], _PYRAMID_SIZES[0]), np.float32)
    for size in _PYRAMID_SIZES:
        flow = _resize_flow(flow, size)
        band = np.float32(_BAND_PIXELS * _FIELD_SIZE / size)
        source, target = (_resize_field(np.tanh(field / band), size) for field in (first, second))
        flow_sigma = 1.2 + size / 70
        for _ in range(_ITERATIONS_PER_LEVEL):
            backward, forward = _warp_field(source, -flow), _warp_field(target, flow)
            total, residual = (backward + forward) / 8, backward - forward
            dx, dy = cv2.Sobel(total, -1, 1, 0), cv2.Sobel(total, -1, 0, 1)
            step = residual / (dx * dx + dy * dy + residual * residual + _STEP_DAMPING)
            for plane, gradient in zip(flow, (dx, dy), strict=True):
                cv2.GaussianBlur(plane + step * gradient, (0, 0), flow_sigma, plane)
    return _resize_flow(flow, _FIELD_SIZE)


def _resize_flow(flow: Field, size: int) -> Field:
    return np.array([_resize_field(plane, size) * np.float32(size / len(plane)) for plane in flow])


def _resize_field(field: Field, size: int) -> Field:
    method = cv2.INTER_AREA if size < len(field) else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(field, (size, size), interpolation=method), np.float32)
