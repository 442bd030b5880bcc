"""Finding lines of text with a network that predicts their kernels, on an image pyramid.

A kernel is a line's band, shrunk so that neighbouring lines do not touch (Liao et al., "Real-time
Scene Text Detection with Differentiable Binarization", 2020). Each connected component of the
predicted map gets a centre line and a thickness, and is expanded to the band again.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.polynomial import Polynomial
from numpy.typing import NDArray

from fontnet.core.cancellation import raise_if_cancelled
from fontnet.imaging.components import find_components
from fontnet.imaging.resample import resize_image
from fontnet.models.ocr_format import PAGE_ALIGNMENT
from fontnet.models.runtime import FloatArray
from fontnet.ocr.protocols import RgbImage, TextRegion, join_edges
from fontnet.ocr.rectification import estimate_border_colour

MAX_REGION_COUNT = 500
_KERNEL_THRESHOLD, _MIN_KERNEL_SCORE = 0.35, 0.6
_MAX_KERNEL_SPREAD, _THRESHOLD_STEP, _MAX_KERNEL_THRESHOLD = 1.5, 0.17, 0.8
_MIN_KERNEL_AREA = 4
_MIN_ELONGATION = 2.2
"""A kernel with a lower aspect ratio has no reliable direction, and is taken to be horizontal."""
_MIN_CURVED_ELONGATION = 6
_MIN_SAG = 0.4
"""In kernel thicknesses: a centre line that deviates less from a straight line is straight."""
_MAX_LEVEL_DRIFT = 0.3
"""In kernel thicknesses: a line whose ends differ less is parallel to the image's edges."""
_CURVE_POINT_COUNT = 9
_BORDER = 16
_MIN_LEVEL_SIDE = 14
_MIN_COARSE_HEIGHT = 9
"""Lower lines are left to a finer level, if there is one."""
_BEST_HEIGHT = 26
"""The line height, in a level's pixels, at which the networks are most accurate."""
_MAX_DUPLICATE_HEIGHT_RATIO = 2.6
_MAX_OVERLAP = 0.4
_MIN_DUPLICATE_LENGTH_RATIO, _MAX_ENCLOSED_OVERLAP = 0.5, 0.25
_CONVINCING_SCORE, _CONVINCING_ASPECT_RATIO = 0.8, 3
_MIN_WORD_ASPECT_RATIO, _MAX_FRAGMENT_HEIGHT_RATIO = 2.2, 8
"""A short word inside a region that is this much higher lies on a pattern, not in a letter."""
_MAX_PARAGRAPH_LINE_HEIGHT, _MIN_PARAGRAPH_OVERLAP = 0.45, 0.25


class KernelModel(NamedTuple):
    predict_kernels: Callable[[RgbImage], FloatArray]
    """Maps an image whose sides are multiples of PAGE_ALIGNMENT to a map of probabilities."""
    expansion: float
    """The distance from the kernel's edge to the band's, in kernel thicknesses."""
    max_pixels: int
    """The area of the finest level of the pyramid."""
    level_ratio: float


class Detection(NamedTuple):
    region: TextRegion
    priority: float
    level_scale: float


def detect_on_pyramid(model: KernelModel, pixels: RgbImage) -> Iterator[Detection]:
    """Yield the lines found at each scale of `pixels`, with duplicates."""
    height, width = pixels.shape[:2]
    finest_scale = scale = min(1, math.sqrt(model.max_pixels / (height * width)))
    level = pixels
    while scale == finest_scale or min(height, width) * scale >= _MIN_LEVEL_SIDE:
        raise_if_cancelled()
        level = resize_image(level, width * scale, height * scale) if scale < 1 else level
        padded = _pad_level(level)
        probabilities = model.predict_kernels(padded)
        stride = len(padded) / len(probabilities)
        for region in find_kernel_regions(probabilities, model.expansion):
            level_height = region.height * stride
            if scale == finest_scale or level_height >= _MIN_COARSE_HEIGHT:
                polygon = (region.polygon * stride - _BORDER) * (width, height) / level.shape[1::-1]
                region = TextRegion(polygon.astype(np.float32), region.score)
                priority = math.log(region.score**3 * region.length)
                priority -= 0.5 * math.log(level_height / _BEST_HEIGHT) ** 2
                yield Detection(region, priority, scale)
        scale /= model.level_ratio


