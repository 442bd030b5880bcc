"""Correcting a detector's band from the image alone, for lines that cannot be read as detected."""

from itertools import pairwise

import cv2
import numpy as np

from fontnet.imaging.components import find_components
from fontnet.models.ocr_format import standardize_line
from fontnet.ocr.protocols import RgbImage, TextRegion, join_edges
from fontnet.ocr.rectification import map_band_to_image, rectify_region

_SEARCH_MARGIN = 0.7
"""How far beyond the band its letters are followed, in band heights."""
_MIN_INSIDE_FRACTION = 0.45
"""A component with this much of its area inside the band is one of the line's letters."""
_MIN_INK_FRACTION = 0.6
"""Such components must hold this much of the band's ink."""
_MIN_BAND_CHANGE, _MIN_INK_HEIGHT = 0.12, 0.5
"""In band heights."""

_SAMPLES_PER_HEIGHT = 12
_MIN_PLAIN_SAMPLES = 5
"""The width of plain background that is needed on each side of a panel's edge."""
_MAX_PLAIN_RANGE, _MIN_PANEL_CONTRAST = 24, 48
"""In the channel that differs most, out of 255."""
_MIN_PART_LENGTH = 1.5
"""In band heights."""


def fit_band_to_ink(pixels: RgbImage, region: TextRegion) -> TextRegion | None:
    """Return the band around the connected components of ink that lie mostly in `region`.

    Returns None if that band is about the same, or if the ink cannot be told from its surroundings.
    """
    image, mesh = rectify_region(pixels, region, _SEARCH_MARGIN)
    height = mesh.height / (1 + 2 * _SEARCH_MARGIN)
    margin = round(_SEARCH_MARGIN * height)
    levels = cv2.convertScaleAbs(standardize_line(image)[0], alpha=25, beta=128)
    ink = cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)[1].view(np.bool_)
    components = find_components(ink)
    inner_labels = components.labels[margin:-margin, margin:-margin]
    inner_areas = np.bincount(inner_labels.ravel(), minlength=len(components.area) + 1)[1:]
    boxes = np.column_stack([components.left, components.top, components.right, components.bottom])
    is_enclosed = ((boxes[:, :2] > 0) & (boxes[:, 2:] < ink.shape[::-1])).all(axis=1)
    is_letter = is_enclosed & (inner_areas > _MIN_INSIDE_FRACTION * components.area)
    if inner_areas[is_letter].sum() <= _MIN_INK_FRACTION * inner_areas.sum():
        return None
    (left, top), (right, bottom) = boxes[is_letter, :2].min(0), boxes[is_letter, 2:].max(0)
    growth = margin - np.array([top, mesh.height - bottom, left, mesh.width - right])
    is_changed = max(growth.max(), -growth[:2].min()) > _MIN_BAND_CHANGE * height
    if not is_changed or bottom - top < _MIN_INK_HEIGHT * height:
        return None
    return map_band_to_image(mesh, np.linspace(left, right, len(region.top)), top, bottom)


def split_at_panel_edges(pixels: RgbImage, region: TextRegion) -> list[TextRegion]:
    """Return the parts of a straight `region` that have different plain backgrounds.

    A detector joins a button's label to the text beside it, and only one of the two can be read.
    """
    column_count = round(_SAMPLES_PER_HEIGHT * region.length / max(region.height, 1))
    margin = round(_MIN_PART_LENGTH * _SAMPLES_PER_HEIGHT)
    if len(region.top) > 2 or column_count <= 2 * margin:
        return [region]
    top, bottom = (
        np.linspace(edge[0], edge[1], column_count) for edge in (region.top, region.bottom)
    )
    points = np.linspace(top, bottom, _SAMPLES_PER_HEIGHT, dtype=np.float32)
    samples = cv2.remap(pixels, points, None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
    window = np.ones((1, _MIN_PLAIN_SAMPLES), np.uint8)
    low = cv2.erode(samples.min(axis=0, keepdims=True), window)[0].astype(int)
    high = cv2.dilate(samples.max(axis=0, keepdims=True), window)[0]
    plain = np.flatnonzero((high - low).max(axis=1) < _MAX_PLAIN_RANGE)

    def is_panel_edge(before: int, after: int) -> bool:
        """Whether each side's background is its plain window's colour, unlike beside a stem."""
        backgrounds = [np.median(part, axis=(0, 1)) for part in np.split(samples, [after], axis=1)]
        return bool(abs(backgrounds - low[[before, after]]).max() < _MAX_PLAIN_RANGE)

    is_step = abs(np.diff(low[plain], axis=0)).max(axis=1, initial=0) > _MIN_PANEL_CONTRAST
    is_step &= np.diff(plain) < 2 * _MIN_PLAIN_SAMPLES
    is_step &= (plain[:-1] > margin) & (plain[1:] < column_count - margin)
    edges = [
        pair
        for pair in zip(plain[:-1][is_step], plain[1:][is_step], strict=True)
        if is_panel_edge(*pair)
    ]
    if not edges:
        return [region]
    bounds = [*pairwise([0, *np.ravel(edges), column_count - 1])][::2]
    return [
        join_edges(top[[*ends]], bottom[[*ends]], region.score)
        for ends in bounds
        if ends[0] < ends[1]
    ]
