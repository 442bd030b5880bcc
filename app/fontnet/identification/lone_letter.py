"""Deciding whether an image holds one character, which a line recognizer may take for several."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from fontnet.imaging.binarize import compute_darkness
from fontnet.imaging.components import find_components
from fontnet.imaging.resample import resize_image
from fontnet.models.runtime import FloatArray
from fontnet.ocr.protocols import RgbImage, TextRegion
from fontnet.ocr.segmentation import find_isolated_boxes
from fontnet.ocr.text_line import TextLine
from fontnet.recognition.frames import crop_to_frame_interior
from fontnet.recognition.latin import LetterImage

_MIN_WORD_EVIDENCE, _MIN_TOTAL_EVIDENCE = 1.0, 2.0
"""Sums of (confidence - 0.5) over the letters of one line, and of all lines. The parts of one
character do not reach them."""
_MAX_LETTER_ASPECT_RATIO = 1.8
_MIN_LINE_HEIGHT = 0.7
"""A line that is a smaller fraction of the ink's height may be a part of one character."""
_MIN_LETTER_CONFIDENCE = 0.6
_MAX_CLEAR_ASPECT_RATIO, _MIN_CLEAR_CONFIDENCE = 1.2, 0.95
_MAX_BORDER_VARIATION = 0.025
"""The standard deviation along a plain border, as a fraction of the image's range."""
_MIN_TWO_TONE_FRACTION = 0.95
_FIRST_HAN_CHAR = "\N{CJK RADICAL REPEAT}"
_MAX_SIDE = 1280
_MAX_CROP_SIZE = 150
"""An image this small, in pixels, is taken for a crop around its subject."""


class LoneLetter(NamedTuple):
    letter: LetterImage
    origin: tuple[int, int]
    """The x and y, in the reduced image, of the crop that `letter` holds."""
    scale: float
    """From the image's pixels to the reduced image's."""


def find_clear_letter(pixels: RgbImage, regions: Sequence[TextRegion]) -> LoneLetter | None:
    """Return the image's character if it plainly is one Latin letter, so that no line need be read.

    `regions` are those detected in the image.
    """
    if len(regions) != 1 or regions[0].length > _MAX_CLEAR_ASPECT_RATIO * regions[0].height:
        return None
    darkness, scale = _compute_reduced_darkness(pixels)
    if not _is_isolated(darkness):
        return None
    letter = LetterImage(darkness)
    ink = find_components(letter.coverage >= 0.5)
    is_one_shape = len(ink.area) == 1 and ink.width[0] < _MAX_CLEAR_ASPECT_RATIO * ink.height[0]
    is_clear = is_one_shape and letter.latin_confidence > _MIN_CLEAR_CONFIDENCE
    return LoneLetter(letter, (0, 0), scale) if is_clear else None


def find_lone_letter(
    pixels: RgbImage, lines: Sequence[TextLine], chars: str, known_char: str
) -> LoneLetter | None:
    """Return the image's one character, or None if it holds more or none.

    `lines` are its most prominent lines, `chars` those that the collection has, and `known_char`
    the character if the user gave it, else "".
    """
    if not known_char and are_words(lines):
        return None
    darkness, scale = _compute_reduced_darkness(pixels)
    uncropped = LoneLetter(LetterImage(darkness), (0, 0), scale)
    if max(chars, default="") < _FIRST_HAN_CHAR:  # A frame is part of 国, but of no letter.
        uncropped = _remove_frame(darkness, uncropped)
    confidence = (
        uncropped.letter.latin_confidence if chars.isascii() else uncropped.letter.confidence
    )
    _, _, width, height = cv2.boundingRect((uncropped.letter.coverage >= 0.5).view(np.uint8))
    is_wide = width > _MAX_LETTER_ASPECT_RATIO * height
    for line in lines:
        is_tall = scale * line.height / line.scale > _MIN_LINE_HEIGHT * height
        if len(line.letters) > 1 and not known_char and (is_tall or is_wide):
            is_pair = is_wide or find_isolated_boxes(line.coverage, line.boxes).all()
            return None if is_pair or confidence < line.confidences.min() else uncropped
    is_isolated = _is_isolated(darkness)
    if confidence > _MIN_LETTER_CONFIDENCE and (lines or is_isolated):
        return uncropped
    single_lines = [line for line in lines if len(line.letters) == 1]
    if single_lines and (known_char or len(lines) == 1):
        line = max(single_lines, key=lambda line: line.text == known_char)
        cropped = _crop_letter(darkness, line, scale) or uncropped
        return max(uncropped, cropped, key=lambda item: item.letter.confidence)
    return uncropped if known_char or is_isolated else None


def are_words(lines: Sequence[TextLine]) -> bool:
    """Return whether `lines` are confidently several characters, and not the parts of one."""
    evidence = [float((line.confidences - 0.5).sum()) for line in lines]
    return max(evidence, default=0) > _MIN_WORD_EVIDENCE or sum(evidence) > _MIN_TOTAL_EVIDENCE


def _compute_reduced_darkness(pixels: RgbImage) -> tuple[FloatArray, float]:
    """Return the darkness of the image at up to _MAX_SIDE pixels across, and its scale."""
    scale = min(1.0, _MAX_SIDE / max(pixels.shape))
    reduced = resize_image(pixels, pixels.shape[1] * scale, pixels.shape[0] * scale)
    return compute_darkness(np.divide(reduced, 255, dtype=np.float32)), scale


def _remove_frame(darkness: FloatArray, uncropped: LoneLetter) -> LoneLetter:
    """Return the letter inside the box that `uncropped` shows, or else `uncropped`."""
    interior = crop_to_frame_interior(darkness, uncropped.letter.coverage)
    if (
        interior is None
        or (letter := LetterImage(interior)).latin_confidence < _MIN_LETTER_CONFIDENCE
    ):
        return uncropped
    x, y, width, height = cv2.boundingRect((uncropped.letter.coverage >= 0.5).view(np.uint8))
    origin = x + (width - interior.shape[1]) // 2, y + (height - len(interior)) // 2
    return LoneLetter(letter, origin, uncropped.scale)


def _crop_letter(darkness: FloatArray, line: TextLine, scale: float) -> LoneLetter | None:
    """Return the part of the image around `line`, unless that is most of the image."""
    x, y, width, height = cv2.boundingRect(line.polygon * np.float32(scale))
    margin = max(width, height) // 5
    left, top = max(x - margin, 0), max(y - margin, 0)
    crop = darkness[top : y + height + margin, left : x + width + margin]
    is_useful = 0 < crop.size < darkness.size / 2 and np.ptp(crop)
    return LoneLetter(LetterImage(crop), (left, top), scale) if is_useful else None


def _is_isolated(darkness: FloatArray) -> bool:
    """Return whether the image shows one subject: a small crop, two tones, or two plain edges."""
    edges = darkness[0], darkness[-1], darkness[:, 0], darkness[:, -1]
    # A gradient of light is plain too.
    deviations = [(edge - np.linspace(edge[0], edge[-1], len(edge))).std() for edge in edges]
    variation = sorted(deviations)[1] / np.ptp(darkness)
    levels = (darkness - darkness.min()) / np.ptp(darkness)
    is_two_tone = (abs(levels - 0.5) > 0.4).mean() > _MIN_TWO_TONE_FRACTION
    is_crop = max(darkness.shape) <= _MAX_CROP_SIZE
    return bool(is_crop or is_two_tone or variation < _MAX_BORDER_VARIATION)
