"""A fast test that a glyph is an ordinary form of its letter, by comparison with templates.

Most fonts pass it, and then the legibility filter need not run its network, which would take a
third of the time to read a font. scripts/data/build_letter_templates.py makes the templates.
"""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.core.paths import get_package_path
from fontnet.core.vectors import normalize_rows
from fontnet.glyphs.codec import decode_shapes

TEMPLATES_FILE = "data/letter_templates.npz"
_THUMBNAIL_SIZE = 16
_MIN_CORRELATION = 0.75
"""No group of letters that the network excludes from the bundled faces reaches it."""


def match_templates(chars: str, shapes: Sequence[bytes]) -> dict[str, bool]:
    """Return, for each of `chars`, whether its shape is close to a template of that character."""
    templates = _load_templates()
    return {
        char: char in templates and float((templates[char] @ features).max()) >= _MIN_CORRELATION
        for char, features in zip(chars, compute_features(shapes), strict=True)
    }


def compute_features(shapes: Sequence[bytes]) -> NDArray[np.float32]:
    """Return each shape's ink as a square thumbnail, in one row with mean 0 and length 1."""
    rows = np.zeros((len(shapes), _THUMBNAIL_SIZE**2), np.float32)
    for row, bitmap in zip(rows, decode_shapes(shapes).view(np.uint8), strict=True):
        x, y, width, height = cv2.boundingRect(bitmap)
        ink = bitmap[y : y + height, x : x + width] * np.uint8(255)
        size = _THUMBNAIL_SIZE, _THUMBNAIL_SIZE
        row[:] = cv2.resize(ink, size, interpolation=cv2.INTER_AREA).ravel()
    return normalize_rows(rows - rows.mean(axis=1, keepdims=True))


@cache
def _load_templates() -> dict[str, NDArray[np.float32]]:
    with np.load(get_package_path(TEMPLATES_FILE)) as arrays:
        templates = arrays["templates"].astype(np.float32)
        return dict(zip(str(arrays["chars"]), map(normalize_rows, templates), strict=True))
