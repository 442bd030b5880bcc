"""Reading a face's glyphs with the Latin network, for the legibility filter."""

from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np

from fontnet.glyphs.model import LETTERS_AND_DIGITS, SIZE, Glyph
from fontnet.glyphs.polygons import pack_shapes
from fontnet.glyphs.rasterize import rasterize_shapes
from fontnet.models.latin_recognizer import (
    INPUT_HEIGHT,
    LETTER_COUNT,
    OTHER_CASE_INDEX,
    load_latin_recognizer,
    make_letter_input,
)
from fontnet.models.runtime import FloatArray

_GLYPH_SIZE, _MARGIN = 2 * INPUT_HEIGHT, 7
_IMAGE_SIZE = _GLYPH_SIZE + 2 * _MARGIN


class GlyphReading(NamedTuple):
    legibility: float
    """The square root of the probability of the glyph's own character, in either case."""
    predicted_char: str


def read_glyphs(chars: str, glyphs: Mapping[str, Glyph]) -> dict[str, GlyphReading]:
    """Read the glyph of each of `chars`, which are letters and digits, in one batch."""
    scale = _GLYPH_SIZE / SIZE
    transforms = np.tile([[scale, 0, _MARGIN], [0, scale, _MARGIN]], (len(chars), 1, 1, 1))
    shapes = pack_shapes([glyphs[char].shape for char in chars])
    images = rasterize_shapes(shapes, transforms, (_IMAGE_SIZE, _IMAGE_SIZE), 0)
    inputs = [make_letter_input(_crop_to_margin(image)) for image in images]
    probabilities = np.exp(load_latin_recognizer().classify_letters(inputs))[:, :LETTER_COUNT]
    readings = {}
    for char, row in zip(chars, probabilities, strict=True):
        index = LETTERS_AND_DIGITS.index(char)
        legibility = np.sqrt(row[[*{index, OTHER_CASE_INDEX[index]}]].sum())
        readings[char] = GlyphReading(float(legibility), LETTERS_AND_DIGITS[row.argmax()])
    return readings


def _crop_to_margin(image: FloatArray) -> FloatArray:
    """Crop a centred glyph symmetrically, leaving _MARGIN pixels around its ink."""
    left, top, _, _ = cv2.boundingRect((image > 0.01).view(np.uint8))
    left, top = max(0, left - _MARGIN), max(0, top - _MARGIN)
    return image[top : _IMAGE_SIZE - top, left : _IMAGE_SIZE - left]