def suppress_duplicates(detections: Iterable[Detection]) -> list[TextRegion]:
    """Keep each line once, from the level at which it has the highest priority.

    A region that holds much lower lines is a blurred paragraph, and is dropped. So is a short or
    weak region inside a much higher line, which is part of a letter.
    """
    ranked = sorted(detections, key=lambda detection: -detection.priority)
    regions = [detection.region for detection in ranked]
    hulls = [cv2.convexHull(region.polygon) for region in regions]
    starts = np.array([region.polygon.min(axis=0) for region in regions])
    ends = np.array([region.polygon.max(axis=0) for region in regions])
    heights = np.array([region.height for region in regions])
    lengths = np.array([region.length for region in regions])
    scales = np.array([detection.level_scale for detection in ranked])
    is_strong = np.array([region.score > _CONVINCING_SCORE for region in regions], np.bool_)
    is_word = is_strong & (lengths > _MIN_WORD_ASPECT_RATIO * heights)
    is_convincing = is_strong & (lengths > _CONVINCING_ASPECT_RATIO * heights)

    def measure_overlap(index: int, is_eligible: NDArray[np.bool_]) -> float:
        """Return the fraction of a region that eligible regions of other levels cover."""
        is_near = ((starts < ends[index]) & (ends > starts[index])).all(axis=1)
        others = np.flatnonzero(is_eligible & is_near & (scales != scales[index]))
        areas = (cv2.intersectConvexConvex(hulls[index], hulls[other])[0] for other in others)
        return sum(areas) / (cv2.contourArea(hulls[index]) + 1)

    is_kept = np.zeros(len(ranked), bool)
    for index, height in enumerate(heights):
        is_similar = np.maximum(heights / height, height / heights) < _MAX_DUPLICATE_HEIGHT_RATIO
        is_duplicate = measure_overlap(index, is_kept & is_similar) > _MAX_OVERLAP
        # A loose band around a line that is already kept would be read as the same text.
        is_as_long = lengths > _MIN_DUPLICATE_LENGTH_RATIO * lengths[index]
        is_duplicate |= (
            measure_overlap(index, is_kept & is_similar & is_as_long) > _MAX_ENCLOSED_OVERLAP
        )
        is_lower = is_convincing & (heights < _MAX_PARAGRAPH_LINE_HEIGHT * height)
        is_paragraph = measure_overlap(index, is_lower) > _MIN_PARAGRAPH_OVERLAP
        is_kept[index] = not (is_duplicate or is_paragraph)

    def is_fragment(index: int) -> bool:
        ratios = heights / heights[index]
        max_ratio = _MAX_FRAGMENT_HEIGHT_RATIO if is_word[index] else np.inf
        is_higher = is_kept & (ratios > 2) & (ratios < max_ratio)
        return not is_convincing[index] and measure_overlap(index, is_higher) > _MAX_OVERLAP

    return [regions[index] for index in np.flatnonzero(is_kept).tolist() if not is_fragment(index)]


