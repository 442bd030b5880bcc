"""Undoing the effects that designers apply to plain letters: shadows, outlines and stencil cuts."""

from collections.abc import Iterator
from itertools import chain

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.core.cancellation import raise_if_cancelled
from fontnet.glyphs.model import SIZE
from fontnet.imaging.binarize import Coverage
from fontnet.imaging.components import Mask, find_components

_MIN_STROKE_CORE_PIXELS = 20
_SHADOW_PERCENTILE, _INK_PERCENTILE = 12, 70
_MAX_SHADOW_CONTRAST = 0.8
"""As a fraction of the ink's contrast with the background."""
_MIN_HOLLOW_AREA = 0.25
"""As a fraction of the area of the outline."""
_MAX_OUTLINE_WIDTH = 0.09
"""As a fraction of the ink's height."""
_CLOSING_DIAMETERS = (0.05, 0.1)
"""As fractions of the ink's height."""
_MAX_CLOSED_CONTOUR_RATIO = 0.6
"""A closing has joined fragments if it leaves at most this fraction of the contours."""


def remove_text_effects(values: NDArray[np.float32], coverage: Coverage) -> Iterator[Coverage]:
    """Yield hypotheses for the plain letters, one or more for each effect that may be present.

    Parameters
    ----------
    values
        Height × width grey levels in which the ink is bright.
    coverage
        The ink of `values`. Each hypothesis has the same shape.
    """
    ink = coverage >= 0.5
    if not ink.any():
        return
    contours = _find_contours(ink)
    ink_height = cv2.boundingRect(ink.view(np.uint8))[3]
    for hypothesis in chain(
        _remove_shadow(values, ink),
        _fill_outlines(coverage, ink_height, perimeter=sum(map(len, contours))),
        _close_gaps(coverage, ink_height, contour_count=len(contours)),
    ):
        raise_if_cancelled()
        if hypothesis.max() >= 0.5:
            yield hypothesis


def compute_nesting_depths(ink: Mask) -> NDArray[np.intp]:
    """Return for each pixel the number of contours that enclose it, in O(pixels).

    The outer background has depth 0, ink on it 1, a hole in that ink 2, and so on.
    """
    padded = np.pad(ink, 1)
    background, foreground = find_components(~padded, 4), find_components(padded, 8)
    labels = np.where(padded, foreground.labels + len(background.top), background.labels) - 1
    tops = np.concatenate([background.top, foreground.top])
    # Whatever lies directly above a region's top row encloses the region.
    rows, columns = np.nonzero(tops[labels[1:]] == np.arange(1, len(labels))[:, None])
    ancestors = np.full(len(tops), labels[0, 0])
    ancestors[labels[rows + 1, columns]] = labels[rows, columns]
    depths = (tops > 0).astype(np.intp)
    while (ancestors != labels[0, 0]).any():  # Pointer jumping.
        depths, ancestors = depths + depths[ancestors], ancestors[ancestors]
    return np.asarray(depths[labels[1:-1, 1:-1]])


def _find_contours(ink: Mask) -> list[cv2.typing.MatLike]:
    return [*cv2.findContours(ink.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]]


def _remove_shadow(values: NDArray[np.float32], ink: Mask) -> Iterator[Coverage]:
    """If the ink has two levels, keep the one that is farther from the background."""
    cores = values[cv2.erode(ink.view(np.uint8), np.ones((3, 3), np.uint8)).view(np.bool_)]
    if len(cores) > _MIN_STROKE_CORE_PIXELS and not ink.all():
        background = np.median(values[~ink])
        shadow, full = np.percentile(cores, [_SHADOW_PERCENTILE, _INK_PERCENTILE])
        if shadow < full and shadow - background < _MAX_SHADOW_CONTRAST * (full - background):
            yield np.clip((values - shadow) / (full - shadow), 0, 1).astype(np.float32)


def _fill_outlines(coverage: Coverage, ink_height: int, perimeter: int) -> Iterator[Coverage]:
    """If the ink is a thin line around hollow strokes, fill them."""
    ink = coverage >= 0.5
    area = np.count_nonzero(ink)
    line_width = 2 * area / (perimeter + 1)
    if line_width >= _MAX_OUTLINE_WIDTH * ink_height:
        return
    hollow = compute_nesting_depths(ink) % 4 == 2  # Depth 4 is the counter of an outlined letter.
    if np.count_nonzero(hollow) <= _MIN_HOLLOW_AREA * area:
        return
    distances = cv2.distanceTransform((~hollow).view(np.uint8), cv2.DIST_L2, 5)
    filled = np.maximum(coverage, cv2.dilate(hollow.view(np.uint8), np.ones((3, 3), np.uint8)))
    # The line may lie outside the letter's true edge, astride it or inside it.
    for radius in (0.5, line_width / 2 + 0.5, 2 * line_width + 2):
        yield np.minimum(filled, np.clip(radius + 0.5 - distances, 0, 1)).astype(np.float32)


def _close_gaps(coverage: Coverage, ink_height: int, contour_count: int) -> Iterator[Coverage]:
    """If a morphological closing joins many fragments, as in a stencil or a halftone, apply it."""
    # Closing costs the fourth power of the height, and a glyph keeps no finer detail than SIZE.
    scale = min(1.0, SIZE / ink_height)
    height, width = coverage.shape
    size = max(1, round(width * scale)), max(1, round(height * scale))
    reduced = cv2.resize(coverage, size, interpolation=cv2.INTER_AREA)
    for fraction in _CLOSING_DIAMETERS:
        diameter = max(3, round(fraction * ink_height * scale) | 1)
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (diameter, diameter))
        closed = cv2.morphologyEx(np.pad(reduced, diameter), cv2.MORPH_CLOSE, disc)
        closed = closed[diameter:-diameter, diameter:-diameter]
        if len(_find_contours(closed >= 0.5)) <= _MAX_CLOSED_CONTOUR_RATIO * contour_count:
            yield np.asarray(cv2.resize(closed, (width, height)), np.float32)
