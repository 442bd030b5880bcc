"""Assigning the ink of a rectified line to its characters."""

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.imaging.binarize import Coverage
from fontnet.imaging.components import find_components

_THRESHOLDS = (0.35, 0.5, 0.65)
"""Blur joins neighbouring characters, which a higher threshold separates again."""
_MIN_COMPONENT_HEIGHT = 0.4
"""The fraction of a box's height that a component needs to be its main part."""
_BOX_TOLERANCE = 0.07
"""How far ink may lie outside its box, as a fraction of the line's height."""
_MAX_BOX_SHRINKAGE, _MAX_BOX_GROWTH = 0.17, 0.4
"""How far a side of a box may move to fit the ink, as fractions of the line's height."""
_MIN_ISOLATED_OVERLAP = 0.6
"""Intersection over union of a component's bounding box and a character's box."""
_ANTIALIASING_WIDTH = 2


def segment_characters(
    coverage: Coverage, boxes: NDArray[np.float32]
) -> tuple[NDArray[np.float32], NDArray[np.intp]]:
    """Fit approximate character boxes to the ink, and label each pixel with its character.

    A component that spans the centre of one box belongs to that character, as does a dot or accent
    inside the box. A component that spans several, as in joined script, is divided between them.

    Parameters
    ----------
    coverage
        Height × width.
    boxes
        (character_count, 4): left, top, right and bottom, in pixels.

    Returns
    -------
    boxes
        The fitted boxes.
    char_indices
        Height × width: the index of the character that owns the pixel, or -1.
    """
    labels, spans = min(
        (_find_spanning_components(coverage >= threshold, boxes) for threshold in _THRESHOLDS),
        key=lambda result: (result[1].sum(axis=1) - 1).clip(0).sum(),
    )
    line_height = np.max(boxes[:, 3] - boxes[:, 1])
    y, x = np.nonzero(labels)
    pixel_labels = labels[y, x]
    centres, half_sizes = (boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]) / 2
    # The Chebyshev distance of each ink pixel from each box, negative inside it.
    distances = np.maximum(
        (abs(np.arange(labels.shape[1])[:, None] + 0.5 - centres[:, 0]) - half_sizes[:, 0])[x],
        (abs(np.arange(labels.shape[0])[:, None] + 0.5 - centres[:, 1]) - half_sizes[:, 1])[y],
    )
    is_near = distances < _BOX_TOLERANCE * line_height + 1
    pixel_indices, box_indices = np.nonzero(is_near)
    near_counts = np.bincount(
        pixel_labels[pixel_indices] * len(boxes) + box_indices, minlength=spans.size
    ).reshape(spans.shape)
    near_fractions = near_counts / (np.bincount(pixel_labels, minlength=len(spans))[:, None] + 1e-9)
    spans_one_box = (spans.sum(axis=1) == 1) & ((near_fractions * spans).max(axis=1) > 0.7)
    is_undivided = spans_one_box | (near_fractions.max(axis=1) > 0.9)
    best_boxes = (near_fractions + 0.5 * spans).argmax(axis=1)
    nearest_boxes = np.where(is_near.any(axis=1), distances.argmin(axis=1), -1)

    char_indices = np.full(coverage.shape, -1, np.int16)
    char_indices[y, x] = np.where(
        is_undivided[pixel_labels], best_boxes[pixel_labels], nearest_boxes
    )
    for _ in range(_ANTIALIASING_WIDTH):
        dilated = cv2.dilate(char_indices, np.ones((3, 3), np.uint8))
        char_indices = np.where((labels > 0) | (char_indices >= 0), char_indices, dilated)
    fitted = _fit_boxes(boxes, np.where(coverage >= 0.45, char_indices, -1), line_height)
    return fitted, char_indices.astype(np.intp)


def find_isolated_boxes(coverage: Coverage, boxes: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Flag the boxes that are filled by a component of their own."""
    components = find_components(coverage >= 0.5)
    starts = np.maximum(boxes[:, None, :2], np.column_stack([components.left, components.top]))
    ends = np.minimum(boxes[:, None, 2:], np.column_stack([components.right, components.bottom]))
    intersections = (ends - starts).clip(0).prod(axis=2)
    box_areas = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
    unions = box_areas[:, None] + components.width * components.height - intersections
    is_match = intersections > _MIN_ISOLATED_OVERLAP * unions
    return np.asarray((is_match & (is_match.sum(axis=0) == 1)).any(axis=1))


def _find_spanning_components(
    ink: NDArray[np.bool_], boxes: NDArray[np.float32]
) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Return each pixel's component label, and for each label the boxes whose centres it spans."""
    components = find_components(ink)
    centres = (boxes[:, 0] + boxes[:, 2]) / 2
    spans = (
        (components.left[:, None] - 1 <= centres)
        & (centres <= components.right[:, None] + 1)
        & (components.height[:, None] > _MIN_COMPONENT_HEIGHT * (boxes[:, 3] - boxes[:, 1]))
    )
    return components.labels.astype(np.intp), np.pad(spans, ((1, 0), (0, 0)))


def _fit_boxes(
    boxes: NDArray[np.float32], char_indices: NDArray[np.integer], line_height: float
) -> NDArray[np.float32]:
    """Move each side of each box to the edge of the character's ink, if that is close."""
    y, x = np.nonzero(char_indices >= 0)
    owners, outward = char_indices[y, x], np.array([-1, -1, 1, 1])
    extents = np.full((4, len(boxes)), -np.inf)
    for side, coordinates in zip(extents, (-x, -y, x + 1, y + 1), strict=True):
        np.maximum.at(side, owners, coordinates.astype(float))
    # Hairlines can fade out of the ink although the recognizer's box includes them.
    growth = (extents.T - boxes * outward) / line_height
    is_close = (growth > -_MAX_BOX_SHRINKAGE) & (growth < _MAX_BOX_GROWTH)
    fitted = np.where(is_close, extents.T * outward, boxes).astype(np.float32)
    fitted[:, 2:] = np.maximum(fitted[:, 2:], fitted[:, :2] + 1)
    return fitted