def find_kernel_regions(
    probabilities: FloatArray, expansion: float, threshold: float = _KERNEL_THRESHOLD
) -> Iterator[TextRegion]:
    """Yield a region for each confident kernel in a map, in the map's pixels.

    A kernel that is not shaped like a band joins several lines, and is split at a higher threshold.
    """
    components = find_components(probabilities > threshold, connectivity=4)
    for index in np.argsort(-components.area)[:MAX_REGION_COUNT]:
        if components.area[index] < _MIN_KERNEL_AREA:
            return
        left, top = components.left[index], components.top[index]
        window = slice(top, components.bottom[index]), slice(left, components.right[index])
        is_member = components.labels[window] == index + 1
        y, x = np.nonzero(is_member)
        weights = probabilities[window][y, x].astype(float)
        score = float(np.average(weights, weights=weights))
        if score < _MIN_KERNEL_SCORE:
            continue
        points = np.column_stack([x, y]) + 0.5
        weights = (weights / np.percentile(weights, 75)).clip(0, 1)
        top_edge, bottom_edge, spread = _fit_band(points, weights, expansion)
        regions = [join_edges(top_edge, bottom_edge, score)]
        if spread > _MAX_KERNEL_SPREAD and threshold < _MAX_KERNEL_THRESHOLD:
            kernel = probabilities[window] * is_member
            parts = [*find_kernel_regions(kernel, expansion, threshold + _THRESHOLD_STEP)]
            regions = parts if len(parts) > 1 else regions
        for region in regions:
            yield TextRegion(region.polygon + np.array([left, top], np.float32), score)


def _pad_level(level: RgbImage) -> RgbImage:
    """Add a border in the background colour: text that touches the edge is detected less well."""
    bottom, right = (_BORDER + -(side + 2 * _BORDER) % PAGE_ALIGNMENT for side in level.shape[:2])
    colour = estimate_border_colour(level)
    padded = cv2.copyMakeBorder(
        level, _BORDER, bottom, _BORDER, right, cv2.BORDER_CONSTANT, value=colour
    )
    return np.asarray(padded, np.uint8)


def _fit_band(
    points: NDArray[np.float64], weights: NDArray[np.float64], expansion: float
) -> tuple[NDArray[np.float64], NDArray[np.float64], float]:
    """Fit a band to a kernel's (count, 2) pixel centres.

    Returns its top and bottom edges, and the kernel's spread about the centre line, which is 1 for
    a perfect band.
    """
    centre = np.average(points, axis=0, weights=weights)
    covariance = np.cov(points.T, aweights=weights, bias=True) + np.eye(2) / 12
    variances, axes = np.linalg.eigh(covariance)
    length, thickness = np.sqrt(12 * variances[::-1])
    direction = axes[:, 1] * (1 if axes[0, 1] >= 0 else -1)
    if length < _MIN_ELONGATION * thickness:
        direction = np.array([1.0, 0.0])
    elif length * abs(direction).min() < _MAX_LEVEL_DRIFT * thickness:
        direction = direction.round()
    basis = np.array([direction, [-direction[1], direction[0]]])
    along, across = basis @ (points - centre).T
    start, end = along.min() - 0.5, along.max() + 0.5
    thickness = weights.sum() / (end - start)

    centre_line, positions = Polynomial([0]), np.array([start, end])
    if end - start > _MIN_CURVED_ELONGATION * thickness:
        curve = Polynomial.fit(along, across, 3 if end - start > 12 * thickness else 2, w=weights)
        samples = np.linspace(start, end, _CURVE_POINT_COUNT)
        if np.ptp(curve(samples)) > 2 * _MIN_SAG * thickness:
            centre_line, positions = curve, samples

    centres = np.column_stack([positions, centre_line(positions)])
    tangents = np.gradient(centres, axis=0, edge_order=2 if len(centres) > 2 else 1)
    tangents /= np.hypot(*tangents.T)[:, None]
    offset = expansion * min(thickness, end - start)
    centres[0] -= tangents[0] * offset
    centres[-1] += tangents[-1] * offset
    normals = tangents[:, ::-1] * (-1, 1) * (thickness / 2 + offset)
    variance = np.average((across - centre_line(along)) ** 2, weights=weights)
    spread = float(np.sqrt(12 * variance) / thickness)
    return (centres - normals) @ basis + centre, (centres + normals) @ basis + centre, spread
