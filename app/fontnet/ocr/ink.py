"""Separating the ink of a rectified line from its background, rules and neighbouring lines.

The recognizer's mask says roughly where the line's own letters are, but font matching needs their
edges to a fraction of a pixel. So the mask only selects pixels from which to estimate the local
background B and each letter's colour F. The coverage of a pixel of colour C then follows from the
compositing equation C = B + coverage × (F − B), by least squares.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.core.errors import FontnetError
from fontnet.imaging.binarize import Coverage, compute_darkness, extract_ink
from fontnet.imaging.components import find_components
from fontnet.models.ocr_format import LUMA_CHROMA
from fontnet.models.runtime import FloatArray
from fontnet.ocr.protocols import RgbImage

_MIN_MASK_FRACTION = 0.01
_MASK_TOLERANCE = 0.035
"""How far ink may lie outside the mask, as a fraction of the line image's height."""
_PEAK_EXPONENT = 6
"""Pixels count towards a letter's colour by this power of their contrast with the background."""
_MIN_COLOUR_SIMILARITY = 0.96
_MAX_CONTRAST_RATIO = 1.35
"""Two letters have one colour if the cosine and the ratio of their F − B are within these."""
_COLOUR_POOLING_RADIUS = 3
"""In line heights."""
_MIN_MASKED_FRACTION = 0.9
"""A component with this much of its area near the mask is kept whole, hairlines included."""
_MIN_RULE_LENGTH, _MAX_RULE_THICKNESS = 1.2, 0.14
"""In line heights."""
_MIN_RULE_SPAN = 0.4
"""As a fraction of the width of the line's ink."""
_MAX_RULE_CONTACT = 0.62
"""The fraction of a rule's length that letters may touch. Touching serifs have more."""
_MIN_MASK_AGREEMENT = 0.45
_MAX_PATCH_COUNT = 1000


def extract_line_ink(image: RgbImage, mask: FloatArray) -> tuple[FloatArray, Coverage]:
    """Return the ink of a line as unclipped values, and as coverage from 0 to 1.

    Parameters
    ----------
    image
        The rectified line.
    mask
        Height × width probabilities that a pixel is in one of the line's characters.
    """
    if (mask > 0.5).mean() < _MIN_MASK_FRACTION:  # The network does not know this script or style.
        try:
            mask = extract_ink(compute_darkness(np.asarray(image / 255, np.float32)))
        except FontnetError:  # The image is blank.
            return np.zeros_like(mask), np.zeros_like(mask)
    radius = max(1, round(_MASK_TOLERANCE * len(mask)))
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)
    is_near_mask = cv2.dilate((mask > 0.3).view(np.uint8), disc).view(np.bool_)
    colours = np.asarray(cv2.transform(image.astype(np.float32), LUMA_CHROMA), np.float32)
    differences = colours - _estimate_background(colours, mask, is_near_mask)
    contrasts = _estimate_ink_contrasts(differences, mask, disc)
    values = _compute_dot_products(differences, contrasts) / (
        _compute_dot_products(contrasts, contrasts) + 1
    )

    values = _remove_rules(values)
    components = find_components(values > 0.3)
    masked_areas = np.bincount(components.labels[is_near_mask], minlength=len(components.area) + 1)
    is_intact = components.create_mask(masked_areas[1:] > _MIN_MASKED_FRACTION * components.area)
    values *= is_near_mask | cv2.dilate(is_intact.view(np.uint8), np.ones((3, 3), np.uint8)).view(
        bool
    )
    sharp_mask = (3 * mask - 1).clip(0, 1)
    coverage = values.clip(0, 1)
    overlap = np.minimum(coverage, sharp_mask).sum() / np.maximum(coverage, sharp_mask).sum()
    if overlap < _MIN_MASK_AGREEMENT and not _is_hairline(coverage, sharp_mask):
        return sharp_mask, sharp_mask  # Embossed or textured letters have no one colour.
    return values, coverage


def find_text_columns(coverage: Coverage, boxes: FloatArray) -> NDArray[np.bool_]:
    """Flag the columns up to the first gap on either side of `boxes`, to exclude a frame."""
    is_empty = np.pad(coverage.max(axis=0) < 0.3, 1, constant_values=True)
    gaps = np.flatnonzero(is_empty) - 1
    start = gaps[gaps <= max(float(boxes[:, 0].min()), -1.0)].max() - 1
    end = gaps[gaps >= min(float(boxes[:, 2].max()), float(coverage.shape[1]))].min() + 1
    x = np.arange(coverage.shape[1])
    return np.asarray((start <= x) & (x <= end))


def _compute_dot_products(first: FloatArray, second: FloatArray) -> FloatArray:
    return np.asarray(cv2.transform(first * second, np.ones((1, 3))), np.float32)


def _is_hairline(coverage: Coverage, mask: FloatArray) -> bool:
    """Whether `coverage` lies within `mask` and is thinner only because the mask is coarse."""
    is_inside = np.minimum(coverage, mask).sum() > 0.7 * coverage.sum()
    return bool(is_inside and coverage.sum() > 0.2 * mask.sum() and coverage.max() >= 0.5)


