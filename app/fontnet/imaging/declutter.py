"""Proposals for a character's ink without clutter: ruled lines, grids, specks and neighbours.

Any of these may belong to the character, as the frame of 田 or the dot of 太 does. The caller
therefore accepts a proposal only if it matches a character much better than the whole image does.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.imaging.components import Mask, find_components
from fontnet.imaging.resample import resize_image
from fontnet.imaging.skeleton import estimate_stroke_width, skeletonize

type RealArray = NDArray[np.floating]

_WORKING_SIZE = 160
"""The longer side of a proposal, in pixels."""
_INK_THRESHOLD = 0.25
_DARK_INK_THRESHOLD = 0.7
"""Coverage that separates a dark character from a paler grid."""
_MIN_RETAINED_FRACTION = 0.15
_MIN_PALE_FRACTION = 0.1
"""With less of its ink pale, an image has no pale grid."""
_MIN_AREA_DIFFERENCE, _MIN_BOX_DIFFERENCE = 0.03, 4
"""Two proposals are duplicates unless their areas differ by this fraction, or their bounding boxes
by this many pixels."""

_MAX_LINE_COUNT = 40
_HOUGH_RHO_STEP, _HOUGH_THETA_STEP = 1.5, np.pi / 240
_MIN_HOUGH_VOTES, _MIN_HOUGH_VOTE_FRACTION = 10, 0.3
_MIN_LINE_FRACTION = 0.7
"""The length of the shortest ruled line, as a fraction of the shorter side of the ink's box."""
_ALONG_FRACTIONS = np.linspace(0, 1, 2 * _WORKING_SIZE)
_NORMAL_OFFSETS = np.linspace(-5, 5, 21)
"""With _ALONG_FRACTIONS, the sampling grid around a line. The offsets are in pixels."""
_COARSE_STEP = 4
"""Lines are first tested at every so many of _ALONG_FRACTIONS."""
_CORE_OFFSETS = np.array([-1.0, 0.0, 1.0])
_MIN_INKED_FRACTION, _MIN_INKED_END_FRACTION = 0.5, 0.45
"""How much of a dashed line is inked: overall, and in the tenth at each end."""
_MIN_PROFILE_OCCUPANCY = 0.6
_CLOSING_DIAMETER = 9

_SPECK_AREA, _SPECK_EXTENT = 1.3, 1.9
"""Upper bounds for a speck, in squared stroke widths and in stroke widths."""
_MAX_NEIGHBOR_EXTENT = 0.3
"""How far a neighbouring character reaches into the image, as a fraction of the image's side."""


def propose_decluttered(coverage: NDArray[np.float32]) -> Iterator[NDArray[np.float32]]:
    """Yield up to four versions of a height × width `coverage`, each with some clutter removed.

    Each differs from the input and from the others, and is 160 pixels on its longer side.
    """
    scale = _WORKING_SIZE / max(coverage.shape)
    resized = resize_image(coverage, coverage.shape[1] * scale, coverage.shape[0] * scale)
    resized /= resized.max()
    ink = resized > _INK_THRESHOLD
    dark_ink = ink & _dilate_mask(resized > _DARK_INK_THRESHOLD, 3)
    has_pale_ink = np.count_nonzero(dark_ink) < (1 - _MIN_PALE_FRACTION) * np.count_nonzero(ink)
    masks = [ink, dark_ink] if has_pale_ink else [ink]
    masks += [
        _remove_lines(mask, ruled) for mask in masks if (ruled := _find_ruled_pixels(mask)).any()
    ]
    proposals, min_area = [ink], _MIN_RETAINED_FRACTION * np.count_nonzero(ink)
    for mask in masks:
        proposal = _remove_specks_and_neighbors(mask) if mask.any() else mask
        is_distinct = all(_is_distinct(proposal, other) for other in proposals)
        if is_distinct and np.count_nonzero(proposal) > min_area:
            proposals.append(proposal)
            yield resized * _dilate_mask(proposal, 2)


def _is_distinct(mask: Mask, other: Mask) -> bool:
    if np.count_nonzero(mask ^ other) > _MIN_AREA_DIFFERENCE * np.count_nonzero(other):
        return True
    box, other_box = (cv2.boundingRect(item.view(np.uint8)) for item in (mask, other))
    return bool(np.abs(np.subtract(box, other_box)).max() >= _MIN_BOX_DIFFERENCE)


def _dilate_mask(mask: Mask, size: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), np.ones((size, size), np.uint8)).view(np.bool_)


def _remove_lines(ink: Mask, is_ruled: Mask) -> Mask:
    remainder = (ink & ~is_ruled).view(np.uint8)
    opened = cv2.morphologyEx(remainder, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    # A stroke that crosses a line has ink on both sides of it, so closing the gap restores it.
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (_CLOSING_DIAMETER, _CLOSING_DIAMETER))
    return ink & cv2.morphologyEx(opened, cv2.MORPH_CLOSE, disc).view(np.bool_)


