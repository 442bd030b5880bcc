"""Separating ink from background: from RGB pixels to a coverage between 0 and 1."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.core.errors import FontnetError
from fontnet.imaging.decode import Pixels

type Coverage = NDArray[np.float32]
"""Height × width, from 0 for background to 1 for ink."""

_MIN_CONTRAST = 0.04
_BLANK_MESSAGE = "the image is blank: it is all one colour"
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_MIN_LUMA_PROJECTION = 0.15
_EDGE_SAMPLE_SIDE = 256
_INK_QUANTILE = 0.8
"""The quantile of the pixels above Otsu's threshold that counts as full coverage."""
_BACKGROUND_SIDE = 48
"""The shorter side, in pixels, at which uneven lighting is estimated."""
_MIN_BACKGROUND_RANGE, _MAX_BACKGROUND_RANGE = 0.04, 0.9
"""As fractions of the image's range. Below, the light is even; above, it is a block of ink."""
_MIN_RELATIVE_CONTRAST = 0.4
_CLEAR_BORDER_COVERAGE = 0.1


def compute_darkness(pixels: Pixels) -> NDArray[np.float32]:
    """Project RGB `pixels` on the principal colour axis of their edges.

    Returns height × width values that are higher where the image is darker, with a range of at
    most 1. Raises FontnetError if the image is blank.
    """
    step = max(pixels.shape) // _EDGE_SAMPLE_SIDE + 1
    sample = pixels[::step, ::step]
    edges = np.concatenate(
        [(sample[2:] - sample[:-2]).reshape(-1, 3), (sample[:, 2:] - sample[:, :-2]).reshape(-1, 3)]
    )
    axis = np.linalg.eigh((edges * np.abs(edges).sum(axis=1, keepdims=True)).T @ edges)[1][:, -1]
    # JPEG stores luma at a higher resolution than chroma, so luma is used if it has any contrast.
    if abs(axis @ _LUMA) > _MIN_LUMA_PROJECTION or not edges.any():
        axis = _LUMA
    axis = -axis * np.sign(axis @ _LUMA or 1) / np.abs(axis).sum()
    darkness = np.asarray(cv2.transform(pixels, axis[None]), np.float32).reshape(pixels.shape[:2])
    if np.ptp(darkness) < _MIN_CONTRAST / 2:
        raise FontnetError(_BLANK_MESSAGE)
    return darkness


def extract_ink(darkness: NDArray[np.float32]) -> Coverage:
    """Return the coverage of dark or light ink. The background is what occupies the border."""
    dark = extract_bright_ink(darkness)
    dark_border = get_border_pixels(dark).mean()
    if dark_border < _CLEAR_BORDER_COVERAGE:
        return dark
    light = extract_bright_ink(-darkness)
    light_border = get_border_pixels(light)
    # A tightly cropped bold letter occupies much of the border, but seldom nearly all of it.
    touches_all_sides = min(map(np.max, (dark[0], dark[-1], dark[:, 0], dark[:, -1]))) > 0.5
    is_tight_crop = touches_all_sides and light_border.max() > 0.5
    threshold = _CLEAR_BORDER_COVERAGE if is_tight_crop else dark_border
    return light if light_border.mean() < threshold else dark


def extract_dark_ink(pixels: Pixels) -> Coverage:
    """Return the coverage of a glyph image, which is dark on light by definition."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    if np.ptp(grey) < _MIN_CONTRAST:
        if grey.max() >= 0.5:
            raise FontnetError(_BLANK_MESSAGE)
        return np.ones_like(grey, np.float32)  # A tightly cropped sans-serif I.
    return stretch_levels(-grey)


def extract_bright_ink(values: NDArray[np.float32]) -> Coverage:
    """Return the coverage of what is brighter than its surroundings, under uneven lighting."""
    height, width = values.shape
    scale = min(1, _BACKGROUND_SIDE / min(height, width))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    coarse = cv2.resize(values, size, interpolation=cv2.INTER_AREA)
    # No stroke is as wide as this square, so a morphological opening leaves the background.
    side = min(size) * 3 // 5 | 1
    square = np.ones((side, side), np.uint8)
    background = cv2.morphologyEx(np.pad(coarse, side, "edge"), cv2.MORPH_OPEN, square)
    background = background[side:-side, side:-side]
    background_range = np.ptp(background) / (values.max() - background.min() + 1e-9)
    if not _MIN_BACKGROUND_RANGE < background_range < _MAX_BACKGROUND_RANGE:
        return stretch_levels(values)
    full_background = cv2.resize(background, (width, height), interpolation=cv2.INTER_LINEAR)
    foreground = values - full_background

    # Where the background is closer to the ink's level, full coverage has less contrast. Regress
    # the contrast of stroke centres on the background level, and divide by the prediction.
    local_contrast = cv2.dilate(coarse, np.ones((side // 2 | 1,) * 2, np.uint8)) - background
    is_stroke = (coarse - background > 0.7 * local_contrast) & (
        local_contrast > 0.3 * local_contrast.max()
    )
    if is_stroke.any():
        mean_level, contrasts = background[is_stroke].mean(), local_contrast[is_stroke]
        levels = background[is_stroke] - mean_level
        slope = levels @ contrasts / (levels @ levels + 1e-3 * contrasts @ contrasts)
        gain = 1 + np.clip(slope, -1, 0) * (full_background - mean_level) / contrasts.mean()
        foreground /= np.clip(gain, _MIN_RELATIVE_CONTRAST, None)
    return stretch_levels(foreground)


def stretch_levels(values: NDArray[Any]) -> Coverage:
    """Map the typical value below Otsu's threshold to 0 and that above it to 1, and clip."""
    value_range = np.ptp(values)
    if not value_range:
        raise FontnetError(_BLANK_MESSAGE)
    levels = cv2.convertScaleAbs(values - values.min(), alpha=255 / float(value_range))
    threshold, _ = cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)
    cumulative_counts = cv2.calcHist([levels], [0], None, [256], [0, 256]).cumsum(dtype=np.intp)
    background_count = cumulative_counts[int(threshold)]
    ink_rank = background_count + _INK_QUANTILE * (levels.size - background_count)
    background, ink = np.searchsorted(cumulative_counts, [background_count / 2, ink_rank])
    table = np.clip((np.arange(256) - background) / (ink - background), 0, 1).astype(np.float32)
    return np.asarray(cv2.LUT(levels, table), np.float32)


def get_border_pixels(coverage: Coverage) -> NDArray[np.float32]:
    """Return the first and last rows and columns, concatenated."""
    return np.concatenate([coverage[0], coverage[-1], coverage[:, 0], coverage[:, -1]])