def _estimate_background(
    colours: FloatArray, mask: FloatArray, is_near_mask: NDArray[np.bool_]
) -> FloatArray:
    """Interpolate the colour of the pixels around the letters, ignoring rules and other ink."""
    height, width = mask.shape
    size = max(1, width // 4), max(1, height // 4)

    def average_locally(weights: FloatArray) -> FloatArray:
        weighted = cv2.merge([colours * weights[..., None], weights])
        sums = cv2.resize(weighted, size, interpolation=cv2.INTER_AREA)
        near, far = (cv2.GaussianBlur(sums, (0, 0), sigma * size[1]) for sigma in (0.1, 0.5))
        sums = near + 0.02 * far
        means = np.asarray(sums[..., :3] / sums[..., 3:], np.float32)
        return np.asarray(cv2.resize(means, (width, height)), np.float32)

    # Starting from the median keeps a rule or a border from being taken for background.
    is_outside = ~is_near_mask if not is_near_mask.all() else mask <= mask.min()
    is_between_letters = is_outside & is_near_mask.any(axis=1, keepdims=True)
    samples = colours[is_between_letters if is_between_letters.any() else is_outside]
    background = np.median(samples[:: len(samples) // 500 + 1], axis=0)
    squared_distances = _compute_dot_products(colours - background, colours - background)
    squared_contrast = np.average(squared_distances, weights=mask**2) + 1
    for _ in range(2):
        weights = is_outside / (1 + (12 * squared_distances / squared_contrast) ** 2) + 1e-6
        background = average_locally(weights.astype(np.float32))
        squared_distances = _compute_dot_products(colours - background, colours - background)
    return np.asarray(background, np.float32)


def _estimate_ink_contrasts(
    differences: FloatArray, mask: FloatArray, disc: cv2.typing.MatLike
) -> FloatArray:
    """Return F − B for the nearest letter of each pixel, given each pixel's C − B."""
    height, is_ink = len(mask), mask > float(mask.max()) / 2
    y, x = np.nonzero(is_ink)
    # A patch is a component of the mask, or part of one that is wider than the line is high.
    cell_count = mask.shape[1] // height + 1
    components = find_components(is_ink)
    labels = components.labels[y, x] - 1
    keys = labels * cell_count + (x - components.left[labels]) // height
    if len(components.area) > _MAX_PATCH_COUNT:
        keys = x // height
    _, patches, areas = np.unique(keys, return_inverse=True, return_counts=True)
    samples = differences[y, x].astype(float)
    weights = mask[y, x] * (np.square(samples).sum(axis=1) + 1e-3) ** (_PEAK_EXPONENT / 2)
    contrasts = np.column_stack([np.bincount(patches, weights * channel) for channel in samples.T])
    contrasts /= np.bincount(patches, weights)[:, None]

    # Thin strokes and dots never reach the ink's colour, so they take it from similar neighbours.
    norms = np.linalg.norm(contrasts, axis=1) + 1e-6
    centres = np.bincount(patches, x) / areas
    is_small = areas < 0.4 * np.average(areas, weights=areas)
    ratios = norms / norms[:, None]
    is_similar = (
        (contrasts @ contrasts.T > _MIN_COLOUR_SIMILARITY * np.outer(norms, norms))
        & (abs(centres - centres[:, None]) < _COLOUR_POOLING_RADIUS * height)
        & ((ratios < _MAX_CONTRAST_RATIO) | is_small[:, None])
        & (ratios > 1 / _MAX_CONTRAST_RATIO)
    ) | np.eye(len(norms), dtype=bool)
    pooling = is_similar * areas * ratios**_PEAK_EXPONENT
    contrasts = pooling @ contrasts / pooling.sum(axis=1, keepdims=True)

    patch_map = np.zeros(mask.shape, np.int16)
    patch_map[y, x] = patches + 1
    for _ in range(2):
        patch_map = np.where(patch_map > 0, patch_map, cv2.dilate(patch_map, disc))
    nearest = abs(np.arange(mask.shape[1])[:, None] - centres).argmin(axis=1)
    return np.asarray(contrasts.astype(np.float32)[np.where(patch_map, patch_map - 1, nearest)])


def _remove_rules(values: FloatArray) -> FloatArray:
    """Erase underlines and strike-throughs, and restore the strokes that cross them.

    A rule is a long, thin, horizontal run of ink, much of which has no ink above or below it.
    """
    height, ink = len(values), values > 0.3
    bar = np.ones((1, round(_MIN_RULE_LENGTH * height) | 1), np.uint8)
    opened = cv2.morphologyEx(ink.view(np.uint8), cv2.MORPH_OPEN, bar, borderValue=0)
    if not opened.any():
        return values
    runs = find_components(opened.view(np.bool_))
    is_thin = runs.area < _MAX_RULE_THICKNESS * height * runs.width
    is_long = runs.width > _MIN_RULE_SPAN * np.count_nonzero(ink.any(axis=0))
    for index in np.flatnonzero(is_thin & is_long):
        rule = cv2.dilate((runs.labels == index + 1).view(np.uint8), np.ones((3, 3), np.uint8))
        adjacent = cv2.dilate(rule, np.ones((3, 1), np.uint8)) > rule
        touched_width = np.count_nonzero((adjacent & ink).any(axis=0))
        if touched_width < _MAX_RULE_CONTACT * runs.width[index]:
            kernel_height = int(runs.area[index] / runs.width[index]) + 4
            erased = np.asarray(values * (1 - rule), np.float32)
            restored = cv2.morphologyEx(
                erased, cv2.MORPH_CLOSE, np.ones((kernel_height | 1, 1), np.uint8)
            )
            values = np.where(rule, np.minimum(values, restored), values).astype(np.float32)
    return values