def _find_ruled_pixels(ink: Mask) -> Mask:
    """Find the straight lines, solid or dashed, that span the bounding box of `ink`."""
    starts, vectors, normals = _find_spanning_lines(ink)
    limits, is_ruled = np.array(ink.shape[::-1])[:, None, None, None] - 1, np.zeros_like(ink)

    def compute_grids(fractions: RealArray, offsets: RealArray) -> NDArray[np.intp]:
        """Return (x, y) × lines × fractions × offsets."""
        points = starts[..., None] + vectors[..., None] * fractions
        grids = points[..., None] + (normals[..., None] * offsets + 0.5)[:, :, None]
        return np.asarray(grids.astype(np.intp).clip(0, limits))

    x, y = compute_grids(_ALONG_FRACTIONS[::_COARSE_STEP], _CORE_OFFSETS)
    is_inked = ink[y, x].any(axis=2)
    end_length = is_inked.shape[1] // 10
    is_line = is_inked.mean(axis=1) >= _MIN_INKED_FRACTION
    for end in (is_inked[:, :end_length], is_inked[:, -end_length:]):
        is_line &= end.mean(axis=1) >= _MIN_INKED_END_FRACTION
    starts, vectors, normals = starts[:, is_line], vectors[:, is_line], normals[:, is_line]
    for x, y in zip(*compute_grids(_ALONG_FRACTIONS, _NORMAL_OFFSETS), strict=True):
        columns = _find_line_columns(ink[y, x])
        is_ruled[y[:, columns], x[:, columns]] = True
    return is_ruled


def _find_spanning_lines(ink: Mask) -> tuple[RealArray, RealArray, RealArray]:
    """Return Hough lines clipped to the box of `ink`: starts, vectors and normals, each 2 × N."""
    left, top, width, height = cv2.boundingRect(ink.view(np.uint8))
    min_length = _MIN_LINE_FRACTION * min(width, height)
    min_votes = max(_MIN_HOUGH_VOTES, int(_MIN_HOUGH_VOTE_FRACTION * min_length))
    skeleton = skeletonize(ink).view(np.uint8)
    lines = cv2.HoughLines(skeleton, _HOUGH_RHO_STEP, _HOUGH_THETA_STEP, min_votes)
    rho, theta = np.empty((2, 0)) if lines is None else lines.reshape(-1, 2)[:_MAX_LINE_COUNT].T
    normals = np.array([np.cos(theta), np.sin(theta)], float)
    tangents = np.array([-normals[1], normals[0]]) + 1e-9
    box = np.array([[left, top], [left + width, top + height]])[..., None] - 0.5
    # The distances along each line at which it enters and leaves the box, on each axis.
    entries, exits = np.sort((box - rho * normals) / tangents, axis=0)
    first, lengths = entries.max(axis=0), exits.min(axis=0) - entries.max(axis=0)
    starts, is_long = rho * normals + first * tangents, lengths >= min_length
    return starts[:, is_long], (lengths * tangents)[:, is_long], normals[:, is_long]


def _find_line_columns(band: Mask) -> NDArray[np.intp]:
    """Return the columns of `band` (along × normal samples) that a ruled line fills, if any."""
    is_inked = band[:, abs(_NORMAL_OFFSETS) <= _CORE_OFFSETS.max()].any(axis=1)
    is_occupied = band[is_inked].mean(axis=0) > _MIN_PROFILE_OCCUPANCY
    profile = np.convolve(is_occupied, np.ones(3), "same") > 0
    is_too_thick = profile[0] or profile[-1]
    return np.flatnonzero(profile & ~is_too_thick)


def _remove_specks_and_neighbors(ink: Mask) -> Mask:
    """Remove specks, and the parts of neighbouring characters that the image border cuts."""
    components, (image_height, image_width) = find_components(ink), ink.shape
    stroke_width = estimate_stroke_width(ink)
    is_speck = components.find_specks(_SPECK_AREA * stroke_width**2, _SPECK_EXTENT * stroke_width)
    borders = (
        (components.left, components.width, image_width),
        (image_width - components.right, components.width, image_width),
        (components.top, components.height, image_height),
        (image_height - components.bottom, components.height, image_height),
    )
    is_selected = ~is_speck
    for margin, extent, side in borders:
        is_cut = (margin <= 1) & (extent < _MAX_NEIGHBOR_EXTENT * side) & ~is_speck
        if is_cut.any():  # Everything as near to this border as the cut components is a neighbour.
            is_selected &= margin + extent > (margin + extent)[is_cut].max()
    if not is_selected.any() or min(margin[is_selected].min() for margin, _, _ in borders) <= 1:
        is_selected = ~is_speck  # In a tight crop, the character's own strokes touch the border.
    return components.create_mask(is_selected)
